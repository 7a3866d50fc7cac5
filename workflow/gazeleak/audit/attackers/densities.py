"""How each person's values of one column are distributed, by rank, so that no stray matters."""

from dataclasses import dataclass

import numpy as np
from scipy.ndimage import uniform_filter1d

from gazeleak.arrays import Array, FloatArray, IntArray

WIDTHS = (1, 5, 17, 61, 201)  # bins on each side of a triangular kernel, with its middle one
SMOOTHINGS = (0.5, 8.0, 64.0)  # imagined samples of each person, distributed as everyone's are
TELLING = 4.0  # nats that one bin must gain, to be used where the others are not
MOST_TOKENS = 16384
REPEATING = 0.7  # a column repeats if it has fewer distinct values than this share of its rows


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
    """Amounts that repeat are tried as tokens too, since a person may have values of their own."""
    count = int(np.clip(12 * (people.max() + 1), 256, 2048))
    kinds = [
        is_token,
        *[True] * (not is_token and count < len(np.unique(column)) < REPEATING * len(column)),
    ]
    densities = (_fit_bins(Bins.of(column, count, kind), column, people) for kind in kinds)
    return max(densities, key=lambda density: density.gain)


def _fit_bins(bins: Bins, column: Array, people: IntArray) -> Density:
    """The kernel's width and the smoothing are those with the highest gain."""
    counts = bins.counts(column, people)
    sizes, (who, where) = counts.sum(axis=1), np.nonzero(counts)
    best = -np.inf, counts, counts[0], 1.0, np.ones(len(bins), bool)
    for width in WIDTHS[:1] if bins.is_token else [w for w in WIDTHS if w == 1 or w < len(bins)]:
        near = counts.copy()
        if width > 1:  # two boxes make a triangle, in a time that does not grow with its width
            wide = np.pad(counts[:, 1:], ((0, 0), (width, width)))
            for _ in range(2):
                wide = uniform_filter1d(wide, width, axis=1, mode="constant")
            near[:, 1:] = width * wide[:, width:-width].clip(min=0)
        usual = (near.sum(axis=0) + 0.5) / len(column)
        others = usual[where] - 1 / len(column)
        for smoothing in SMOOTHINGS:
            ratios = ((near[who, where] - 1).clip(min=0) / others + smoothing) / (
                sizes[who] - 1 + smoothing
            )
            by_bin = np.bincount(where, np.log(ratios) * counts[who, where], len(bins))
            # A leak in a few rare values would be lost in the noise of all the other bins.
            tries = [(by_bin.sum(), np.ones(len(bins), bool))]
            tries += [((by_bin - TELLING).clip(min=0).sum(), by_bin > TELLING)] * (width == 1)
            for total, used in tries:
                if total / len(column) > best[0]:
                    best = total / len(column), near, usual, smoothing, used
    gain, near, usual, smoothing, used = best
    ratios = (near / usual + smoothing) / (sizes[:, None] + smoothing)
    return Density(bins, np.ascontiguousarray(np.log(ratios.T) * used[:, None]), gain)


def dependence(codes: IntArray, people: IntArray) -> float:
    """A quick look: chi-squared between people and codes, in standard deviations over none."""
    size = int(codes.max()) + 1
    counts = np.bincount(people * size + codes, None, (people.max() + 1) * size).reshape(-1, size)
    counts = counts[:, counts.any(axis=0)]
    expected = counts.sum(axis=1, keepdims=True) * counts.sum(axis=0) / len(codes)
    freedom = max((counts.shape[0] - 1) * (counts.shape[1] - 1), 1)
    return float((np.sum(np.square(counts - expected) / expected) - freedom) / np.sqrt(2 * freedom))
