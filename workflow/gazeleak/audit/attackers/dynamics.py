"""The dynamics attacker: how the eyes and the head move, matched by cosine."""

from collections.abc import Callable

import numpy as np

from gazeleak.arrays import FloatArray
from gazeleak.audit.attackers.convolutions import KNEES, Movement, draw_banks, transform
from gazeleak.audit.attackers.cosine import matching, plain_spaces
from gazeleak.audit.attackers.directions import few_channels
from gazeleak.audit.attackers.discriminant import match
from gazeleak.audit.attackers.known import Fitted, Known, Scorer, Seen, fit_best

SHORTEST_WINDOW = 16
MOST_CHANNELS = 8
USUAL_SPEED = 5.0  # degrees a second: each channel's median step is scaled to this
STEPS_A_SECOND = 100  # a table has no clock, so this only sets how far the kernels reach


def fit_segments(known: Known, name: str) -> Fitted | None:
    """On the segments of a stream."""
    if known.enrolled.seen.motion is None:
        return None
    return known.shared(plain_spaces).fitted(known, matching)


def fit_windows(known: Known, name: str) -> Fitted | None:
    """On windows of a table, whose rows may well be the steps of a stream."""
    seen = known.enrolled.seen
    has_amounts = seen.values.shape[2] > known.preparation.tokens
    if seen.traces is not None or not has_amounts or seen.values.shape[1] < SHORTEST_WINDOW:
        return None

    def prepare(part: Known) -> Callable[[float], Scorer]:
        channels = few_channels(part, MOST_CHANNELS)
        steps = np.abs(np.diff(channels(part.enrolled.seen), axis=1))
        usual = np.median(steps, axis=(0, 1)) + 0.02 * steps.mean(axis=(0, 1)) + 1e-9
        columns = range(len(usual))
        movement = Movement(STEPS_A_SECOND, [columns[start : start + 2] for start in columns[::2]])
        banks = draw_banks(movement, known.plan.settings.dynamics.kernels // 4, list(KNEES))

        def features(windows: Seen) -> FloatArray:
            traces = channels(windows) * (USUAL_SPEED / STEPS_A_SECOND / usual)
            return transform(list(traces), movement, banks)

        def fit(shrinkage: float) -> Scorer:
            matcher = match(features(part.enrolled.seen), part.enrolled.people, shrinkage)
            return lambda windows: matcher(features(windows))

        return fit

    return fit_best(known, prepare, [0.5])
