"""Hashes of files' contents. A file is read again only after it was written or touched."""

import hashlib
import json
from collections.abc import Iterable
from contextlib import suppress
from functools import cache
from pathlib import Path
from stat import S_ISREG
from typing import Any

from gazeleak.io.atomic import write_text

CACHES = Path(".snakemake", "gazeleak")
UNREADABLE = "unreadable"  # the job that reads such a file says what is wrong


def digest(value: Any) -> str:
    """A short hash of anything that JSON can hold."""
    return hashlib.sha256(json.dumps(value, sort_keys=True).encode()).hexdigest()[:16]


def fingerprint(paths: Iterable[Path]) -> str:
    """One hash of the contents of all the files."""
    return digest(checksums(paths))


def checksums(paths: Iterable[Path], kind: str = "inputs") -> list[str]:
    """Each file's SHA-256. Each `kind` of file has a cache of its own."""
    stored = (CACHES / f"{kind}.json").absolute()
    known, has_changed, found = _load(stored), False, []
    for path in paths:
        try:
            stat = path.stat()
            if not S_ISREG(stat.st_mode):  # a device or a pipe might never end
                raise ValueError(path)
            key = str(path.absolute())
            state = f"{stat.st_size} {stat.st_mtime_ns} {stat.st_ctime_ns}"
            if key not in known or known[key][0] != state:
                known[key], has_changed = [state, sha256(path)], True
            found.append(known[key][1])
        except (OSError, ValueError):
            found.append(UNREADABLE)
    if has_changed:
        with suppress(OSError):
            write_text(stored, json.dumps(known))
    return found


def sha256(path: Path) -> str:
    with path.open("rb") as file:
        return hashlib.file_digest(file, "sha256").hexdigest()


@cache
def _load(stored: Path) -> dict[str, list[str]]:
    with suppress(OSError, ValueError):
        return dict(json.loads(stored.read_bytes()))
    return {}
