"""A user's own defence, named `module:function`."""

import numpy as np

from gazeleak.arrays import Array
from gazeleak.defences.traces import Filter
from gazeleak.io.errors import bad_input
from gazeleak.io.own_code import own_function


def own_filter(name: str, may_narrow: bool = False, may_drop: bool = False) -> Filter:
    """The user's function gets a copy. It may change the width, or return NaN, only if allowed."""
    function = own_function(name)
    shapes: dict[float, tuple[int, ...]] = {}

    def apply(values: Array, strength: float, rng: np.random.Generator) -> Array:
        result = function(values.copy(), strength, rng)
        is_free = may_narrow and result.ndim == 2 and result.size > 0
        row = shapes.setdefault(strength, result.shape[1:] if is_free else values.shape[1:])
        kinds = "iu" if values.dtype.kind in "iu" else "iuf"  # tokens stay tokens
        if result.shape != (len(values), *row) or result.dtype.kind not in kinds:
            cause = f"it returned {result.dtype} of shape {result.shape}"
            raise bad_input(name, cause, f"Return {values.dtype} of shape {(len(values), *row)}")
        if np.isinf(result).any() or (np.isnan(result).any() and not may_drop):
            raise bad_input(name, "it returned values that are not finite", "Correct the function")
        return result.astype(values.dtype)

    return apply
