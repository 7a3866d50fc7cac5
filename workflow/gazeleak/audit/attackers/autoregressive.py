"""The autoregressive attacker: each person's Gaussian model of a step, given earlier steps."""

from collections.abc import Callable
from itertools import product

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view

from gazeleak.arrays import FloatArray
from gazeleak.audit.attackers.directions import few_channels
from gazeleak.audit.attackers.known import Fitted, Known, Scorer, Seen, fit_best, person_means

MOST_CHANNELS = 16
ORDERS = (1, 0, 2, 4)  # earlier steps that a step depends on
SHRINKAGES = (0.05, 0.5)  # of a person's covariance, towards everyone's

Option = tuple[int, bool, float]  # the order; whether channels depend on each other; the shrinkage


def fit_autoregressive(known: Known, name: str) -> Fitted | None:
    length = known.enrolled.seen.values.shape[1]
    orders = [order for order in ORDERS if 2 * order + 2 <= length]
    options = list(product(orders, (False, True), SHRINKAGES))
    return fit_best(known, _prepare, options) if options else None


def _prepare(known: Known) -> Callable[[Option], Scorer]:
    channels = few_channels(known, MOST_CHANNELS)
    windows = channels(known.enrolled.seen)
    width, by_order = windows.shape[2], {}

    def fit(option: Option) -> Scorer:
        order, are_linked, shrinkage = option
        size, past = width * (order + 1), width * order
        if order not in by_order:
            by_order[order] = person_means(_products(windows, order), known.enrolled.people)
        own = by_order[order].reshape(-1, size, size).astype(np.float64)
        covariances = (1 - shrinkage) * own + shrinkage * own.mean(axis=0)
        if not are_linked:
            covariances *= np.tile(np.eye(width), (order + 1, order + 1))
        covariances += 1e-5 * (np.diagonal(own.mean(axis=0)) + 1e-6) * np.eye(size)
        # A step given its past is the two together, over the past alone.
        precisions, before = np.linalg.inv(covariances), covariances[:, :past, :past]
        precisions[:, :past, :past] -= np.linalg.inv(before)
        volumes = np.linalg.slogdet(covariances)[1] - np.linalg.slogdet(before)[1]
        weights = precisions.reshape(len(own), -1).T

        def score(seen: Seen) -> FloatArray:
            """The log likelihood of a step, on average over the window."""
            logs = -0.5 * (_products(channels(seen), order) @ weights + volumes)
            return np.asarray(logs, dtype=np.float32)

        return score

    return fit


def _products(windows: FloatArray, order: int) -> FloatArray:
    """Each window's mean product of `order + 1` steps in a row with themselves, flattened."""
    runs = sliding_window_view(windows, order + 1, axis=1).swapaxes(2, 3)
    runs = runs.reshape(*runs.shape[:2], -1)
    return np.asarray(runs.swapaxes(1, 2) @ runs / runs.shape[1]).reshape(len(windows), -1)
