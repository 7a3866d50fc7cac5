"""Sums of rows by group, a few groups at a time: a large gallery's scores bear no copy."""

from collections.abc import Iterator
from typing import Any

import numpy as np
from scipy import sparse

from gazeleak.arrays import IntArray

VALUES_AT_ONCE = 1_000_000


def membership(groups: IntArray, count: int = 0) -> Any:
    """A sparse matrix (groups, n) whose product with n rows sums them by group."""
    shape = max(count, int(groups.max()) + 1), len(groups)
    ones = np.ones(len(groups), np.float32)
    return sparse.csr_array((ones, (groups, np.arange(len(groups)))), shape)


def group_batches(groups: IntArray, width: int) -> Iterator[tuple[IntArray, IntArray, IntArray]]:
    """Some whole groups' numbers, their rows, and where among these rows each group starts.

    So `np.add.reduceat(values[rows], starts)` gives their sums. `width` is that of a row.
    """
    order = np.argsort(groups, kind="stable")
    numbers, starts = np.unique(groups[order], return_index=True)
    _, firsts = np.unique(starts * width // VALUES_AT_ONCE, return_index=True)
    bounds = np.append(starts, len(order))
    for first, end in zip(firsts, [*firsts[1:], len(numbers)], strict=False):
        yield (
            numbers[first:end],
            order[bounds[first] : bounds[end]],
            starts[first:end] - starts[first],
        )
