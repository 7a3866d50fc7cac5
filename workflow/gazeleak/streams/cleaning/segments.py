"""Cleaning one file, alike for every reader: tidy it, cut it, and resample each segment."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
import pandas as pd

from gazeleak.arrays import FloatArray
from gazeleak.config.schema.streams import Cleaning
from gazeleak.io.errors import InputError
from gazeleak.streams.cleaning import clocks, tidying
from gazeleak.streams.cleaning.order import in_order
from gazeleak.streams.cleaning.placeholders import Runs
from gazeleak.streams.cleaning.resampling import EYE, HEAD, clean_segment
from gazeleak.streams.geometry import present
from gazeleak.streams.readers.corpus import Rows, Stream
from gazeleak.streams.representations.logged import logged_segment

# Changes per step that are only rounding, in a file and in a change of frame.
STILL_EYE = 5e-5
STILL_HEAD = 2e-7
CLEANED = ["overlaps", "values", "logged", "dropped", "has_head"]  # `dropped` is a cause, or None


@dataclass(frozen=True)
class CleanFile:
    """`segments` are the listing's rows, each with the further keys in `CLEANED`."""

    segments: Rows
    samples: int
    lost: Counter[str]
    left_out: str | None
    rate: float | None  # Hz
    doubts: Sequence[str]

    @property
    def has_head(self) -> bool:
        return any(row["has_head"] for row in self.segments)


Cleaned = dict[str, CleanFile | InputError]  # by path


def clean_file(stream: Stream, rows: Rows, settings: Cleaning) -> CleanFile:
    """`rows` are the listing's rows for this file."""
    ordered, lost = in_order(stream.gaze)
    head = tidying.trusted_head(stream.head)
    gaze, untrusted = tidying.trusted_gaze(Stream(ordered, stream.gaze_frame, head), settings)
    lost.update(untrusted)
    tidy = Stream(gaze, stream.gaze_frame, head)
    # Windows count from the first gaze, however long the tracker took to find the eye.
    begun = ordered.time >= gaze.time[0] if len(gaze.time) else slice(None)
    segments, rate = _cut(rows, ordered.time[begun], settings), clocks.rate_of(ordered.time)
    for row in segments:
        span = row["start"], row["end"]
        values, cause, has_head = _clean(tidy, *span, row["overlaps"], settings)
        row.update(values=values, logged=None, dropped=cause, has_head=has_head)
        if not cause:
            row["logged"] = logged_segment(
                tidy, ordered.time, rate or settings.rate, *span, settings
            )
    dropped = [row["dropped"] for row in segments]
    left_out = None if None in dropped else _why_unusable(tidy, ordered.time, lost, dropped)
    return CleanFile(segments, len(stream.gaze.time), lost, left_out, rate, stream.doubts)


def _clean(
    tidy: Stream, start: float, end: float, overlaps: bool, settings: Cleaning
) -> tuple[FloatArray | None, str | None, bool]:
    """A segment's values or the cause of its loss, and whether its head pose is usable."""
    if end - start < settings.min_seconds - 1e-6:
        return None, "overlapping" if overlaps else "short", False
    clean = clean_segment(tidy, start, end, settings)
    time = np.arange(len(clean)) / settings.rate
    # A tracker that loses the eye may report straight ahead, which in the world still moves.
    if tidy.gaze_frame != "head":
        clean[Runs(clean[:, EYE], STILL_EYE).frozen(time, settings.frozen), EYE] = np.nan
    if present(clean[:, EYE]).mean() < settings.min_valid:
        return None, "little_gaze", False
    if not tidy.head:
        return clean, None, False
    live = present(clean[:, HEAD]) & ~Runs(clean[:, HEAD], STILL_HEAD).frozen(time, settings.frozen)
    return clean, None, bool(live.mean() >= settings.min_valid)


def _cut(rows: Rows, time: FloatArray, settings: Cleaning) -> Rows:
    """Segments that do not overlap: windows of a whole file, or listed spans trimmed to fit."""
    if all(np.isnan(row["start"]) for row in rows):
        if not len(time):
            return []
        # Only windows that hold a sample, so that one wild stamp cannot make millions of them.
        numbers = np.floor((time - time[0]) / settings.window)
        numbers = numbers[np.append(True, numbers[1:] > numbers[:-1])]
        if (time[-1] - time[0]) / settings.window - numbers[
            -1
        ] < 1 - settings.max_gap / settings.window:
            numbers = numbers[:-1]
        starts, ends = ((time[0] + (numbers + i) * settings.window).tolist() for i in (0, 1))
        return [
            {**rows[0], "start": start, "end": end, "overlaps": False}
            for start, end in zip(starts, ends, strict=True)
        ]
    spans, taken = [], -np.inf
    for row in sorted(
        rows, key=lambda r: (r["start"], r["end"], pd.isna(r["action"]), str(r["action"]))
    ):
        start, end = row["start"], min(row["end"], row["start"] + settings.max_seconds)
        spans.append({**row, "start": max(start, taken), "end": end, "overlaps": taken > start})
        taken = max(taken, end)
    return spans


def _why_unusable(
    tidy: Stream, time: FloatArray, lost: Counter[str], dropped: list[str | None]
) -> str:
    if not len(time):
        return "it is missing or has no samples"
    if lost["frozen"] > len(tidy.gaze.time):
        return "its gaze is frozen"
    if lost["invalid"] > len(tidy.gaze.time):
        return "its gaze is missing or invalid"
    if tidy.head is None and tidy.gaze_frame != "head":
        return "it has no head pose to turn its gaze by"
    if "little_gaze" in dropped:
        return "none of its segments holds enough gaze that moves and looks forward"
    return "it is too short"
