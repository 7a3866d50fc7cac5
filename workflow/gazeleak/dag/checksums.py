"""Fingerprints of the user's input files, which are never inputs of a rule."""

import hashlib
import json
from collections.abc import Iterable
from contextlib import suppress
from pathlib import Path
from stat import S_ISREG

from gazeleak.io.atomic import write_text

CACHE = Path(".snakemake", "gazeleak", "checksums.json")


def fingerprint(paths: Iterable[Path], cache: Path = CACHE) -> str:
    """A hash of the files' contents."""
    return hashlib.sha256("".join(checksums(paths, cache)).encode()).hexdigest()[:16]


def checksums(paths: Iterable[Path], cache: Path = CACHE) -> list[str]:
    """Each file's SHA-256. A file is read again only after it was written or touched."""
    known: dict[str, list[str]] = {}
    with suppress(OSError, ValueError):
        known = json.loads(cache.read_bytes())
    fresh = {}
    digests = []
    for path in paths:
        try:
            stat = path.stat()
            if not S_ISREG(stat.st_mode):  # a device or a pipe might never end
                raise ValueError(path)
            key = str(path.absolute())
            state = f"{stat.st_size} {stat.st_mtime_ns} {stat.st_ctime_ns}"
            if key not in known or known[key][0] != state:
                known[key] = fresh[key] = [state, sha256(path)]
            digests.append(known[key][1])
        except (OSError, ValueError):
            digests.append("unreadable")  # the index rule says what is wrong
    if fresh:
        with suppress(OSError):
            write_text(cache, json.dumps(known))
    return digests


def sha256(path: Path) -> str:
    with path.open("rb") as file:
        return hashlib.file_digest(file, "sha256").hexdigest()
