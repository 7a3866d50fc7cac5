"""Engineered features of GEAR's real segments, beside pymovements' events and their properties.

pymovements measures speed on a flat screen. It is handed the speed on the sphere, outside its
time, so that both must find the same events. It computes none of the head's features.
"""

import warnings
from typing import Any

import numpy as np

from gazeleak import angles
from gazeleak.arrays import FloatArray
from gazeleak.config.load import load_config
from gazeleak.streams.cleaning.index import build_index
from gazeleak.streams.readers.named_files import read_gear
from gazeleak.streams.representations import engineered
from gazeleak.streams.representations.motion import Motion
from racing import Conditions, MissingError, Result, race, real_data

STREAMS = load_config({}).streams
RATE, OPTIONS = STREAMS.cleaning.rate, dict(STREAMS.engineered)
COMPARED = ["fixation_rate", "fixation_duration", "saccade_rate", "saccade_peak_speed"]


def features(conditions: Conditions) -> Result:
    try:
        import pymovements
    except ImportError:
        raise MissingError("it needs pymovements: pip install -e '.[benchmarks]'") from None
    index = build_index(read_gear(real_data("gear")), STREAMS.cleaning, STREAMS.labels, "gear")
    motions = [Motion.of(segment, index.has_head, RATE) for segment in index.segments]
    # A recording's segments go to pymovements together, to spare it its overhead on each.
    recordings = [
        [motions[row] for row in rows] for rows in index.samples.groupby("path").indices.values()
    ]
    columns = [_columns(recording) for recording in recordings]

    def ours() -> list[FloatArray]:
        fresh = (Motion.of(segment, index.has_head, RATE) for segment in index.segments)
        return [engineered.represent(motion, OPTIONS) for motion in fresh]

    times, events, rows = race(lambda: [_events(pymovements, c) for c in columns], ours, conditions)
    order = np.concatenate(list(index.samples.groupby("path").indices.values()))
    names = engineered.describe(index.has_head, OPTIONS)["channels"]
    found = np.concatenate([rows[row] for row in order])[:, [names.index(n) for n in COMPARED]]
    expected = np.concatenate(list(map(_by_window, recordings, events)))
    is_same = np.isclose(found, expected, rtol=1e-6, equal_nan=True).all(axis=1)
    evidence = f"{is_same.sum():,} of {len(is_same):,} windows have the same {', '.join(COMPARED)}"
    return Result(*times, bool(is_same.all()), evidence)


def _columns(motions: list[Motion]) -> dict[str, FloatArray]:
    """No speed leads from one segment into the next."""
    gaze = np.concatenate([angles.normalise(motion.world) for motion in motions])
    chords = np.linalg.norm(np.diff(gaze, axis=0, append=gaze[-1:]), axis=1)
    speed = np.degrees(2 * np.arcsin(chords / 2)) * RATE
    speed[np.cumsum([len(motion.world) for motion in motions]) - 1] = np.nan
    position = np.stack(angles.to_angles(gaze))
    return {"position": position, "velocity": np.stack([speed, np.zeros_like(speed)])}


def _events(pymovements: Any, columns: dict[str, FloatArray]) -> dict[str, Any]:
    """Time is counted in steps."""
    limit, time = OPTIONS["saccade_speed"], np.arange(columns["position"].shape[1])
    with warnings.catch_warnings(action="ignore"):
        gaze = pymovements.gaze.from_numpy(time=time, time_unit="ms", **columns)
        gaze.detect("ivt", velocity_threshold=limit, minimum_duration=1)
        gaze.detect(
            "microsaccades", threshold=(limit, limit), threshold_factor=1, minimum_duration=0
        )
        gaze.compute_event_properties(["amplitude", "peak_velocity"], name="saccade")
    return dict(gaze.events.frame.to_dict())


def _by_window(motions: list[Motion], events: dict[str, Any]) -> FloatArray:
    name, first, last, peak = (
        events[key].to_numpy() for key in ("name", "onset", "offset", "peak_velocity")
    )
    middle, rows, start = (first + last + 1) / 2, [], 0
    for motion in motions:
        for window in motion.windows(OPTIONS["window"]):
            within = (middle >= start + window.start) & (middle < start + window.stop)
            seconds, row = (window.stop - window.start) / RATE, []
            for kind, values in (("fixation", (last + 1 - first) / RATE), ("saccade", peak)):
                own = values[within & (name == kind)]
                row += [len(own) / seconds, own.mean() if len(own) else np.nan]
            rows.append(row)
        start += len(motion.world)
    return np.array(rows)
