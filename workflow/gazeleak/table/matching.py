"""A user's values as a surface of a study's samples."""

from collections.abc import Sequence
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

from gazeleak.arrays import Array
from gazeleak.audit.views import categories
from gazeleak.io.errors import bad_input
from gazeleak.io.jobs import Job, log
from gazeleak.io.notes import named
from gazeleak.io.parquet import read_frame
from gazeleak.io.surface_files import Batch, write_surface
from gazeleak.table.columns import Choice, read_data
from gazeleak.table.data import Data, check_size, with_gaps


def match_samples(data: Data, samples: pd.DataFrame, path: Path) -> list[str]:
    """Each row's sample id: by `path` and `page`, or else by `frame` and what lies above it."""
    rows = data.samples.assign(frame=data.samples.get("given_frame"))
    by_path = "path" in rows
    if not by_path and rows["frame"].isna().any():
        raise bad_input(
            path, "its rows cannot be matched to frames", "Add the column path or frame"
        )
    wanted = ["path", "page"] if by_path else ["session", "recording", "frame"]
    key = ["person", *(name for name in wanted if name in rows and rows[name].notna().any())]
    known = samples[[*key, "sample_id"]]
    doubtful = known.duplicated(key, keep=False)
    found = rows[["where", *key]].merge(known[~doubtful].astype(rows[key].dtypes), "left", on=key)
    for wrong, cause in [
        (found["sample_id"].isna(), f"not exactly one frame has its {', '.join(key)}"),
        (found["sample_id"].duplicated(), "an earlier row is of the same frame"),
    ]:
        if wrong.any():
            cure = "Give each row the values that samples.parquet has for its frame"
            raise bad_input(found["where"][wrong].iloc[0], cause, cure)
    return list(found["sample_id"])


def as_stored(ids: Sequence[str], values: Array, tokens: int) -> tuple[Batch, dict[str, Any]]:
    """One token, or a vector in which the first `tokens` values are spelt out as categories."""
    check_size(values, tokens, "config, section 'lensless.surfaces'")
    if tokens == values.shape[1] == 1:
        codes = np.unique(values[:, 0], return_inverse=True)[1]
        return (ids, codes), {"kind": "token", "vocabulary": int(codes.max()) + 1}
    about = {"kind": "vector", "repeats": tokens == values.shape[1]}
    return (ids, with_gaps(categories(values, tokens)(values).astype(np.float64))), about


def read_own_table(
    job: Job, surface: dict[str, str], path: Path, columns: list[str], categorical: bool | list[str]
) -> None:
    """Store a user's table as a surface."""
    tokens = ["*"] if categorical is True else categorical or []
    data = read_data(path, Choice(columns=columns, categorical=tokens))
    ids = match_samples(data, read_frame(job.input("samples"))[0], path)
    batch, about = as_stored(ids, data.values, data.tokens)
    log.info("columns: %s", {use: len(names) for use, names in data.columns.items()})
    if notes := [note for note in data.notes if note.startswith("Left out")]:
        about["note"] = notes[0].replace("--include", "`columns`")
    if data.restored and (left := set(data.restored.names) - {*data.names, "path", "page"}):
        about["doubt"] = (
            f"the table's columns {named(sorted(left))} were left out as ids or clocks; list "
            "those that are released in the surface's `columns`"
        )
    write_surface(job.output("surface"), [batch], {**surface, **about})
