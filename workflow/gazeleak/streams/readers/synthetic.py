"""Built-in recordings: a scanpath that the head partly follows, seen by an imperfect tracker."""

import itertools

import numpy as np
import pandas as pd
from scipy.signal import lfilter

from gazeleak import angles, draws
from gazeleak.arrays import FloatArray
from gazeleak.config.schema.streams import SyntheticStreams
from gazeleak.streams import geometry
from gazeleak.streams.readers.corpus import Corpus, Stream, Track, listing

RATE = 60.0
BLINK_SECONDS = 0.2
HEAD_LAG = 0.25  # seconds
RETURN = 0.75  # how much of its distance from the centre the next fixation keeps

# Traits named log_ add up across action, person and session before they are exponentiated.
ACTION: draws.Traits = {
    "log_fixation": (np.log(0.35), 0.4, np.log(0.12), np.log(1.2)),  # seconds
    "log_reach_x": (np.log(6.0), 0.55, np.log(1.0), np.log(16.0)),  # degrees per saccade
    "log_reach_y": (np.log(4.0), 0.55, np.log(0.7), np.log(11.0)),
    "log_following": (np.log(0.35), 0.5, np.log(0.05), np.log(0.9)),  # the head's share of a shift
    "log_sway": (np.log(1.0), 0.6, np.log(0.1), np.log(5.0)),  # degrees
    "eye_pitch": (-6.0, 3.0, -15.0, 5.0),
}
PERSON: draws.Traits = {
    "log_fixation": (0.0, 0.15, -0.6, 0.6),
    "log_reach_x": (0.0, 0.15, -0.6, 0.6),
    "log_reach_y": (0.0, 0.15, -0.6, 0.6),
    "log_following": (0.0, 0.25, -0.9, 0.9),
    "log_noise": (np.log(0.15), 0.35, np.log(0.03), np.log(0.6)),  # degrees
    "log_blinks": (np.log(0.25), 0.5, np.log(0.03), np.log(0.8)),  # per second
    "eye_yaw": (0.0, 3.0, -10.0, 10.0),
    "eye_pitch": (0.0, 3.0, -10.0, 10.0),
}
SESSION: draws.Traits = {
    "log_noise": (0.0, 0.2, -0.7, 0.7),
    "eye_yaw": (0.0, 1.5, -6.0, 6.0),
    "eye_pitch": (0.0, 1.5, -6.0, 6.0),
}


def generate(settings: SyntheticStreams) -> Corpus:
    """Every recording is a run of segments, with actions drawn alike for everyone."""
    rows = []
    counts = settings.people, settings.sessions, settings.recordings
    for person, session, recording in itertools.product(*map(range, counts)):
        names = {
            "person": f"p{person:03}",
            "session": f"s{session + 1}",
            "recording": f"r{recording + 1}",
        }
        rng = draws.generator(settings.seed, "segments", *names.values())
        edges = np.cumsum([0, *rng.uniform(*settings.seconds, settings.segments)])
        for start, end in itertools.pairwise(edges):
            action = f"action{rng.integers(settings.actions) + 1}"
            rows.append(
                {
                    **names,
                    "path": "/".join(names.values()),
                    "action": action,
                    "start": start,
                    "end": end,
                }
            )
    segments = listing(pd.DataFrame(rows))
    return Corpus(segments, lambda path, _: _record(segments[segments["path"] == path], settings))


def _record(segments: pd.DataFrame, settings: SyntheticStreams) -> Stream:
    path, person, session = segments[["path", "person", "session"]].iloc[0]
    rng = draws.generator(settings.seed, "recording", path)
    steps = np.arange(int(segments["end"].max() * RATE) + 1)
    time = (steps + rng.uniform(0, 0.1, len(steps))) / RATE
    own = [
        draws.draw_traits(PERSON, settings.person, settings.seed, "person", person),
        draws.draw_traits(SESSION, settings.session, settings.seed, "session", person, session),
    ]
    parts = []
    times = np.split(time, np.searchsorted(time, segments["start"].to_numpy()[1:]))
    for action, part in zip(segments["action"], times, strict=True):
        effects = [draws.draw_traits(ACTION, settings.action, settings.seed, action), *own]
        parts.append(_perform(len(part), _combine(effects), rng))
    eye, head = (np.concatenate(values) for values in zip(*parts, strict=True))
    # Where someone happens to face is a property of the recording, and so part of the session.
    head[:, 0] += min(settings.session, 1.0) * rng.uniform(-180, 180)
    pose = geometry.to_quaternions(geometry.euler_to_matrices(head * [1, -1], "YX"))
    return Stream(Track(time, angles.to_vectors(eye[:, 0], eye[:, 1])), "head", Track(time, pose))


def _combine(effects: list[dict[str, float]]) -> dict[str, float]:
    sums = {name: sum(effect.get(name, 0.0) for effect in effects) for name in ACTION | PERSON}
    return {
        name.removeprefix("log_"): float(np.exp(total)) if name.startswith("log_") else total
        for name, total in sums.items()
    }


def _perform(
    count: int, traits: dict[str, float], rng: np.random.Generator
) -> tuple[FloatArray, FloatArray]:
    """Yaw and pitch (count, 2) of the eye in the head, and of the head."""
    run_in = int(RATE)  # so that a segment does not always begin at rest
    steps = count + run_in
    durations = 0.08 + rng.gamma(3, max(traits["fixation"] - 0.08, 0.02) / 3, steps)
    jumps = rng.normal(0, [traits["reach_x"], traits["reach_y"]], (steps + 1, 2))
    targets = lfilter([1], [1, -RETURN], jumps, axis=0)
    fixations = targets[np.searchsorted(np.cumsum(durations), np.arange(steps) / RATE)]
    gaze = lfilter([0.25, 0.5, 0.25], [1], fixations, axis=0)  # a saccade takes three samples
    sway = _lag(_lag(rng.normal(0, 8 * traits["sway"], (steps, 2))))
    head = min(traits["following"], 0.95) * _lag(gaze) + sway
    eye = gaze - head + [traits["eye_yaw"], traits["eye_pitch"]]
    eye = np.clip(eye, -50, 50) + rng.normal(0, traits["noise"], (steps, 2))
    for onset in np.flatnonzero(rng.random(steps) < traits["blinks"] / RATE):
        eye[onset : onset + int(BLINK_SECONDS * RATE)] = np.nan
    return eye[run_in:], head[run_in:]


def _lag(signal: FloatArray) -> FloatArray:
    keep = np.exp(-1 / (HEAD_LAG * RATE))
    return np.asarray(lfilter([1 - keep], [1, -keep], signal, axis=0))
