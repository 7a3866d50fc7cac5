"""The sequence attacker: a window's spread, shape and rhythm, and the lags between its columns."""

from collections.abc import Callable

import numpy as np
from scipy import fft

from gazeleak.arrays import FloatArray, IntArray
from gazeleak.audit.attackers.directions import (
    centred,
    few_channels,
    telling_columns,
    telling_pairs,
)
from gazeleak.audit.attackers.discriminant import match
from gazeleak.audit.attackers.known import (
    Fitted,
    Known,
    Scorer,
    Seen,
    best_first,
    between_share,
    fit_best,
)

DIRECTIONS = 16
MOST_LAGS = 64
MOST_PAIRS = 256
PAIRS_TO_SCREEN = 400_000  # fewer lags are tried between the columns of a wide surface
KEPT = (64, 4, 8, 16, 32, 256, 1024)  # how many of the most telling statistics to match on
SHRINKAGE = 0.3
VALUES_AT_ONCE = 2_000_000


def fit_sequence(known: Known, name: str) -> Fitted | None:
    if known.enrolled.seen.values.shape[1] < 2:
        return None
    return fit_best(known, _prepare, KEPT)


def _prepare(known: Known) -> Callable[[int], Scorer]:
    columns, people = known.shared(telling_columns), known.enrolled.people
    directions = few_channels(known, min(DIRECTIONS, max(len(columns) - 1, 1)))

    def channels(seen: Seen) -> FloatArray:
        return np.concatenate([centred(seen.features[:, :, columns]), directions(seen)], axis=2)

    windows = channels(known.enrolled.seen)
    lags = np.clip(PAIRS_TO_SCREEN // windows.shape[2] ** 2, 2, min(windows.shape[1], MOST_LAGS))
    pairs = telling_pairs(_unit(windows), people, int(lags), MOST_PAIRS)
    enrolled = _statistics(windows, pairs)
    order = best_first(between_share(enrolled, people), max(KEPT))
    enrolled = enrolled[:, order]
    described: list[tuple[Seen, FloatArray]] = []  # the held-out windows are scored by each option

    def describe(seen: Seen) -> FloatArray:
        if not described or described[0][0] is not seen:
            described[:] = [(seen, _statistics(channels(seen), pairs)[:, order])]
        return described[0][1]

    def fit(count: int) -> Scorer:
        matcher = match(enrolled[:, :count], people, SHRINKAGE)
        return lambda seen: matcher(describe(seen)[:, :count])

    return fit


def _unit(windows: FloatArray) -> FloatArray:
    return np.asarray(windows / np.sqrt(np.square(windows).mean(axis=1, keepdims=True) + 1e-8))


def _statistics(windows: FloatArray, pairs: IntArray) -> FloatArray:
    parts = np.array_split(windows, -(-windows.size // VALUES_AT_ONCE))
    return np.concatenate([_statistics_of(part, pairs) for part in parts if len(part)])


def _statistics_of(windows: FloatArray, pairs: IntArray) -> FloatArray:
    """(n, statistics), from windows (n, window, channels) that are each centred."""
    length, unit = windows.shape[1], _unit(windows)
    steps, squares = np.diff(unit, axis=1), np.square(unit)
    ramp = np.linspace(-1, 1, length, dtype=np.float32)[:, None]
    means = [
        *(unit * ramp, unit * squares, np.abs(unit), squares * ramp),
        *(steps * steps * steps, np.abs(steps), steps > 0, steps == 0),
        squares[:, 1:] * squares[:, :-1],
    ]
    power = np.square(np.abs(fft.rfft(unit, 2 * length, axis=1))) / length
    bands = np.unique(np.linspace(0, length, min(length, MOST_LAGS) // 2 + 1).astype(int))[:-1]
    per_channel = [
        np.log(np.square(windows).mean(axis=1, keepdims=True) + 1e-8),
        np.stack([np.arcsinh(part.mean(axis=1)) for part in means], axis=1),
        np.arctanh(0.98 * fft.irfft(power, axis=1)[:, 1 : min(length, MOST_LAGS)]),
        np.sqrt(np.add.reduceat(power, bands, axis=1)),
    ]
    lagged = np.empty((len(windows), len(pairs)), np.float32)
    for lag in np.unique(pairs[:, 0]):
        _, late, early = pairs[pairs[:, 0] == lag].T
        products = unit[:, lag:, late] * unit[:, : length - lag, early]
        lagged[:, pairs[:, 0] == lag] = np.arctanh(0.98 * products.sum(axis=1) / length)
    flat = [part.reshape(len(windows), -1) for part in per_channel]
    return np.hstack([*flat, lagged], dtype=np.float32)
