"""One shard of cleaned files on disk, between the job that reads them and the one that joins."""

from collections import Counter
from pathlib import Path
from typing import Any

from gazeleak.io.errors import InputError
from gazeleak.io.tensors import read_bundle, write_bundle
from gazeleak.streams.cleaning.segments import Cleaned, CleanFile

ARRAYS = ("values", "logged")  # of a segment that was kept


def write_cleaned(path: Path, cleaned: Cleaned) -> None:
    """Errors are stored too, so that the faults of all shards are told together, and once."""
    arrays, details = dict[str, Any](), dict[str, Any]()
    for name, file in cleaned.items():
        if isinstance(file, InputError):
            details[name] = file.lines
            continue
        rows = [dict(row) for row in file.segments]
        for row, key in ((row, key) for row in rows if not row["dropped"] for key in ARRAYS):
            number = str(len(arrays))
            arrays[number], row[key] = row[key], number
        details[name] = {**vars(file), "segments": rows}
    write_bundle(path, arrays, details)


def read_cleaned(path: Path) -> Cleaned:
    arrays, details = read_bundle(path)

    def file_of(stored: dict[str, Any]) -> CleanFile:
        rows = [row | {key: arrays.get(row[key]) for key in ARRAYS} for row in stored["segments"]]
        return CleanFile(**{**stored, "segments": rows, "lost": Counter(stored["lost"])})

    return {
        name: InputError(*stored) if isinstance(stored, list) else file_of(stored)
        for name, stored in details.items()
    }
