"""Fusion: a weighted sum of attackers' scores, so that leaks of different kinds add up."""

from collections.abc import Mapping

import numpy as np
from scipy.optimize import minimize
from scipy.special import log_softmax

from gazeleak.arrays import FloatArray, IntArray

MOST_SCORES = 500_000  # of each attacker; a few weights need no more
PENALTY = 0.5  # on the squared weights, against the log loss summed over people


def fusion_weights(rehearsed: Mapping[str, FloatArray], people: IntArray) -> dict[str, float]:
    """The weights, none negative, under which the sum is most nearly a log probability.

    An attacker that did no better than chance on the held-out samples gets no weight.
    """
    if not rehearsed:
        return {}
    n_people = next(iter(rehearsed.values())).shape[1]
    rows = np.arange(0, len(people), -(-len(people) * n_people // MOST_SCORES))
    scores = np.stack([own[rows] for own in rehearsed.values()], dtype=np.float64)
    scores -= scores.mean(axis=2, keepdims=True)
    spreads = scores.std(axis=(1, 2)) + 1e-9
    scores /= spreads[:, None, None]
    truth = scores[:, np.arange(len(rows)), people[rows]].mean(axis=1)
    penalty, flat = PENALTY / max(n_people, len(rows) / 4), scores.reshape(len(scores), -1)

    def loss(weights: FloatArray) -> tuple[float, FloatArray]:
        logs = log_softmax((weights @ flat).reshape(len(rows), -1), axis=1)
        value = -logs[np.arange(len(rows)), people[rows]].mean() + penalty * weights @ weights
        return value, flat @ np.exp(logs).ravel() / len(rows) - truth + 2 * penalty * weights

    bounds, options = [(0, None)] * len(scores), {"ftol": 1e-5}
    best = minimize(loss, np.zeros(len(scores)), jac=True, bounds=bounds, options=options)
    return dict(zip(rehearsed, (best.x / spreads).tolist(), strict=True))
