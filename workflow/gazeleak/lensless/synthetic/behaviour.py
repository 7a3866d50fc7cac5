"""Where a synthetic eye looks, frame by frame: fixations, saccades and blinks."""

from dataclasses import dataclass

import numpy as np

from gazeleak import draws
from gazeleak.arrays import FloatArray
from gazeleak.config.schema.lensless import SyntheticEyes

HABITS: draws.Traits = {
    "yaw": (0.0, 5.0, -15.0, 15.0),  # the centre of a person's fixations
    "pitch": (0.0, 3.5, -10.0, 10.0),
    "yaw_spread": (11.0, 2.5, 3.0, 20.0),
    "pitch_spread": (7.0, 1.5, 2.0, 13.0),
    "fixation_seconds": (0.32, 0.07, 0.12, 0.8),
    "blinks_per_second": (0.2, 0.07, 0.02, 0.6),
}
RANGE = np.array([35.0, 24.0])  # of yaw and pitch
TREMOR = 0.15  # degrees
BLINK_SECONDS = 0.25
INDEPENDENT_GAP = 30.0  # seconds between frames that should share nothing


@dataclass(frozen=True)
class Behaviour:
    """Each is (frames,)."""

    yaw: FloatArray
    pitch: FloatArray
    closure: FloatArray  # 0 is open, 1 is shut
    dilation: FloatArray  # multiplies the pupil's radius


def draw_behaviour(person: str, session: str, frames: int, settings: SyntheticEyes) -> Behaviour:
    """One recording. Independent frames are one long recording, sampled far apart."""
    habits = draws.draw_traits(HABITS, settings.habits, settings.seed, "habits", person)
    rng = draws.generator(settings.seed, "behaviour", person, session)
    if settings.independent_frames:
        times = (np.arange(frames) + rng.uniform(0.25, 0.75, frames)) * INDEPENDENT_GAP
    else:
        times = np.arange(frames) / settings.frame_rate + rng.uniform(1, 2)
    gaze = _scanpath(times, habits, rng) + rng.normal(0, TREMOR, (frames, 2))
    # The pupil drifts between random sizes, one every two seconds.
    knots = np.arange(0, times[-1] + 2, 2.0)
    dilation = np.interp(times, knots, 1 + 0.08 * rng.standard_normal(len(knots)))
    return Behaviour(gaze[:, 0], gaze[:, 1], _closure(times, habits, rng), dilation)


def _scanpath(times: FloatArray, habits: dict[str, float], rng: np.random.Generator) -> FloatArray:
    """Yaw and pitch (frames, 2): each fixation begins with a saccade from the one before."""
    shortest = 0.3 * habits["fixation_seconds"]
    count = int(times[-1] / shortest) + 2
    starts = np.cumsum(shortest + rng.gamma(3, (habits["fixation_seconds"] - shortest) / 3, count))
    centre = [habits["yaw"], habits["pitch"]]
    spread = [habits["yaw_spread"], habits["pitch_spread"]]
    targets = np.clip(rng.normal(centre, spread, (count + 1, 2)), -RANGE, RANGE)
    current = np.maximum(np.searchsorted(starts, times), 1)
    step = targets[current] - targets[current - 1]
    duration = 0.021 + 0.0022 * np.linalg.norm(step, axis=1)  # longer saccades take longer
    done = np.clip((times - starts[current - 1]) / duration, 0, 1)
    path: FloatArray = targets[current - 1] + step * (done**2 * (3 - 2 * done))[:, None]
    return path


def _closure(times: FloatArray, habits: dict[str, float], rng: np.random.Generator) -> FloatArray:
    count = rng.poisson(habits["blinks_per_second"] * times[-1])
    onsets = np.append(-np.inf, np.sort(rng.uniform(0, times[-1], count)))
    phase = np.minimum((times - onsets[np.searchsorted(onsets, times) - 1]) / BLINK_SECONDS, 1)
    # Lids fall fast and rise slowly.
    closure: FloatArray = np.interp(phase, [0, 0.3, 0.45, 1], [0, 1, 1, 0])
    return closure
