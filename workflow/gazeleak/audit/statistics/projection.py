"""The top-1 in a larger gallery, projected from where the right person ranks in this one.

For each sample there is a chance u that one random stranger outscores the right person. The rank
among n people is then binomial, and the top-1 among N people is the mean of (1 - u) ** (N - 1).
The ranks say little about the smallest chances, which decide that mean. So two shapes are fitted
to u, which part ways just there, and the interval holds both.
"""

from collections.abc import Sequence
from functools import cache

import numpy as np
from scipy import special, stats

from gazeleak import draws
from gazeleak.arrays import FloatArray
from gazeleak.audit.statistics.intervals import TAIL
from gazeleak.config.schema.audit import Statistics

MOST_TIMES = 50  # the gallery
RESAMPLES, GRID = 1000, 48
EDGES = np.linspace(-9, 6, 301)  # of the steps in which u is counted, as normal deviates
FITTED_SHARE = 0.25  # of the ranks; how far beyond them a sample falls says nothing of the top
UNSEEN = 0.5  # the weight of an imagined person, who is always or never named


@cache
def _shapes() -> tuple[FloatArray, FloatArray]:
    """For every setting on a grid, how much of u lies in each step: (settings, steps).

    A normal deviate suits scores in many dimensions, and a beta distribution those in few.
    """
    centres, spreads = np.meshgrid(np.linspace(-7, 1, 3 * GRID), np.geomspace(0.3, 3, GRID // 2))
    normal = special.ndtr((EDGES - centres.reshape(-1, 1)) / spreads.reshape(-1, 1))
    a, b = np.meshgrid(np.geomspace(0.001, 3, 2 * GRID), np.geomspace(0.3, 300, GRID))
    beta = special.betainc(a.reshape(-1, 1), b.reshape(-1, 1), special.ndtr(EDGES))
    return np.diff(normal[:, 1:-1], prepend=0, append=1), np.diff(
        beta[:, 1:-1], prepend=0, append=1
    )


def project(
    shares: FloatArray,
    weights: FloatArray,
    windows: int,
    sizes: Sequence[int],
    settings: Statistics,
) -> FloatArray:
    """Rows of (value, low, high), one for each size of gallery.

    `shares` (people, ranks) is how often each person comes at each rank, in `windows` tries in all.
    """
    count, chances = len(weights), special.ndtr((EDGES[1:] + EDGES[:-1]) / 2)
    starts = (
        np.unique(
            np.geomspace(1, max(3, FITTED_SHARE * count) + 1, 8).round().clip(max=count)
        ).astype(int)
        - 1
    )
    by_rank = stats.binom.pmf(np.arange(count), count - 1, chances[:, None])
    by_bin, counted = (np.add.reduceat(each, starts, axis=1) for each in (by_rank, shares))
    counted *= windows * weights[:, None]
    wins = np.exp(np.log1p(-chances)[:, None] * (np.array(sizes) - 1))

    rng = draws.generator(settings.seed, "projection")
    resampled = rng.dirichlet(np.ones(count), RESAMPLES) * count @ counted
    unseen = rng.standard_gamma(UNSEEN, (RESAMPLES, 1)) / (count + UNSEEN)
    values, lows, highs = [], [], []
    for shape in _shapes():
        logs, rates = np.log(shape @ by_bin + 1e-12).T, shape @ wins
        values.append(special.softmax(counted.sum(axis=0) @ logs) @ rates)
        # A setting is drawn by its likelihood, so all that the ranks cannot tell apart stay in.
        drawn = rates[(resampled @ logs + rng.gumbel(size=(RESAMPLES, len(rates)))).argmax(axis=1)]
        lows.append(np.quantile(drawn / (1 + unseen), TAIL, axis=0))
        highs.append(np.quantile((drawn + unseen) / (1 + unseen), 1 - TAIL, axis=0))
    return np.column_stack([np.mean(values, axis=0), np.min(lows, axis=0), np.max(highs, axis=0)])
