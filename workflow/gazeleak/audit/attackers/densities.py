"""How each person's values of one column are distributed, by rank, so that no stray matters."""

from dataclasses import dataclass

import numpy as np
from scipy.ndimage import convolve1d

from gazeleak.arrays import Array, FloatArray, IntArray

WIDTHS = (1, 3, 9, 27, 81)  # bins on each side of a triangular kernel, with its middle one
SMOOTHINGS = (0.5, 8.0, 64.0)  # imagined samples of each person, distributed as everyone's are
MOST_TOKENS = 16384


@dataclass(frozen=True)
class Bins:
    """Equally full bins of amounts, or one bin a token. Bin 0 is for missing or unknown values."""

    edges: Array
    is_token: bool

    @classmethod
    def of(cls, column: Array, count: int, is_token: bool) -> "Bins":
        if is_token:
            tokens, counts = np.unique(column, return_counts=True)
            return cls(np.sort(tokens[np.argsort(-counts, kind="stable")[:MOST_TOKENS]]), True)
        known = np.sort(column[~np.isnan(column)])
        if len(distinct := np.unique(known)) > count:
            distinct = np.unique(known[np.arange(count) * len(known) // count])
        return cls(distinct[1:], False)

    def __len__(self) -> int:
        return len(self.edges) + 2

    def __call__(self, column: Array) -> IntArray:
        places = np.searchsorted(self.edges, column, side="right")
        if self.is_token:
            return np.where(self.edges[places - 1] == column, places, 0)
        return np.where(np.isnan(column), 0, places + 1)

    def counts(self, column: Array, people: IntArray) -> FloatArray:
        """(people, bins)"""
        cells = np.bincount(people * len(self) + self(column), None, (people.max() + 1) * len(self))
        return cells.reshape(-1, len(self)).astype(np.float32)


@dataclass(frozen=True)
class Density:
    """`evidence` (bins, people) is how much likelier each person makes a bin than everyone does.

    `gain` is its mean on the enrolled samples, with each left out in turn. Both are in nats.
    """

    bins: Bins
    evidence: FloatArray
    gain: float

    def __call__(self, column: Array) -> FloatArray:
        return self.evidence[self.bins(column)]


def fit_density(column: Array, people: IntArray, is_token: bool) -> Density:
    """The kernel's width and the smoothing are those with the highest gain."""
    bins = Bins.of(column, int(np.clip(4 * (people.max() + 1), 64, 1024)), is_token)
    counts = bins.counts(column, people)
    sizes, (who, where) = counts.sum(axis=1), np.nonzero(counts)
    best = -np.inf, counts, counts[0], 1.0
    for width in WIDTHS[:1] if is_token else [w for w in WIDTHS if w == 1 or w < len(bins)]:
        near, kernel = counts.copy(), 1 - np.abs(np.arange(1 - width, width)) / width
        near[:, 1:] = convolve1d(counts[:, 1:], kernel, axis=1, mode="constant")
        usual = (near.sum(axis=0) + 0.5) / len(column)
        others = usual[where] - 1 / len(column)
        for smoothing in SMOOTHINGS:
            ratios = ((near[who, where] - 1).clip(min=0) / others + smoothing) / (
                sizes[who] - 1 + smoothing
            )
            if (gain := float(np.log(ratios) @ counts[who, where]) / len(column)) > best[0]:
                best = gain, near, usual, smoothing
    gain, near, usual, smoothing = best
    ratios = (near / usual + smoothing) / (sizes[:, None] + smoothing)
    return Density(bins, np.ascontiguousarray(np.log(ratios.T)), gain)


def dependence(column: Array, people: IntArray, is_token: bool) -> float:
    """A quick look: chi-squared between people and a few bins, in standard deviations over none."""
    counts = Bins.of(column, 12, is_token).counts(column, people)
    counts = counts[:, counts.any(axis=0)]
    expected = counts.sum(axis=1, keepdims=True) * counts.sum(axis=0) / len(column)
    freedom = max((counts.shape[0] - 1) * (counts.shape[1] - 1), 1)
    return float((np.sum(np.square(counts - expected) / expected) - freedom) / np.sqrt(2 * freedom))
