"""The bytes and the text of a user's file."""

import codecs
import gzip
import zlib
from pathlib import Path

from gazeleak.io.errors import bad_input

MAX_BYTES = 2**30
ZIP = b"PK\x03\x04"
FIRST_BYTES = 2**15
AS_CSV = "Save it as CSV"
PICKLE = (
    "a pickle, which could run code and is never opened",
    "If you trust it, load it and save its values: numpy.save('values.npy', numpy.asarray(loaded))",
)
BINARY = {  # by its first bytes, what a file is and what to do with it
    ZIP: ("a workbook or a zip file", AS_CSV),
    b"\xd0\xcf\x11\xe0": ("an old or locked workbook", AS_CSV),
    b"PAR1": ("Parquet", AS_CSV),
    b"\x89HDF": ("HDF5", "Save its array: numpy.save('values.npy', h5py.File(path)[name][:])"),
    b"SR_RESEARCH": ("an EyeLink EDF file", "Convert it with SR Research's edf2asc"),
    **{bytes([0x80, protocol]): PICKLE for protocol in range(2, 6)},
}


def first_bytes(path: Path, count: int = FIRST_BYTES) -> bytes:
    """Enough of a file to tell its kind, unpacked if it is gzipped."""
    return _read(path, count)


def read_bytes(path: Path) -> bytes:
    """A file's bytes, unpacked if it is gzipped."""
    is_large = _read(path, 1) and path.stat().st_size > MAX_BYTES
    if is_large or len(data := _read(path, MAX_BYTES + 1)) > MAX_BYTES:
        raise bad_input(path, "it holds more than 1 GiB of text", "Split it")
    return data


def _read(path: Path, most: int) -> bytes:
    try:
        with path.open("rb") as file:
            packed = file.peek(2)[:2] == b"\x1f\x8b"
            return (gzip.GzipFile(fileobj=file) if packed else file).read(most)
    except FileNotFoundError:
        raise bad_input(path, "there is no such file", "Correct the path") from None
    except (OSError, EOFError, zlib.error) as error:
        cause = getattr(error, "strerror", None) or error
        raise bad_input(path, f"it cannot be read ({cause})", "Name a whole file") from None


def decode(path: Path, data: bytes) -> str:
    """Text from UTF-8, UTF-16 or Windows-1252."""
    for magic, (kind, cure) in BINARY.items():
        if data.startswith(magic):
            raise bad_input(path, f"it is {kind}", cure)
    is_wide = data.startswith((codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE))
    for encoding in ["utf-16"] if is_wide else ["utf-8-sig", "cp1252"]:
        try:
            text = data.decode(encoding)
        except UnicodeDecodeError:
            continue
        if "\0" not in text:
            return text.rstrip("\x1a").replace("\ufeff", "")  # joined files repeat their mark
    raise bad_input(path, "it is not text in UTF-8, UTF-16 or Windows-1252", "Save it as UTF-8")


def read_text(path: Path) -> str:
    return decode(path, read_bytes(path))
