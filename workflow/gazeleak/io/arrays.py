"""One array of numbers from a NumPy or MATLAB file. Nothing is ever unpickled."""

import struct
import zlib
from pathlib import Path

import numpy as np

from gazeleak.arrays import Array
from gazeleak.io.errors import bad_input, decoding
from gazeleak.io.text import MAX_BYTES, read_bytes

SUFFIXES = (".npy", ".npz", ".mat")
MAT_HEADER, MAT_COMPRESSED = 128, 15
CHUNK = 2**24


def read_array(path: Path, name: str) -> Array:
    """Of a file's several, the one that is so named. Axes of length one are dropped."""
    cure = "Save it with numpy.save, or with MATLAB's -v7"
    with decoding(path, "it does not hold a whole array of numbers", cure):
        if path.suffix.casefold() == ".mat":
            return np.squeeze(_from_matlab(path, name))
        if path.suffix.casefold() == ".npz":
            stored = read_npz(path)
            grids = [key for key, array in stored.items() if np.squeeze(array).ndim > 1]
            return np.squeeze(stored[_the_one(path, grids, name)])
        with path.open("rb") as file:
            np.lib.format.read_magic(file)
        mapped = np.lib.format.open_memmap(path, mode="r")  # which refuses objects
    return np.squeeze(np.asarray(mapped))


def read_npz(path: Path) -> dict[str, Array]:
    with path.open("rb") as file, np.load(file, allow_pickle=False) as stored:
        if sum(member.file_size for member in stored.zip.infolist()) > MAX_BYTES:
            raise bad_input(path, "it unpacks to more than 1 GiB", "Save less in it")
        return dict(stored)


def check_matlab_size(path: Path) -> None:
    """Unpack it a piece at a time first, since scipy would do so all at once."""
    data, start, total = read_bytes(path), MAT_HEADER, 0
    order = ">" if data[MAT_HEADER - 2 : MAT_HEADER] == b"MI" else "<"
    while start + 8 <= len(data):
        kind, length = struct.unpack_from(f"{order}II", data, start)
        rest = data[start + 8 : start + 8 + length] if kind == MAT_COMPRESSED else b""
        unpacker = zlib.decompressobj()
        while rest and not unpacker.eof:
            if (total := total + len(unpacker.decompress(rest, CHUNK))) > MAX_BYTES:
                raise bad_input(path, "it unpacks to more than 1 GiB", "Save less in it")
            rest = unpacker.unconsumed_tail
        start += 8 + length


def _from_matlab(path: Path, name: str) -> Array:
    from scipy.io import loadmat, whosmat  # slow to import

    check_matlab_size(path)
    try:
        variables = whosmat(path)
    except NotImplementedError:
        raise bad_input(path, "it is in MATLAB's format 7.3", "Save it with -v7") from None
    grids = [
        found
        for found, shape, kind in variables
        if sum(side > 1 for side in shape) > 1 and kind not in ("cell", "struct", "char", "sparse")
    ]
    chosen = _the_one(path, grids, name)
    return np.asarray(loadmat(path, variable_names=[chosen])[chosen])


def _the_one(path: Path, grids: list[str], name: str) -> str:
    chosen = [found for found in grids if found.casefold() == name] or grids
    if len(chosen) != 1:
        cause = f"it holds {len(grids)} arrays that could be the one ({', '.join(grids)})"
        raise bad_input(path, cause, f"Save just one, or call it '{name}'")
    return chosen[0]
