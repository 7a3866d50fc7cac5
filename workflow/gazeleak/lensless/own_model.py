"""A user's own model, named `module:function`."""

from collections.abc import Iterable, Iterator
from itertools import islice

import numpy as np

from gazeleak.arrays import Array, FloatArray
from gazeleak.io.errors import bad_input
from gazeleak.io.own_code import own_function

BATCH = 64


def apply_model(name: str, images: Iterable[FloatArray], categorical: bool) -> Iterator[Array]:
    """A row of values for each image."""
    model = own_function(name)
    rest, widths = iter(images), set()
    while batch := list(islice(rest, BATCH)):
        values = model(np.stack(batch))
        if values.ndim == 0 or len(values) != len(batch) or values.dtype.kind not in "biuf":
            cause = f"it returned {values.dtype} of shape {values.shape} for {len(batch)} images"
            raise bad_input(name, cause, "Return an array of numbers with a row for each")
        widths.add(values[0].size)
        if len(widths) > 1 or 0 in widths or np.isinf(values).any():
            raise bad_input(name, "its rows are empty, infinite or unequal", "Correct the model")
        if values.dtype.kind in "iu" and not categorical:
            cause = "it returns whole numbers, as tokens would be"
            raise bad_input(name, cause, "Set categorical: true, or return floats")
        yield from values.reshape(len(batch), -1)
