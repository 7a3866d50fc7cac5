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
) -> FloatArray:
    """As `clean_segment`, from the stream's gaze at `start + offsets`."""
    head = np.full((len(offsets), 3, 3), np.nan)
    if stream.head:
        head = geometry.to_matrices(resample(stream.head, start, end, offsets, settings))
    eye = geometry.into_head_frame(gaze, stream.gaze_frame, head)
    eye[eye[:, 2] <= 0] = np.nan  # no eye looks backwards
    if settings.head_pose == "relative":
        head = geometry.relative_to_mean(head)
    return np.column_stack([eye, geometry.to_quaternions(head)]).astype(np.float32)


def resample(
    track: Track, start: float, end: float, offsets: FloatArray, settings: Cleaning
) -> FloatArray:
    """Unit vectors or quaternions at `start + offsets`, never interpolated across a long gap."""
    own = slice(*np.searchsorted(track.time, [start - ROUNDING, end - ROUNDING]))
    time, values = track.time[own] - start, track.values[own]
    resampled = np.full((len(offsets), values.shape[1]), np.nan)
    if not len(time):
        return resampled
    after = np.searchsorted(time, offsets).clip(max=len(time) - 1)
    before = (np.searchsorted(time, offsets, side="right") - 1).clip(min=0)
    bridged = time[after] - time[before] <= settings.max_gap
    # Before the first sample and after the last, its value holds for one step.
    reached = (offsets > time[0] - 1 / settings.rate) & (offsets < time[-1] + 1 / settings.rate)
    known = bridged & reached
    between = np.column_stack([np.interp(offsets[known], time, column) for column in values.T])
    resampled[known] = angles.normalise(between)
    return resampled
