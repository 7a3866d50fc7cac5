"""The recording manifest: a table with a row per segment, or per file."""

import os
from collections.abc import Callable, Collection, Iterator
from functools import partial
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

from gazeleak.arrays import FloatArray
from gazeleak.audit.samples import lookalikes, refuse_partly_known
from gazeleak.config.schema.streams import StreamFormat
from gazeleak.io.errors import InputError, Problems, bad_input, raise_all
from gazeleak.io.numbers import read_measured, seconds_per_unit
from gazeleak.io.tables import MISSING, Table, read_table
from gazeleak.streams.readers.corpus import (
    Corpus,
    Loader,
    Stream,
    listing,
    load_files,
    problems_among,
)
from gazeleak.streams.readers.stream_files import read_stream

REQUIRED = ("path", "person")
OPTIONAL = ("action", "session", "recording", "head_path", "start", "end")


def read_manifest(path: Path, layout: StreamFormat) -> Corpus:
    table, problems, notes = read_table(path, REQUIRED, OPTIONAL), Problems(), []
    with problems.kept():
        notes += table.notes("the manifest", REQUIRED + OPTIONAL)
    # One spelling for each file, or its rows could overlap unnoticed.
    spellings: dict[str, str] = {}
    rows = pd.DataFrame(
        {
            "where": [table.where(row) for row in range(len(table))],
            "path": [
                spellings.setdefault(os.path.realpath(path.parent / name), name)
                for name in table.optional_paths("path")
            ],
            "head_path": [name or None for name in table.optional_paths("head_path")],
        }
    )
    with problems.kept():
        table.text("path")
    columns: dict[str, Callable[[str], Any]] = {
        "person": table.text,
        "action": partial(table.optional_names, missing=MISSING - {"none"}),
        **dict.fromkeys(["session", "recording"], table.optional_names),
        **dict.fromkeys(["start", "end"], partial(_seconds, table)),
    }
    for name, read_column in columns.items():
        with problems.kept():
            rows[name] = read_column(name)

    segments = listing(rows)
    if set(columns) <= set(rows):
        problems += _check_files(segments)
        with problems.kept():
            _check_spans(table, rows["start"], rows["end"])
        with problems.kept():
            refuse_partly_known(segments, ["session"])
    load = mapped_loader(path.parent, layout, set(segments["path"][segments["start"].notna()]))
    if problems:  # the files that it names can still be checked
        named = Corpus(segments[segments["path"] != ""], load)
        raise_all([*problems, *problems_among(named, load_files(named, lambda *_: None))])
    return Corpus(
        segments, load, notes + lookalikes(segments["person"]) + lookalikes(segments["action"])
    )


def mapped_loader(folder: Path, layout: StreamFormat, with_spans: Collection[str] = ()) -> Loader:
    def load(path: str, head_path: str | None) -> Stream:
        head = folder / head_path if head_path else None
        return read_stream(folder / path, head, layout, has_spans=path in with_spans)

    return load


def _seconds(table: Table, column: str) -> FloatArray:
    if column not in table:
        return np.full(len(table), np.nan)
    return read_measured(table, column) * seconds_per_unit(table, column)


def _check_spans(table: Table, start: pd.Series, end: pd.Series) -> None:
    table.refuse(
        np.flatnonzero(~(start < end) & (start.notna() | end.notna())).tolist(),
        None,
        "its start is not before its end, or one of them is missing",
        "Give both in seconds on the file's clock, or neither",
    )


def _check_files(segments: pd.DataFrame) -> Iterator[InputError]:
    """A file is one continuous capture, so all of its rows must agree on whose it is."""
    for _, rows in segments[segments.duplicated("path", keep=False)].groupby("path", sort=False):
        for column in ("person", "session", "recording", "head_path"):
            differs = rows[column].fillna("") != rows[column].fillna("").iloc[0]
            if differs.any():
                yield bad_input(
                    f"{rows['where'][differs].iloc[0]}, column '{column}'",
                    f"an earlier row gives {rows['path'].iloc[0]} another {column}",
                    "Make them agree, or split the file",
                )
        if rows["start"].isna().any():
            yield bad_input(
                rows["where"].iloc[1],
                f"{rows['path'].iloc[0]} is listed more than once, and once without start and end",
                "List a whole file once, or give every row its start and end",
            )
