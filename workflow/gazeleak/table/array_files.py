"""Arrays to audit, from .npy, .npz and safetensors files. Nothing is ever unpickled."""

import math
import zipfile
from collections.abc import Iterable, Sequence
from pathlib import Path

import numpy as np
import pyarrow as pa
from safetensors import safe_open

from gazeleak.arrays import Array
from gazeleak.io.arrays import read_npz
from gazeleak.io.arrow_tables import MAX_VALUES
from gazeleak.io.errors import bad_input, decoding
from gazeleak.io.parquet import to_column
from gazeleak.io.sheets import MAX_ROWS
from gazeleak.io.text import PICKLE, ZIP, first_bytes

CURE = "Save arrays of numbers, or of text, with numpy.save or numpy.savez"


def read_arrays(path: Path) -> pa.Table | None:
    """A column for each array, or None for a file of another kind."""
    with decoding(path, "it does not hold whole arrays", CURE):
        if (arrays := _named_arrays(path)) is None:
            return None
        _check_size(path, (array.shape for array in arrays.values()))
        if len({array.shape[:1] for array in arrays.values()}) != 1:
            shapes = ", ".join(f"{name} {array.shape}" for name, array in arrays.items())
            cause = f"its arrays do not have one number of rows: {shapes}"
            raise bad_input(path, cause, "Save only arrays that have a row for each sample")
        return pa.table({name: _column(array) for name, array in arrays.items()})


def _named_arrays(path: Path) -> dict[str, Array] | None:
    start = b"" if path.is_dir() else first_bytes(path)
    if start.startswith(b"\x93NUMPY"):
        if b"'|O'" in start[:128]:
            raise bad_input(path, "it is a pickle of objects, which is never opened", CURE)
        return {"values": np.lib.format.open_memmap(path, mode="r")}
    if start.startswith(ZIP) and zipfile.is_zipfile(path):
        with zipfile.ZipFile(path) as packed:
            names = packed.namelist()
        if any(name.endswith("data.pkl") for name in names):
            raise bad_input(path, f"it is {PICKLE[0]}", PICKLE[1])
        return read_npz(path) if all(name.endswith(".npy") for name in names) else None
    if start[4:9] == b"\0\0\0\0{":
        with safe_open(path, framework="pt") as file:  # NumPy has no bfloat16
            names = file.keys()
            _check_size(path, (file.get_slice(name).get_shape() for name in names))
            tensors = {name: file.get_tensor(name) for name in names}
        is_short = {n: t.is_floating_point() and t.itemsize < 4 for n, t in tensors.items()}
        return {name: (t.float() if is_short[name] else t).numpy() for name, t in tensors.items()}
    return None


def _check_size(path: Path, shapes: Iterable[Sequence[int]]) -> None:
    sizes = [(math.prod(shape[:1]), math.prod(shape)) for shape in shapes]
    if any(rows > MAX_ROWS for rows, _ in sizes) or sum(size for _, size in sizes) > MAX_VALUES:
        cause = f"it has over {MAX_ROWS:,} rows or {MAX_VALUES:,} values"
        raise bad_input(path, cause, "Take fewer samples or columns")


def _column(array: Array) -> pa.Array:
    kind = np.float32 if array.dtype == np.float16 else array.dtype.newbyteorder("=")
    rows = np.asarray(array, kind).reshape(len(array), -1)
    return to_column(rows[:, 0] if rows.shape[1] == 1 else rows)
