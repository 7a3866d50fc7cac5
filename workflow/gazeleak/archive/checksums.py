"""The archive's list of checksums, in the format of sha256sum."""

import hashlib
import re
import zipfile
import zlib
from collections.abc import Iterator
from pathlib import Path, PurePosixPath

from gazeleak.io.atomic import atomic_path, write_text
from gazeleak.io.checksums import sha256
from gazeleak.io.errors import bad_input

LIST = "SHA256SUMS"
LINE = re.compile(r"([0-9a-f]{64})  (.+)")
MAX_LIST_BYTES = 2**24
# What installing or a file manager leaves in an unpacked archive.
LEFT_BEHIND = frozenset({".venv", "__pycache__", ".DS_Store", "__MACOSX"})
UNDATED = (1980, 1, 1, 0, 0, 0)


def files_of(folder: Path, inside: str = "") -> Iterator[str]:
    for path in sorted((folder / inside).iterdir()):
        if path.name not in LEFT_BEHIND and inside + path.name != "redrawn":
            name = inside + path.name
            is_folder = path.is_dir() and not path.is_symlink()
            yield from files_of(folder, f"{name}/") if is_folder else [name]


def seal(folder: Path, archive: Path) -> None:
    """List the folder's checksums and zip it. Equal contents give an equal file."""
    names = list(files_of(folder))
    write_text(folder / LIST, "".join(f"{sha256(folder / name)}  {name}\n" for name in names))
    with atomic_path(archive) as partial, zipfile.ZipFile(partial, "w") as packed:
        for name in [*names, LIST]:
            member = zipfile.ZipInfo(name, UNDATED)
            member.external_attr = (0o100755 if name == "code/run" else 0o100644) << 16
            is_packed = PurePosixPath(name).suffix in (".parquet", ".png")
            method = zipfile.ZIP_STORED if is_packed else zipfile.ZIP_DEFLATED
            packed.writestr(member, (folder / name).read_bytes(), method)


def verify(archive: Path) -> tuple[int, list[str]]:
    """How many files are listed, and a line for each that is altered, missing or added."""
    listed, found = _from_folder(archive) if archive.is_dir() else _from_zip(archive)
    lines = [LINE.fullmatch(line) for line in listed.decode(errors="replace").splitlines()]
    if not lines:
        raise bad_input(archive, f"it has no {LIST}", "Name an archive that gazeleak wrote")
    expected = {line[2]: line[1] for line in lines if line}
    faults = [f"altered: {LIST}"] if len(expected) < len(lines) else []
    for name, checksum in found:
        if name not in expected:
            faults.append(f"added: {name}")
        elif checksum != expected[name]:
            faults.append(f"altered: {name}")
    present = {name for name, _ in found}
    return len(expected), faults + [f"missing: {name}" for name in expected if name not in present]


def _from_folder(folder: Path) -> tuple[bytes, list[tuple[str, str]]]:
    if not (folder / LIST).is_file():
        return b"", []
    names = [name for name in files_of(folder) if name != LIST]
    found = [(name, sha256(folder / name) if (folder / name).is_file() else "") for name in names]
    return (folder / LIST).read_bytes(), found


def _from_zip(path: Path) -> tuple[bytes, list[tuple[str, str]]]:
    damaged = (zipfile.BadZipFile, zlib.error, EOFError, NotImplementedError, RuntimeError)
    found = []
    try:
        with zipfile.ZipFile(path) as packed:
            if LIST not in packed.namelist():
                return b"", []
            with packed.open(LIST) as file:
                listed = file.read(MAX_LIST_BYTES)
            for member in packed.infolist():
                if not member.is_dir() and member is not packed.getinfo(LIST):
                    digest = hashlib.sha256()
                    try:
                        with packed.open(member) as file:
                            while block := file.read(2**20):
                                digest.update(block)
                    except damaged:
                        digest.update(b"damaged")
                    found.append((member.filename, digest.hexdigest()))
    except (OSError, *damaged) as error:
        cause = f"it cannot be read as a zip file ({getattr(error, 'strerror', None) or error})"
        raise bad_input(path, cause, "Correct the path, or copy it again") from None
    return listed, found
