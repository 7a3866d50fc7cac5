"""Arrays on disk: shards that are read a few rows at a time, and small named bundles."""

import json
from collections.abc import Iterable, Mapping, Sequence
from pathlib import Path
from typing import Any

import numpy as np
from safetensors import SafetensorError, safe_open
from safetensors.numpy import save

from gazeleak.arrays import Array, IntArray
from gazeleak.io.atomic import atomic_path
from gazeleak.io.errors import bad_input
from gazeleak.io.versions import FORMAT_VERSION, VERSION_KEY, check_version


def write_rows(path: Path, shape: tuple[int, ...], rows: Iterable[Array]) -> None:
    """Write a float32 .npy file row by row. Plain writes, unlike a map, report a full disk."""
    header = {"descr": "<f4", "fortran_order": False, "shape": shape}
    with atomic_path(path) as partial, partial.open("wb") as file:
        np.lib.format.write_array_header_1_0(file, header)
        for row in rows:
            file.write(np.ascontiguousarray(row, dtype="<f4").tobytes())


class Shards:
    """Several .npy files read as one array, a few rows at a time."""

    def __init__(self, paths: Sequence[Path]) -> None:
        self._paths = list(paths)
        parts = [np.load(path, mmap_mode="r") for path in paths]
        if any(part.dtype != "<f4" or not part.flags.c_contiguous for part in parts):
            raise ValueError("shards hold rows of float32, as `write_rows` writes them")
        self._offsets = [part.offset for part in parts]
        self._starts = np.cumsum([0] + [len(part) for part in parts])
        self.shape: tuple[int, ...] = (int(self._starts[-1]), *parts[0].shape[1:])

    def __getitem__(self, rows: IntArray) -> Array:
        """Read, not mapped: every page that a map has touched counts as the job's memory."""
        if ((rows < 0) | (rows >= self.shape[0])).any():
            raise IndexError(f"there are only {self.shape[0]} rows")
        parts = np.searchsorted(self._starts, rows, side="right") - 1
        taken = np.empty((len(rows), *self.shape[1:]), dtype="<f4")
        for part in np.unique(parts):
            with self._paths[part].open("rb") as file:
                for place in np.flatnonzero(parts == part):
                    row = taken[place : place + 1]
                    file.seek(
                        self._offsets[part] + int(rows[place] - self._starts[part]) * row.nbytes
                    )
                    if file.readinto(row.data) != row.nbytes:
                        raise bad_input(
                            self._paths[part], "it is cut short", "Delete it and run again"
                        )
        return taken


Rows = Shards | Array


def write_bundle(path: Path, arrays: Mapping[str, Array], details: Mapping[str, Any]) -> None:
    """Store named arrays and JSON details as safetensors, which hold no code."""
    metadata = {VERSION_KEY: str(FORMAT_VERSION), "details": json.dumps(details)}
    contiguous = {name: np.array(array, order="C") for name, array in arrays.items()}
    with atomic_path(path) as partial:
        partial.write_bytes(save(contiguous, metadata))


def read_bundle(path: Path, with_arrays: bool = True) -> tuple[dict[str, Array], dict[str, Any]]:
    """The arrays and details of a bundle."""
    try:
        with safe_open(path, framework="numpy") as file:
            metadata = file.metadata() or {}
            check_version(path, metadata)
            names = file.keys() if with_arrays else []
            return {name: file.get_tensor(name) for name in names}, json.loads(metadata["details"])
    except SafetensorError as error:
        raise bad_input(path, f"it cannot be read ({error})", "Delete it and run again") from None
