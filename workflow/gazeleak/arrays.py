"""Names for the array types used throughout."""

from functools import reduce
from typing import Any

import numpy as np
from numpy.typing import NDArray

Array = NDArray[Any]
FloatArray = NDArray[np.floating[Any]]
IntArray = NDArray[np.integer[Any]]
BoolArray = NDArray[np.bool_]


def across(operation: np.ufunc, rows: Array) -> Array:
    """`operation.reduce` along each of the rows (n, d), which NumPy does slowly if d is small."""
    return np.asarray(reduce(operation, rows.T) if rows.shape[1] else operation.reduce(rows, 1))
