"""Whose each row of an audit table is, and its place in time."""

import re
from collections.abc import Mapping

import numpy as np
import pandas as pd

from gazeleak.audit.samples import LEVELS, refuse_partly_known
from gazeleak.io.errors import InputError
from gazeleak.io.numbers import read_order
from gazeleak.table.cells import Cells

SUMMARY = re.compile(r"(grand )?totals?|sum|mean|average", re.IGNORECASE)
SUMMARY_ROW = "The last row looks like a summary of the others, but counts as a person. Remove it."
RESTARTS = (
    "The column {} starts again within a recording. If that is a new trial, name its column with "
    "--recording; as it is, each trial lies on both sides of a split, which raises rates."
)


def read_samples(cells: Cells, roles: Mapping[str, str]) -> tuple[pd.DataFrame, list[str]]:
    table = cells.as_text(list(roles.values()))
    samples = pd.DataFrame({"where": map(table.where, range(len(table)))})
    samples["person"] = table.text(roles["person"])
    for level in LEVELS[1:]:
        samples[level] = pd.array(table.optional_names(roles.get(level, "")), dtype="str")
    refuse_partly_known(samples, LEVELS[1:])
    if "path" in table:
        samples["path"] = table.optional_paths("path")
        if "page" in cells.names:
            samples["page"] = cells.numbers("page")
    last = samples["person"].iloc[-1]
    is_summary = SUMMARY.fullmatch(last) and (samples["person"] == last).sum() == 1
    notes = [SUMMARY_ROW] if is_summary else []
    clock = next((roles[r] for r in ("frame", "time") if roles.get(r, "") in table), None)
    if clock is None:
        note = "There is no column frame or time, so rows are taken to be in time order."
        return samples.assign(frame=np.arange(len(samples))), [*notes, note]
    order = read_order(table, clock)
    if clock == roles.get("frame"):
        samples["given_frame"] = cells.numbers_or_none(clock)
    samples["frame"] = order
    return samples, [*notes, RESTARTS.format(clock)] if _restarts(samples) else notes


def gives_order(cells: Cells, roles: Mapping[str, str], name: str) -> bool:
    """Whether a column that only looks like the clock gives every row one place in time."""
    try:
        return not _restarts(read_samples(cells, {**roles, "time": name})[0])
    except InputError:
        return False


def _restarts(samples: pd.DataFrame) -> bool:
    """Whether time runs over the same ground again within a recording, as with a clock per trial.

    In a shuffled table it does too, but hardly runs at all.
    """
    units = samples.groupby(list(LEVELS), dropna=False).ngroup()
    steps = samples["frame"].groupby(units).diff()
    if not 0 < (steps < 0).sum() < 0.3 * (steps > 0).sum():
        return False
    runs = samples.assign(unit=units, run=(steps < 0).groupby(units).cumsum())
    handovers = runs.sort_values("frame", kind="stable").groupby("unit")["run"].diff().dropna()
    return bool((handovers != 0).sum() > 2 * (steps < 0).sum())
