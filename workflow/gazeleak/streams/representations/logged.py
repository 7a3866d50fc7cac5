"""The surface `logged`: a segment's own samples, at its file's own rate."""

from typing import Any

import numpy as np

from gazeleak.arrays import FloatArray, IntArray
from gazeleak.config.schema.streams import Cleaning
from gazeleak.streams.cleaning.resampling import ROUNDING, with_head
from gazeleak.streams.geometry import present
from gazeleak.streams.readers.corpus import Stream
from gazeleak.streams.representations.motion import Motion

OWN = ["interval", "eye_valid", "eye_x", "eye_y"]
WITH_HEAD = ["head_x", "head_y", "head_z", "head_roll", "world_x", "world_y"]
DIGITS = 6  # of an interval, in seconds


def logged_segment(
    stream: Stream, stamps: FloatArray, rate: float, start: float, end: float, settings: Cleaning
) -> FloatArray:
    """(steps, 8): the columns of a clean segment, and the seconds since the step before.

    `stream` must be tidy, and `stamps` are those of all the file's rows. No gaze is interpolated.
    A row without trusted gaze is NaN, and so are the rows that a long silence left out.
    """
    span = start - ROUNDING, end - ROUNDING
    own = stamps[slice(*stamps.searchsorted(span))]
    trusted = slice(*stream.gaze.time.searchsorted(span))
    intervals = np.concatenate([[np.nan], own[1:] - own[:-1]])
    is_late = intervals > max(settings.max_gap, 2 / rate)
    gaze, offsets, timing = stream.gaze.values[trusted], own - start, intervals.round(DIGITS)
    if len(gaze) < len(own) or is_late.any():
        rows = np.where(is_late, np.rint(intervals * rate), 1).astype(int).cumsum() - 1
        gaze = _spread(gaze, rows[own.searchsorted(stream.gaze.time[trusted])], rows[-1] + 1)
        timing = _spread(timing[~is_late], rows[~is_late], rows[-1] + 1)
        offsets = np.interp(np.arange(rows[-1] + 1), rows, offsets)
    logged = with_head(gaze, stream, start, end, offsets, settings, spare=1)
    logged[:, -1] = timing
    return logged


def _spread(values: FloatArray, rows: IntArray, count: int) -> FloatArray:
    spread = np.full((count, *values.shape[1:]), np.nan)
    spread[rows] = values
    return spread


def describe(has_head: bool) -> dict[str, Any]:
    """The layout of a step. Directions are unit vectors' parts, so a small one is in radians."""
    channels = OWN + WITH_HEAD * has_head
    groups = [[2, 3], [4, 5, 6, 7], [8, 9]] if has_head else [[2, 3]]
    movement = {"groups": groups, "degrees": float(np.degrees(1)), "timing": 0}
    return {"shape": [len(channels)], "channels": channels, "movement": movement}


def represent(segment: FloatArray, has_head: bool) -> FloatArray:
    """(steps, width), from what `logged_segment` gave."""
    motion = Motion.of(segment, has_head, np.nan)
    columns = [segment[:, -1], present(motion.eye), motion.eye[:, :2]]
    if motion.head is not None:
        columns += [motion.head[:, :, 2], motion.head[:, 1, 0], motion.world[:, :2]]
    return np.column_stack(columns)
