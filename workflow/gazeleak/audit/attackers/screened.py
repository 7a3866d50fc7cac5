"""The screening attacker: it finds the few columns that leak, and is distracted by no others."""

from collections.abc import Callable
from itertools import combinations

import numpy as np

from gazeleak.arrays import Array, FloatArray, IntArray
from gazeleak.audit.attackers.densities import Bins, dependence, fit_density
from gazeleak.audit.attackers.directions import telling_pairs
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

CANDIDATES = 24  # columns that each of three quick tests puts forward for a density
QUICK_BINS = 12
# How to use how many of the best columns: their densities as if independent, or their means.
OPTIONS = [
    *(("densities", count) for count in (64, 1, 4, 16)),
    *(("means", count) for count in (2, 4, 8, 16, 32, 64, 256)),
]
PAIRS = 4  # of each kind
WIDEST_FOR_PAIRS = 512
MOST_TOKEN_COLUMNS = 24
TOKEN_BASE = 2**24  # more than a column has tokens


def fit_screened(known: Known, name: str) -> Fitted:
    width = known.enrolled.seen.features.shape[1]
    return fit_best(
        known, _prepare, [(how, n) for how, n in OPTIONS if how != "means" or n < width]
    )


def _prepare(known: Known) -> Callable[[tuple[str, int]], Scorer]:
    enrolled, people, tokens = known.enrolled.seen, known.enrolled.people, known.preparation.tokens
    by_mean = best_first(between_share(enrolled.features, people), enrolled.features.shape[1])
    columns, combine = (
        _candidates(enrolled.values, people, tokens),
        combiner(enrolled, people, tokens),
    )

    def read(seen: Seen) -> list[tuple[Array, bool]]:
        """Each column, and whether it holds tokens."""
        amounts, joints = combine(seen)
        own = [(seen.values[:, column], bool(column < tokens)) for column in columns]
        return [*own, *((each, False) for each in amounts), *((each, True) for each in joints)]

    densities = [fit_density(column, people, is_token) for column, is_token in read(enrolled)]
    gains, n_people = np.array([density.gain for density in densities]), known.n_people
    by_gain = best_first(gains, max(1, int(np.sum(gains > 0))))

    def fit(option: tuple[str, int]) -> Scorer:
        how, count = option
        if how == "means":
            matcher = match(enrolled.features[:, by_mean[:count]], people, 0.01)
            return lambda seen: matcher(seen.features[:, by_mean[:count]])
        used = {int(number): densities[number] for number in by_gain[:count]}

        def score(seen: Seen) -> FloatArray:
            values, total = read(seen), np.zeros((len(seen), n_people), np.float32)
            for number, density in used.items():
                density.add_to(total, values[number][0])
            return total

        return score

    return fit


def _candidates(values: Array, people: IntArray, tokens: int) -> IntArray:
    """The columns whose distribution, mean rank or spread of ranks differs most by person."""
    if values.shape[1] <= 2 * CANDIDATES:
        return np.arange(values.shape[1])
    columns = np.ascontiguousarray(values.T)
    ranks = np.stack([_ranks(column) for column in columns], axis=1)
    bins = np.ascontiguousarray(((ranks + 1) * (QUICK_BINS / 2)).astype(np.int16).T)
    spelt = (Bins.of(column, 0, is_token=True)(column) for column in columns[:tokens])
    shapes = np.array([dependence(codes, people) for codes in [*spelt, *bins[tokens:]]])
    tests = shapes, between_share(ranks, people), between_share(np.square(ranks), people)
    return np.unique([best_first(merits, CANDIDATES) for merits in tests])


def _ranks(column: Array) -> FloatArray:
    """From -1 to 1. Equal values share a rank, or the order of the rows would seem to leak."""
    _, which, counts = np.unique(column, return_inverse=True, return_counts=True)
    return np.asarray((2 * counts.cumsum() - counts) / len(column) - 1, dtype=np.float32)[which]


def combiner(
    enrolled: Seen, people: IntArray, tokens: int
) -> Callable[[Seen], tuple[list[Array], list[Array]]]:
    """A function from samples to further columns: those of amounts, and those of tokens.

    They hold what leaks only together: a sample's length, and pairs of amounts or of tokens.
    """
    pairs = np.empty((0, 2), int)
    if enrolled.features.shape[1] <= WIDEST_FOR_PAIRS:
        pairs = telling_pairs(enrolled.features[:, None], people, 1, PAIRS)[:, 1:]
    joints = list(combinations(range(min(tokens, MOST_TOKEN_COLUMNS)), 2))
    spelt = (Bins.of(own := _joint(enrolled.values, *joint), 0, True)(own) for joint in joints)
    merits = np.array([dependence(codes, people) for codes in spelt])
    joints = [joints[number] for number in best_first(merits, PAIRS)]

    def combine(seen: Seen) -> tuple[list[Array], list[Array]]:
        first, second = (seen.features[:, side].T for side in pairs.T)
        amounts = [*(first * second), *(np.arctan2(first, second) % np.pi)]
        if seen.values.shape[1] > tokens + 1:
            amounts += [_length(seen.values[:, tokens:]), _length(seen.features)]
        return amounts, [_joint(seen.values, *joint) for joint in joints]

    return combine


def _joint(values: Array, first: int, second: int) -> IntArray:
    return np.asarray(
        values[:, first].astype(np.int64) * TOKEN_BASE + values[:, second].astype(np.int64)
    )


def _length(values: Array) -> FloatArray:
    known = np.nan_to_num(values)
    largest = np.abs(known).max(axis=1, keepdims=True).astype(np.float64) + np.finfo(float).tiny
    return np.asarray(
        np.log(largest[:, 0]) + np.log(np.linalg.norm(known / largest, axis=1) + 1e-9)
    )
