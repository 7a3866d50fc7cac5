"""What every reader returns."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, field

import numpy as np
import pandas as pd

from gazeleak.arrays import FloatArray
from gazeleak.config.schema.streams import GazeFrame
from gazeleak.io.errors import InputError, some_of
from gazeleak.io.ordering import natural_key
from gazeleak.io.progress import progress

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


def load_files(
    corpus: Corpus, problems: list[InputError]
) -> Iterator[tuple[str, Stream, pd.DataFrame]]:
    """Each file's path, stream and rows. One that cannot be read joins `problems` instead."""
    by_path = {str(path): rows for path, rows in corpus.segments.groupby("path")}
    alike: dict[str, list[str]] = {}  # a fault of the mapping is told once, for all of its files
    for path in progress(sorted(by_path, key=natural_key), "reading files"):
        where, head_path = by_path[path][["where", "head_path"]].iloc[0]
        try:
            stream = corpus.load(path, None if pd.isna(head_path) else head_path)
        except InputError as problem:
            cure = str(problem).rpartition(". ")[2]
            files = alike.setdefault(cure, []) if "streams.format" in cure else []
            if not files:
                problems.append(problem if where == path else problem.within(where))
            files.append(path)
        else:
            yield path, stream, by_path[path]
    for first, *others in alike.values():
        if others:
            problems.append(InputError(f"The cure for {first} applies to {some_of(others)} too."))
