"""People in an order that their own results give, so that renumbering them changes no draw."""

from collections.abc import Sequence

import numpy as np

from gazeleak.arrays import Array, FloatArray, IntArray

DIGITS, OFF_GRID = 6, np.pi * 1e-8  # the second keeps simple fractions from the edge of a rounding
MOST_SINGLED_OUT = 30


def ranks_by(figures: Sequence[Array]) -> IntArray:
    """Each person's rank by the figures in turn. People who are equal in all share a rank."""
    rounded = np.round(np.asarray(figures, dtype=np.float64) + OFF_GRID, DIGITS)
    order, ranks = np.lexsort(rounded[::-1]), np.empty(rounded.shape[1], np.int64)
    ranks[order] = np.append(0, np.diff(rounded[:, order]).any(axis=0).cumsum())
    return ranks


def ranks_by_confusions(confusions: Sequence[FloatArray]) -> IntArray:
    """People are told apart by their own rates, and then by whom they are confused with.

    Those who still tie can nearly always be swapped, so any one of them is put first.
    """
    count = len(confusions[0])
    links = count * np.asarray(confusions, dtype=np.float64).mean(axis=0)
    ranks = ranks_by([count * f for c in confusions for f in (np.diag(c), c.sum(0), c.sum(1))])
    if ranks.max() < count - 1:  # the diagonal of this inverse tells long cycles from short ones
        walks = np.linalg.inv(np.eye(count) - links / (1.3 * links.sum(axis=1).max() + 1e-9))
        ranks = ranks_by([ranks, np.diag(walks)])
    for _ in range(MOST_SINGLED_OUT):
        while (finer := _refined(ranks, links)).max() > ranks.max():
            ranks = finer
        if not (is_tied := np.bincount(ranks) > 1).any():
            break
        ranks = ranks_by([ranks, np.arange(count) != np.argmax(ranks == is_tied.argmax())])
    return ranks


def _refined(ranks: IntArray, links: FloatArray) -> IntArray:
    """The squares tell one whole link from two halves."""
    marks, squares = np.sin(ranks + 1), np.square(links)
    return ranks_by([ranks, links @ marks, marks @ links, squares @ marks, marks @ squares])
