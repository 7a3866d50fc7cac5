"""How each person's values of one column are distributed, by rank, so that no stray matters."""

from dataclasses import dataclass

import numpy as np

from gazeleak.arrays import Array, BoolArray, FloatArray, IntArray

WIDTHS = (1, 5, 17, 61, 201)  # bins on each side of a triangular kernel, with its middle one
SMOOTHINGS = (0.5, 8.0, 64.0)  # imagined samples of each person, distributed as everyone's are
TELLING = 4.0  # nats that one bin must gain, to be used where the others are not
MOST_TOKENS = 16384
SCORES_AT_ONCE = 50_000  # so that they stay within the processor's cache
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


@dataclass(frozen=True)
class Counts:
    """The cells of a table (people, bins) that hold samples, and how many each `repeats`."""

    who: IntArray
    where: IntArray
    repeats: IntArray
    n_bins: int

    @classmethod
    def of(cls, people: IntArray, codes: IntArray, n_bins: int) -> "Counts":
        cells, repeats = np.unique(people * n_bins + codes, return_counts=True)
        return cls(*np.divmod(cells, n_bins), repeats, n_bins)


class Nearby:
    """Counts, added up over the bins under a triangular kernel. Bin 0 has no neighbours.

    A triangle is three terms of a twice-cumulated sum, so only the cells that are asked for cost.
    One sum runs through everyone's bins, with gaps that no triangle spans.
    """

    def __init__(self, counts: Counts, widest: int) -> None:
        bins = np.arange(counts.n_bins)
        self.places = bins + widest * (1 + (bins > 0))
        self.sums = np.zeros((counts.who[-1] + 1, counts.n_bins + 3 * widest), np.int32)
        self.filled = counts.who * self.sums.shape[1] + self.places[counts.where]
        flat = self.sums.ravel()
        flat[self.filled + 1] = counts.repeats
        for _ in range(2):  # the sums may wrap around, which leaves their differences right
            np.cumsum(flat, dtype=np.int32, out=flat)

    def at_filled(self, width: int) -> FloatArray:
        return _triangle(self.sums.ravel(), self.filled, width)

    def everywhere(self, width: int) -> FloatArray:
        """(bins, people)"""
        return _triangle(np.ascontiguousarray(self.sums.T), self.places, width)


def _triangle(sums: IntArray, places: IntArray, width: int) -> FloatArray:
    before, middle, after = (sums.take(places + shift, axis=0) for shift in (-width, 0, width))
    before -= middle
    before += after
    before -= middle
    return np.asarray(np.divide(before, width, dtype=np.float32))


@dataclass(frozen=True)
class Density:
    """How much likelier each person makes a value than everyone does.

    `gain` is its mean on the enrolled samples, with each left out in turn. Both are in nats.
    """

    gain: float
    bins: Bins
    counts: Counts  # of the enrolled samples
    sizes: FloatArray  # each person's number of samples
    width: int
    usual: FloatArray  # everyone's share of samples near each bin
    smoothing: float
    used: BoolArray  # by bin

    def add_to(self, total: FloatArray, column: Array) -> None:
        """`total` is (n, people). A large gallery could not keep the evidence of every column."""
        evidence = Nearby(self.counts, self.width).everywhere(self.width)
        evidence /= self.usual[:, None]
        evidence += self.smoothing
        evidence /= self.sizes + self.smoothing
        np.log(evidence, out=evidence)[~self.used] = 0
        codes = self.bins(column)
        step = max(1, SCORES_AT_ONCE // len(self.sizes))
        for start in range(0, len(codes), step):
            total[start : start + step] += evidence.take(codes[start : start + step], axis=0)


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
    codes = bins(column)
    counts, totals = (Counts.of(who, codes, len(bins)) for who in (people, np.zeros_like(people)))
    who, where, repeats = counts.who, counts.where, counts.repeats
    widths = WIDTHS[:1] if bins.is_token else [w for w in WIDTHS if w == 1 or w < len(bins)]
    each, everyone = Nearby(counts, widths[-1]), Nearby(totals, widths[-1])
    tried, rest, every = [], sizes[who] - 1, np.ones(len(bins), bool)
    for width in widths:
        usual = (everyone.everywhere(width)[:, 0] + 0.5) / len(column)
        likelier = (each.at_filled(width) - 1).clip(min=0) / (usual[where] - 1 / len(column))
        for smoothing in SMOOTHINGS:
            gains = np.log((likelier + smoothing) / (rest + smoothing)) * repeats
            tries = [(gains.sum(), every)]
            if width == 1:  # a leak in a few rare values would be lost in the noise of the others
                by_bin = np.bincount(where, gains, len(bins))
                tries.append(((by_bin - TELLING).clip(min=0).sum(), by_bin > TELLING))
            tried += [
                Density(total / len(column), bins, counts, sizes, width, usual, smoothing, used)
                for total, used in tries
            ]
    return max(tried, key=lambda density: density.gain)


def dependence(codes: IntArray, people: IntArray) -> float:
    """A quick look: chi-squared between people and codes, in standard deviations over none."""
    size = int(codes.max()) + 1
    counts = np.bincount(people * size + codes, None, (people.max() + 1) * size).reshape(-1, size)
    counts = counts[:, counts.any(axis=0)]
    expected = counts.sum(axis=1, keepdims=True) * counts.sum(axis=0) / len(codes)
    freedom = max((counts.shape[0] - 1) * (counts.shape[1] - 1), 1)
    return float((np.sum(np.square(counts - expected) / expected) - freedom) / np.sqrt(2 * freedom))
