"""Defences of a trace (steps, angles) in degrees, with NaN where unknown.

All are causal: a step's output depends on that step and earlier ones alone, noise included.
"""

from collections.abc import Callable

import numpy as np

from gazeleak.arrays import FloatArray

Filter = Callable[[FloatArray, float, np.random.Generator], FloatArray]


def gaussian(trace: FloatArray, deviation: float, rng: np.random.Generator) -> FloatArray:
    return trace + deviation * rng.standard_normal(trace.shape)


def laplace(trace: FloatArray, mean_radius: float, rng: np.random.Generator) -> FloatArray:
    """Each pair of angles moves in any direction, with a density that falls as exp(-2 r / mean)."""
    turn, first, second = np.moveaxis(rng.random((len(trace), (trace.shape[1] + 1) // 2, 3)), 2, 0)
    radius = -mean_radius / 2 * np.log((1 - first) * (1 - second))  # a gamma variate of shape 2
    moves = np.stack([radius * np.cos(2 * np.pi * turn), radius * np.sin(2 * np.pi * turn)], axis=2)
    return np.asarray(trace + moves.reshape(len(trace), -1)[:, : trace.shape[1]])


def spatial(trace: FloatArray, cell: float, _: np.random.Generator) -> FloatArray:
    """The centre of its cell. One cell is centred on straight ahead."""
    return np.round(trace / cell) * cell if cell else trace


def temporal(trace: FloatArray, held: float, _: np.random.Generator) -> FloatArray:
    period = int(held) + 1
    return trace[np.arange(len(trace)) // period * period]


def smoothing(trace: FloatArray, earlier: float, _: np.random.Generator) -> FloatArray:
    """The mean of a step and of those known among the earlier ones. A gap stays a gap."""
    is_known = ~np.isnan(trace)
    totals = np.cumsum([np.nan_to_num(trace), is_known], axis=1, dtype=np.float64)
    length = int(earlier) + 1
    totals[:, length:] -= totals[:, :-length].copy()
    return np.where(is_known, totals[0] / np.maximum(totals[1], 1), np.nan)
