"""Oculomotor features per window: fixations, saccades, dispersion, and the head's part in them.

Events are found by a velocity threshold (I-VT) on gaze in the world, so that an eye which holds
its target while the head turns is fixating. A gap ends an event, and an event belongs to the
window of its midpoint. A feature with nothing to measure is NaN.
"""

from collections.abc import Mapping
from typing import Any

import numpy as np

from gazeleak import angles
from gazeleak.arrays import Array, BoolArray, FloatArray, IntArray
from gazeleak.streams.representations.motion import Motion

MIN_FIXATION = 0.06  # seconds

# Seconds, degrees and degrees per second.
GAZE_FEATURES = [
    *["valid_share", "fixation_rate", "fixation_duration", "fixation_share", "fixation_drift"],
    *["saccade_rate", "saccade_amplitude", "saccade_amplitude_max", "saccade_peak_speed"],
    *["saccade_horizontal_share", "saccade_rightward_share", "dispersion_yaw", "dispersion_pitch"],
    "gaze_speed",
]
HEAD_FEATURES = ["head_speed", "head_speed_max", "head_share_of_motion", "eye_head_alignment"]


def describe(has_head: bool, settings: Mapping[str, Any]) -> dict[str, Any]:
    channels = GAZE_FEATURES + (HEAD_FEATURES if has_head else [])
    return {"shape": [len(channels)], "channels": channels, "skewed": True}


class _Groups:
    """Values, each given to a window or to none (-1). Statistics leave out NaN."""

    def __init__(self, windows: IntArray, count: int) -> None:
        self.bins, self.count = windows + 1, count

    def sum(self, values: Array) -> FloatArray:
        known = np.where(np.isnan(values), 0, values) if values.dtype.kind == "f" else values
        return np.bincount(self.bins, known, self.count + 1)[1:].astype(np.float64)

    def size(self) -> IntArray:
        return np.bincount(self.bins, minlength=self.count + 1)[1:]

    def mean(self, values: Array) -> FloatArray:
        return _ratio(self.sum(values), self.sum(~np.isnan(values)))

    def sd(self, values: FloatArray) -> FloatArray:
        centres = np.concatenate([[np.nan], self.mean(values)])
        return np.sqrt(self.mean((values - centres[self.bins]) ** 2))

    def max(self, values: FloatArray) -> FloatArray:
        greatest = np.full(self.count + 1, np.nan)
        np.fmax.at(greatest, self.bins, values)
        return greatest[1:]


def represent(motion: Motion, settings: Mapping[str, Any]) -> FloatArray:
    """(windows, features)"""
    rate, windows = motion.rate, motion.windows(settings["window"])
    count, sizes = len(windows), np.array([window.stop - window.start for window in windows])
    window_of = np.full(len(motion.eye), -1)
    window_of[: sizes.sum()] = np.repeat(np.arange(count), sizes)
    steps, moves = _Groups(window_of, count), _Groups(window_of[:-1], count)

    speed = _speed(motion.world, rate)  # speed[i] is from step i to step i + 1
    slow, fast = speed <= settings["saccade_speed"], speed > settings["saccade_speed"]
    starts, ends = runs(slow).T
    durations = (ends - starts) / rate
    is_long = durations >= MIN_FIXATION
    fixations = _Groups(window_of[(starts + ends)[is_long] // 2], count)
    first, last = runs(fast).T
    saccades = _Groups(window_of[(first + last) // 2], count)

    yaw, pitch = angles.to_angles(motion.eye)
    amplitudes = angles.angle_between(motion.world[first], motion.world[last])
    across, upward = yaw[last] - yaw[first], pitch[last] - pitch[first]
    sideways, slow_moves = saccades.sum(np.abs(across)), moves.sum(slow)
    columns = [
        steps.sum(~np.isnan(yaw)) / sizes,
        fixations.size() / (sizes / rate),
        fixations.mean(durations[is_long]),
        _ratio(slow_moves, slow_moves + moves.sum(fast)),
        moves.mean(np.where(slow, speed, np.nan)),
        saccades.size() / (sizes / rate),
        saccades.mean(amplitudes),
        saccades.max(amplitudes),
        # Between one saccade and the next, no speed is as high as in either.
        saccades.mean(np.fmax.reduceat(speed, first)),
        _ratio(sideways, sideways + saccades.sum(np.abs(upward))),
        saccades.mean(across > 0),
        steps.sd(yaw),
        steps.sd(pitch),
        moves.mean(speed),
    ]
    if motion.head is not None:
        columns += _head_features(motion.eye, motion.head, rate, moves)
    return np.column_stack(columns)


def runs(flags: BoolArray) -> IntArray:
    """(runs, 2): where each run of true values starts, and where it has ended."""
    padded = np.concatenate([[False], flags, [False]])
    return np.flatnonzero(padded[1:] != padded[:-1]).reshape(-1, 2)


def _head_features(
    eye: FloatArray, head: FloatArray, rate: float, moves: _Groups
) -> list[FloatArray]:
    """Alignment is -1 when the eye only makes up for the head, and 1 when both move as one."""
    facing = head[:, :, 2]
    head_speed, eye_speed = _speed(facing, rate), _speed(eye, rate)
    # Both as movements across the headset's view.
    head_step = np.einsum("nji,nj->ni", head[:-1], np.diff(facing, axis=0))[:, :2]
    eye_step = np.diff(eye, axis=0)[:, :2]
    lengths = np.hypot(*head_step.T) * np.hypot(*eye_step.T)
    mean_speed = moves.mean(head_speed)
    return [
        mean_speed,
        moves.max(head_speed),
        _ratio(mean_speed, mean_speed + moves.mean(eye_speed)),
        _ratio(moves.sum(np.einsum("ni,ni->n", head_step, eye_step)), moves.sum(lengths)),
    ]


def _speed(directions: FloatArray, rate: float) -> FloatArray:
    return angles.angle_between(directions[:-1], directions[1:]) * rate


def _ratio(part: FloatArray, whole: FloatArray) -> FloatArray:
    return part / np.where(whole > 1e-12, whole, np.nan)
