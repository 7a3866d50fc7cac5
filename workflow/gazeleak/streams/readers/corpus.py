"""What every reader returns."""

from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any, TypeVar

import numpy as np
import pandas as pd

from gazeleak.arrays import FloatArray
from gazeleak.config.schema.streams import GazeFrame
from gazeleak.io.errors import InputError, some_of
from gazeleak.io.ordering import natural_key
from gazeleak.io.progress import progress

T = TypeVar("T")
Rows = list[dict[Any, Any]]  # of a listing
TEXT = ["where", "path", "head_path", "person", "session", "recording", "action"]


@dataclass(frozen=True)
class Track:
    """Times (n,) in seconds and values (n, d) in the file's order, NaN where they were lost."""

    time: FloatArray
    values: FloatArray


@dataclass(frozen=True)
class Stream:
    """One file, with x right, y up and z forward, and otherwise as it was recorded."""

    gaze: Track  # unit vectors
    gaze_frame: GazeFrame = "head"
    head: Track | None = None  # head-to-world quaternions, scalar last
    doubts: Sequence[str] = ()  # about how it was read; they name nothing


Loader = Callable[[str, str | None], Stream]
NO_STREAM = Stream(Track(np.empty(0), np.empty((0, 3))))


@dataclass(frozen=True)
class Corpus:
    """A row per segment, and how to load a file from its `path` and `head_path`.

    A row without `start` and `end` stands for the whole file, cut into windows.
    """

    segments: pd.DataFrame
    load: Loader
    notes: list[str] = field(default_factory=list)


def listing(rows: pd.DataFrame) -> pd.DataFrame:
    """The rows with every column of a listing. `where` names a row's place for messages."""
    table = rows.reindex(columns=[*TEXT, "start", "end"])
    table = table.astype({**dict.fromkeys(TEXT, "str"), "start": float, "end": float})
    return table.fillna({"where": table["path"], "recording": table["path"]})


def rows_by_file(corpus: Corpus) -> dict[str, Rows]:
    """The listing's rows, by path in natural order."""
    by_path: dict[str, Rows] = {}
    for row in corpus.segments.to_dict("records"):
        by_path.setdefault(row["path"], []).append(row)
    return {path: by_path[path] for path in sorted(by_path, key=natural_key)}


def load_files(
    corpus: Corpus, work: Callable[[Stream, Rows], T], shard: slice = slice(None)
) -> dict[str, T | InputError]:
    """By path, what `work` makes of each file and its rows, or why the file cannot be read."""
    loaded: dict[str, T | InputError] = {}
    for path, rows in progress(list(rows_by_file(corpus).items())[shard], "reading files"):
        head_path = rows[0]["head_path"]
        try:
            stream = corpus.load(path, None if pd.isna(head_path) else head_path)
        except InputError as problem:
            loaded[path] = InputError(*problem.lines)  # without the file that its traceback holds
        else:
            loaded[path] = work(stream, rows)
    return loaded


def problems_among(corpus: Corpus, loaded: Mapping[str, object]) -> Iterator[InputError]:
    """A fault of the mapping is told once, for all of the files that have it."""
    places = corpus.segments.drop_duplicates("path").set_index("path")["where"]
    alike: dict[str, list[str]] = {}
    for path, problem in loaded.items():
        if isinstance(problem, InputError):
            cure = str(problem).rpartition(". ")[2]
            files = alike.setdefault(cure, []) if "streams.format" in cure else []
            if not files:
                yield problem if places[path] == path else problem.within(places[path])
            files.append(path)
    for first, *others in alike.values():
        if others:
            yield InputError(f"The cure for {first} applies to {some_of(others)} too.")
