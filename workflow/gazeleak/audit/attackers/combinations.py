"""Values that leak only together: a sample's length, and pairs of amounts or of tokens."""

from collections.abc import Callable
from itertools import combinations

import numpy as np

from gazeleak.arrays import Array, FloatArray, IntArray
from gazeleak.audit.attackers.densities import Bins, dependence
from gazeleak.audit.attackers.directions import telling_pairs
from gazeleak.audit.attackers.known import Seen, best_first

PAIRS = 4  # of each kind
WIDEST_FOR_PAIRS = 512
MOST_TOKEN_COLUMNS = 24
TOKEN_BASE = 2**24  # more than a column has tokens


def combiner(
    enrolled: Seen, people: IntArray, tokens: int
) -> Callable[[Seen], tuple[list[Array], list[Array]]]:
    """A function from samples to further columns: those of amounts, and those of tokens."""
    pairs = np.empty((0, 2), int)
    if enrolled.features.shape[1] <= WIDEST_FOR_PAIRS:
        pairs = telling_pairs(enrolled.features[:, None], people, 1, PAIRS)[0][:, 1:]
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
