"""The second half of cleaning: a segment on an even clock, from its own samples alone."""

import numpy as np

from gazeleak import angles
from gazeleak.arrays import FloatArray
from gazeleak.config.schema.streams import Cleaning
from gazeleak.streams import geometry
from gazeleak.streams.readers.corpus import Stream, Track

EYE, HEAD = slice(0, 3), slice(3, 7)  # the columns of a clean segment
ROUNDING = 5e-5  # seconds; a stamp in ticks or since 1970 is no finer as a float


def clean_segment(stream: Stream, start: float, end: float, settings: Cleaning) -> FloatArray:
    """(steps, 7): gaze in the head's frame, then the head's quaternion; NaN where unknown.

    `stream` must be tidy. Only samples in [start, end) are read, so two segments never share one.
    """
    offsets = np.arange(round((end - start) * settings.rate)) / settings.rate
    gaze = resample(stream.gaze, start, end, offsets, settings)
    return with_head(gaze, stream, start, end, offsets, settings)


def with_head(
    gaze: FloatArray,
    stream: Stream,
    start: float,
    end: float,
    offsets: FloatArray,
    settings: Cleaning,
    spare: int = 0,
) -> FloatArray:
    """Clean a segment from the stream's gaze at `start + offsets`, and add `spare` columns."""
    clean = np.full((len(offsets), HEAD.stop + spare), np.nan, np.float32)
    if stream.head:
        head = geometry.to_matrices(resample(stream.head, start, end, offsets, settings))
        clean[:, EYE] = geometry.into_head_frame(gaze, stream.gaze_frame, head)
        if settings.head_pose == "relative":
            head = geometry.relative_to_mean(head)
        clean[:, HEAD] = geometry.to_quaternions(head)
    elif stream.gaze_frame == "head":
        clean[:, EYE] = gaze
    clean[clean[:, 2] <= 0, EYE] = np.nan  # no eye looks backwards
    return clean


def resample(
    track: Track, start: float, end: float, offsets: FloatArray, settings: Cleaning
) -> FloatArray:
    """Unit vectors or quaternions at `start + offsets`, never interpolated across a long gap."""
    own = slice(*track.time.searchsorted((start - ROUNDING, end - ROUNDING)))
    time, values = track.time[own] - start, track.values[own]
    if not len(time):
        return np.full((len(offsets), values.shape[1]), np.nan)
    after = time.take(time.searchsorted(offsets), mode="clip")
    before = time.take(time.searchsorted(offsets, side="right") - 1, mode="clip")
    # Before the first sample and after the last, its value holds for one step.
    reached = (offsets > time[0] - 1 / settings.rate) & (offsets < time[-1] + 1 / settings.rate)
    between = np.array([np.interp(offsets, time, column) for column in values.T]).T
    between[~reached | (after - before > settings.max_gap)] = np.nan
    return angles.normalise(between)
