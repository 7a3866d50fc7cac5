"""How each person's values of one column are distributed, by rank, so that no stray matters."""

from dataclasses import dataclass
from functools import cached_property
from itertools import pairwise
from typing import Any

import numpy as np

from gazeleak.arrays import Array, BoolArray, FloatArray, IntArray

WIDTHS = (1, 5, 17, 61, 201)  # bins on each side of a triangular kernel, with its middle one
SMOOTHINGS = (0.5, 8.0, 64.0)  # imagined samples of each person, distributed as everyone's are
TELLING = 4.0  # nats that one bin must gain, to be used where the others are not
MOST_TOKENS = 16384
WIDE = 256  # people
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


class Nearby:
    """Counts (bins, people), added up under a triangular kernel. Bin 0 has no neighbours.

    A triangle is three terms of a twice-cumulated sum, so only the cells that are asked for cost.
    """

    def __init__(self, counts: IntArray, widest: int) -> None:
        self.counts, self.margin = counts, widest
        if widest > 1:  # the sums may wrap around, which leaves their differences right
            self.sums = np.zeros((len(counts) + 2 * widest, counts.shape[1]), np.int32)
            self.sums[widest + 2 : widest + len(counts) + 1] = counts[1:]
            for _ in range(2):
                _cumulate(self.sums)

    def at(self, width: int, cells: IntArray | slice = slice(None)) -> FloatArray:
        """`cells` number the counts row by row."""
        own, row = self.counts.ravel(), self.counts.shape[1]
        if width == 1:
            return own[cells].astype(np.float32)
        before, middle, after = (
            self.sums[self.margin + shift :][: len(self.counts)].ravel()[cells]
            for shift in (-width, 0, width)
        )
        near = (before - 2 * middle + after).astype(np.float32) / np.float32(width)
        missing: Any = slice(row) if isinstance(cells, slice) else cells < row
        near[missing] = own[cells][missing]
        return np.asarray(near)


def _cumulate(counts: IntArray) -> None:
    """NumPy's own goes down one column at a time, which misses the cache in a wide array."""
    if counts.shape[1] < WIDE:
        np.cumsum(counts, axis=0, out=counts)
        return
    for above, row in pairwise(counts):
        row += above


@dataclass(frozen=True)
class Density:
    """`evidence` (bins, people) is how much likelier each person makes a bin than everyone does.

    `gain` is its mean on the enrolled samples, with each left out in turn. Both are in nats.
    """

    gain: float
    bins: Bins
    cells: IntArray  # of the enrolled samples: the bin times the number of people, plus the person
    sizes: FloatArray  # each person's number of samples
    width: int
    usual: FloatArray  # everyone's share of samples near each bin
    smoothing: float
    used: BoolArray  # by bin

    @cached_property
    def evidence(self) -> FloatArray:
        counts = _counts(self.cells, len(self.bins), len(self.sizes))
        near = Nearby(counts, self.width).at(self.width).reshape(counts.shape)
        ratios = (near / self.usual[:, None] + self.smoothing) / (self.sizes + self.smoothing)
        return np.asarray(np.log(ratios) * self.used[:, None])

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
    sizes = np.bincount(people).astype(np.float32)
    cells = bins(column) * len(sizes) + people
    counts = _counts(cells, len(bins), len(sizes))
    filled = np.flatnonzero(counts > 0)
    repeats = counts.ravel()[filled]
    where, who = np.divmod(filled, len(sizes))
    widths = WIDTHS[:1] if bins.is_token else [w for w in WIDTHS if w == 1 or w < len(bins)]
    totals = counts.sum(axis=1, keepdims=True)
    each, everyone = Nearby(counts, widths[-1]), Nearby(totals, widths[-1])
    tried, rest, every = [], sizes[who] - 1, np.ones(len(bins), bool)
    for width in widths:
        usual = (everyone.at(width) + 0.5) / len(column)
        likelier = (each.at(width, filled) - 1).clip(min=0) / (usual[where] - 1 / len(column))
        for smoothing in SMOOTHINGS:
            gains = np.log((likelier + smoothing) / (rest + smoothing)) * repeats
            tries = [(gains.sum(), every)]
            if width == 1:  # a leak in a few rare values would be lost in the noise of the others
                by_bin = np.bincount(where, gains, len(bins))
                tries.append(((by_bin - TELLING).clip(min=0).sum(), by_bin > TELLING))
            tried += [
                Density(total / len(column), bins, cells, sizes, width, usual, smoothing, used)
                for total, used in tries
            ]
    return max(tried, key=lambda density: density.gain)


def _counts(cells: IntArray, n_bins: int, n_people: int) -> IntArray:
    return np.bincount(cells, minlength=n_bins * n_people).reshape(n_bins, n_people)


def dependence(codes: IntArray, people: IntArray) -> float:
    """A quick look: chi-squared between people and codes, in standard deviations over none."""
    size = int(codes.max()) + 1
    counts = np.bincount(people * size + codes, None, (people.max() + 1) * size).reshape(-1, size)
    counts = counts[:, counts.any(axis=0)]
    expected = counts.sum(axis=1, keepdims=True) * counts.sum(axis=0) / len(codes)
    freedom = max((counts.shape[0] - 1) * (counts.shape[1] - 1), 1)
    return float((np.sum(np.square(counts - expected) / expected) - freedom) / np.sqrt(2 * freedom))
