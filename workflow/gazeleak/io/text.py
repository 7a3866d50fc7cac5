"""The bytes and the text of a user's file."""

import codecs
import gzip
import zlib
from pathlib import Path

from gazeleak.io.errors import bad_input

MAX_BYTES = 2**30
ZIP = b"PK\x03\x04"
BINARY = {
    ZIP: "a workbook or a zip file",
    b"\xd0\xcf\x11\xe0": "an old or locked workbook",
    b"PAR1": "Parquet",
}


def read_bytes(path: Path) -> bytes:
    """A file's bytes, unpacked if it is gzipped."""
    try:
        with path.open("rb") as file:
            packed = file.peek(2)[:2] == b"\x1f\x8b"
            is_large = path.stat().st_size > MAX_BYTES
            source = gzip.GzipFile(fileobj=file) if packed else file
            data = b"" if is_large else source.read(MAX_BYTES + 1)
    except FileNotFoundError:
        raise bad_input(path, "there is no such file", "Correct the path") from None
    except (OSError, EOFError, zlib.error) as error:
        cause = getattr(error, "strerror", None) or error
        raise bad_input(path, f"it cannot be read ({cause})", "Name a whole file") from None
    if is_large or len(data) > MAX_BYTES:
        raise bad_input(path, "it holds more than 1 GiB of text", "Split it")
    return data


def decode(path: Path, data: bytes) -> str:
    """Text from UTF-8, UTF-16 or Windows-1252."""
    for magic, kind in BINARY.items():
        if data.startswith(magic):
            raise bad_input(path, f"it is {kind}", "Save it as CSV")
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
