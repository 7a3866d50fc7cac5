"""Cleaning one file, alike for every reader: tidy it, cut it, and resample each segment."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
import pandas as pd

from gazeleak.arrays import FloatArray
from gazeleak.config.schema.streams import Cleaning
from gazeleak.streams.cleaning import clocks, placeholders, tidying
from gazeleak.streams.cleaning.order import in_order
from gazeleak.streams.cleaning.resampling import EYE, HEAD, clean_segment
from gazeleak.streams.geometry import present
from gazeleak.streams.readers.corpus import Stream
from gazeleak.streams.representations.logged import logged_segment

# Changes per step that are only rounding, in a file and in a change of frame.
STILL_EYE = 5e-5
STILL_HEAD = 2e-7


@dataclass(frozen=True)
class CleanFile:
    """`segments` has `values`, `logged`, `dropped` (a cause, or nothing) and `has_head`."""

    segments: pd.DataFrame
    samples: int
    lost: Counter[str]
    left_out: str | None
    rate: float | None  # Hz
    doubts: Sequence[str]

    @property
    def has_head(self) -> bool:
        return bool(self.segments["has_head"].any())


def clean_file(stream: Stream, rows: pd.DataFrame, settings: Cleaning) -> CleanFile:
    """`rows` are the listing's rows for this file."""
    ordered, lost = in_order(stream.gaze)
    head = tidying.trusted_head(stream.head)
    gaze, untrusted = tidying.trusted_gaze(Stream(ordered, stream.gaze_frame, head), settings)
    lost.update(untrusted)
    tidy = Stream(gaze, stream.gaze_frame, head)
    # Windows count from the first gaze, however long the tracker took to find the eye.
    begun = ordered.time >= gaze.time[0] if len(gaze.time) else slice(None)
    segments = _cut(rows, ordered.time[begun], settings)
    spans = segments[["start", "end", "overlaps"]].itertuples(index=False, name=None)
    cleaned = [_clean(tidy, start, end, overlaps, settings) for start, end, overlaps in spans]
    for position, column in enumerate(["values", "dropped", "has_head"]):
        segments[column] = pd.Series([row[position] for row in cleaned], dtype=object)
    dropped = segments["dropped"].tolist()
    left_out = None if None in dropped else _why_unusable(tidy, ordered.time, lost, dropped)
    rate = clocks.rate_of(ordered.time)
    logged = [
        None
        if cause
        else logged_segment(tidy, ordered.time, rate or settings.rate, start, end, settings)
        for start, end, cause in zip(segments["start"], segments["end"], dropped, strict=True)
    ]
    segments["logged"] = pd.Series(logged, dtype=object)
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
    stuck = placeholders.frozen(time, clean[:, EYE], settings.frozen, STILL_EYE)
    if tidy.gaze_frame != "head":
        clean[stuck, EYE] = np.nan
    if present(clean[:, EYE]).mean() < settings.min_valid:
        return None, "little_gaze", False
    live = present(clean[:, HEAD]) & ~placeholders.frozen(
        time, clean[:, HEAD], settings.frozen, STILL_HEAD
    )
    return clean, None, bool(live.mean() >= settings.min_valid)


def _cut(rows: pd.DataFrame, time: FloatArray, settings: Cleaning) -> pd.DataFrame:
    """Segments that do not overlap: windows of a whole file, or listed spans trimmed to fit."""
    if rows["start"].isna().all():
        # Only windows that hold a sample, so that one wild stamp cannot make millions of them.
        numbers = np.unique((time - time[:1]) // settings.window)
        if (
            len(time)
            and (time[-1] - time[0]) % settings.window < settings.window - settings.max_gap
        ):
            numbers = numbers[:-1]
        windows = rows.iloc[np.zeros(len(numbers), dtype=int)].reset_index(drop=True)
        start, end = (time[:1] + (numbers + i) * settings.window for i in (0, 1))
        return windows.assign(start=start, end=end, overlaps=False)
    spans = rows.sort_values(["start", "end", "action"]).reset_index(drop=True)
    end = np.minimum(spans["end"], spans["start"] + settings.max_seconds)
    taken = pd.Series(end).cummax().shift(fill_value=-np.inf)
    return spans.assign(
        start=np.maximum(spans["start"], taken), end=end, overlaps=taken > spans["start"]
    )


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
