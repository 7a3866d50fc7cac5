"""A file's clock: its unit, its rate, and the places where it starts again."""

import re
from collections.abc import Sequence
from dataclasses import replace
from itertools import pairwise

import numpy as np
import pandas as pd

from gazeleak.arrays import FloatArray, IntArray
from gazeleak.io.errors import bad_input
from gazeleak.io.numbers import (
    SECONDS_PER_UNIT,
    read_numbers,
    seconds_per_unit,
    without_sentinels,
)
from gazeleak.io.tables import MISSING, Table
from gazeleak.streams.cleaning.order import is_dealt, strays
from gazeleak.streams.geometry import present
from gazeleak.streams.readers.corpus import Track

ISO_TIME = re.compile(r"[0-9]{4}-[0-9]{2}-[0-9]{2}[T ][0-9]")
UNITS = ("s", "ms", "us", "ticks", "ns")
RATES = (5.0, 5000.0)  # Hz; beyond them the unit of time is surely wrong
RESET = 1.0  # seconds; a smaller step back is a correction, and cleaning drops what it repeats
AMBIGUOUS = 5.0  # seconds that a clock which cannot be moved may cover twice
STRETCH = 30  # samples that must run on, at either side of a reset
JOINED = "the clock starts again, and what follows is taken to go straight on"


def read_seconds(table: Table, column: str, unit: str) -> FloatArray:
    if ISO_TIME.match(next(filter(None, table.columns[column]), "")):
        return _since_1970(table, column)
    if re.match("[0-9]{4}", table.units.get(column, "")):  # Gazepoint puts the date in brackets
        table = replace(table, units={})
    scale = seconds_per_unit(table, column, unit)
    seconds = without_sentinels(read_numbers(table, column)) * scale
    # The upper quartile, since interleaved eyes may be stamped a moment apart.
    if (rate := rate_of(seconds, 0.75)) is not None and not _is_plausible(rate):
        fitting = [u for u in UNITS if _is_plausible(rate * scale / SECONDS_PER_UNIT[u])]
        hint = f", perhaps to {' or '.join(fitting)}" if fitting else ""
        raise bad_input(
            f"{table.path}, column '{column}'",
            f"in the unit '{table.units.get(column, unit)}' it gives {rate:.3g} samples a second",
            f"Set streams.format.time_unit{hint}",
        )
    return seconds


def _since_1970(table: Table, column: str) -> FloatArray:
    cells = pd.Series(list(table.columns[column]))
    moments = pd.to_datetime(
        cells.str.replace(",", "."), format="ISO8601", utc=True, errors="coerce"
    )
    wrong = np.flatnonzero(moments.isna() & ~cells.str.casefold().isin(MISSING))
    table.refuse(wrong[:1].tolist(), column, "'{}' is not a date and time", "Correct the cell")
    return (moments - pd.Timestamp(0, tz="UTC")).dt.total_seconds().to_numpy(copy=True)


def rate_of(seconds: FloatArray, quantile: float = 0.5) -> float | None:
    """Samples a second, by that quantile of the steps between them."""
    known = seconds[~np.isnan(seconds)]
    steps = np.diff(known)
    if np.sum(steps < 0) > 0.01 * len(steps):  # the rows are in another order
        steps = np.diff(np.unique(known))
    steps = np.sort(steps[steps > 0])  # which is faster than NumPy's own selection
    return float(1 / np.quantile(steps, quantile)) if len(steps) else None


def _is_plausible(rate: float) -> bool:
    return RATES[0] <= rate * 1.01 <= RATES[1]


def run_on(
    track: Track, table: Table, column: str, is_fixed: bool, rows: IntArray | None = None
) -> FloatArray:
    """The track's times, going on through each reset. `rows` are its rows of the table.

    A fixed clock is one that spans or another file refer to. It cannot be moved, so it is refused
    if it gives two moments one time.
    """
    known = np.flatnonzero(~np.isnan(track.time))
    if not np.any(np.diff(track.time[known]) < -RESET) or is_dealt(track.time[known]):
        return track.time
    known = known[~strays(track.time[known])]
    starts = np.flatnonzero(np.diff(track.time[known]) < -RESET) + 1
    stretches = [part for part in np.split(known, starts) if len(part) >= STRETCH]
    spans = [track.time[part[[0, -1]]] for part in stretches]
    if len(starts) * STRETCH > len(known) or _fit_together(spans):  # the rows are in another order
        return track.time

    time = track.time.copy()
    for number, (before, after) in enumerate(pairwise(stretches), start=1):
        start, end = spans[number]
        overlaps = [min(end, last) - max(start, first) for first, last in spans[:number]]
        met = [part for part, seconds in zip(stretches, overlaps, strict=False) if seconds > 0]
        if start > spans[number - 1][1] or any(_same_moments(track, part, after) for part in met):
            continue
        if not is_fixed:
            step = np.median(np.diff(np.unique(time[before])))
            time[after[0] :] += time[before[-1]] + step - time[after[0]]
        elif max(overlaps) > AMBIGUOUS:
            raise bad_input(
                table.where(int(after[0] if rows is None else rows[after[0]]), column),
                "the clock starts again, so a span or a head file could mean either of two moments",
                "Split the file there",
            )
    return time


def _fit_together(spans: Sequence[FloatArray]) -> bool:
    """Whether they are pieces of one recording, in whatever order."""
    ordered = sorted(spans, key=lambda span: span[0])
    return all(abs(after[0] - before[1]) < RESET for before, after in pairwise(ordered))


def _same_moments(track: Track, first: IntArray, second: IntArray) -> bool:
    """Whether the second stretch follows the first where their times meet, as a copy would.

    So does the other eye. Joining either on would put one moment in two segments. A second trial
    with the same stimulus looks at the same places, but does not move at the same moments.
    """
    first, second = (rows[present(track.values[rows])] for rows in (first, second))
    if not len(first):
        return False
    time = track.time[second]
    second = second[(time >= track.time[first[0]]) & (time <= track.time[first[-1]])]
    if len(second) < 2:
        return False
    then = np.column_stack(
        [np.interp(track.time[second], track.time[first], v) for v in track.values[first].T]
    )
    now, then = (values - np.median(values, axis=0) for values in (track.values[second], then))
    together, apart = (
        np.median(np.linalg.norm(now - np.roll(then, shift, axis=0), axis=1))
        for shift in (0, len(now) // 2)
    )
    moves = np.diff([now, then], axis=1)
    in_step = np.sum(moves[0] * moves[1]) >= 0.5 * np.prod(np.linalg.norm(moves, axis=(1, 2)))
    return bool(together <= 0.4 * apart and in_step)
