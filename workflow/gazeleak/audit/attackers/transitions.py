"""The transition counter: for each person, how likely each token is after those before it."""

from collections.abc import Callable
from itertools import product
from typing import Any

import numpy as np
from scipy import sparse

from gazeleak.arrays import Array, FloatArray
from gazeleak.audit.attackers.known import Fitted, Known, Scorer, Seen, fit_best
from gazeleak.audit.grouping import membership

# A context is the tokens that lie so many steps back.
CONTEXTS = [(1,), (1, 2), (1, 2, 3), *((lag,) for lag in range(2, 13))]
SMOOTHINGS = (10.0, 100.0)  # imagined counts after each context, shared out as everyone's are
MOST_COLUMNS = 64
MIXER = np.uint64(0x9E3779B97F4A7C15)  # any large odd number: it hashes tokens into one key

Option = tuple[tuple[int, ...], float]


def fit_transitions(known: Known, name: str) -> Fitted | None:
    contexts = [lags for lags in CONTEXTS if lags[-1] < known.enrolled.seen.values.shape[1]]
    if not known.preparation.tokens or not contexts:
        return None
    return fit_best(known, _prepare, list(product(contexts, SMOOTHINGS)))


def _prepare(known: Known) -> Callable[[Option], Scorer]:
    columns, people = min(known.preparation.tokens, MOST_COLUMNS), membership(known.enrolled.people)

    def fit(option: Option) -> Scorer:
        lags, smoothing = option
        keys = _keys(known.enrolled.seen.values[:, :, :columns], lags)
        (contexts, which), (grams, first) = (
            np.unique(keys[0], return_inverse=True),
            np.unique(keys[1], return_index=True),
        )
        after, own = (people @ _counts(*pair) for pair in zip(keys, (contexts, grams), strict=True))
        usual = own.sum(axis=0) / after.sum(axis=0)[which.ravel()[first]]
        # Against everyone's model, only what a person has done changes their log likelihood.
        gains, costs = (own * (1 / (smoothing * usual))).log1p(), (after / smoothing).log1p()

        def score(seen: Seen) -> FloatArray:
            before, whole = _keys(seen.values[:, :, :columns], lags)
            evidence = _counts(whole, grams) @ gains.T - _counts(before, contexts) @ costs.T
            return np.asarray(evidence.toarray(), dtype=np.float32)

        return score

    return fit


def _keys(windows: Array, lags: tuple[int, ...]) -> tuple[Array, Array]:
    """For each step of each column (n, keys): its context, and its context with its own token."""
    tokens, start = windows.astype(np.int64).view(np.uint64), lags[-1]
    keys = [np.arange(1, windows.shape[2] + 1, dtype=np.uint64)]
    for lag in (*lags, 0):
        keys.append(keys[-1] * MIXER + tokens[:, start - lag : tokens.shape[1] - lag])
    return keys[-2].reshape(len(windows), -1), keys[-1].reshape(len(windows), -1)


def _counts(keys: Array, known: Array) -> Any:
    """A sparse matrix (n, known) of how often each window holds each known key."""
    places = np.searchsorted(known, keys).clip(max=len(known) - 1)
    rows, steps = np.nonzero(known[places] == keys)
    shape = len(keys), len(known)
    return sparse.csr_array((np.ones(len(rows)), (rows, places[rows, steps])), shape)
