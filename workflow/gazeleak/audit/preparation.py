"""How the panel turns values into features, so that a few stray values spoil nothing."""

from dataclasses import dataclass

import numpy as np

from gazeleak.arrays import Array, BoolArray, FloatArray
from gazeleak.audit.views import categories, standardise

FENCE = 8.0  # spreads from the centre, beyond which a value is a stray
ROWS_TO_MEASURE = 1024
FEWEST_DISTINCT = 8  # with fewer values, a column has no bulk for any to stray from
MARKED_SHARE = 0.01  # of a column's values; strays as common as this may identify by themselves
NORMAL_QUARTILES = 1.349  # apart, in standard deviations


@dataclass(frozen=True)
class Bulk:
    """Where most of each column's values lie. Its spread is infinite if it has too few to tell.

    A value counts once however often it occurs, so that a stand-in such as -1 cannot become the
    bulk, and the zeros of a sparse column do not make all else a stray.
    """

    centre: FloatArray
    spread: FloatArray

    @classmethod
    def of(cls, values: Array) -> "Bulk":
        ordered = np.sort(values[:: -(-len(values) // ROWS_TO_MEASURE)].T.astype(np.float64))
        ordered[:, 1:][ordered[:, 1:] == ordered[:, :-1]] = np.nan
        ordered.sort()
        last = np.sum(~np.isnan(ordered), axis=1, keepdims=True) - 1
        places = np.rint(last.clip(min=0) * [0.25, 0.5, 0.75]).astype(int)
        low, centre, high = np.nan_to_num(np.take_along_axis(ordered, places, axis=1)).T
        has_bulk = last[:, 0] >= FEWEST_DISTINCT - 1
        return cls(centre, np.where(has_bulk, (high - low) / NORMAL_QUARTILES, np.inf))

    def strays(self, values: Array) -> BoolArray:
        reach = FENCE * self.spread
        return np.asarray((values < self.centre - reach) | (values > self.centre + reach))


class Preparation:
    """Fitted on enrolment. Called on values (n, d), it gives standardised features.

    The first `tokens` columns become categories. A stray or missing amount becomes its column's
    centre, and a column with many strays gets another beside it, which marks them.
    """

    def __init__(self, values: Array, tokens: int) -> None:
        self.tokens, self.bulk = tokens, Bulk.of(values[:, tokens:])
        shares = self.bulk.strays(values[:, tokens:]).mean(axis=0)
        self._marked = np.flatnonzero(shares >= MARKED_SHARE)
        self._categories = categories(values, tokens)
        self._standardise = standardise(self._tamed(values))

    def __call__(self, values: Array) -> FloatArray:
        return self._standardise(self._tamed(values))

    def _tamed(self, values: Array) -> FloatArray:
        amounts = values[:, self.tokens :]
        strays = self.bulk.strays(amounts)
        centre = self.bulk.centre.astype(np.result_type(amounts, np.float32))
        tamed = np.where(strays | np.isnan(amounts), centre, amounts)
        marks = strays[:, self._marked].astype(np.float32)
        spelt_out = self._categories(values[:, : self.tokens]).astype(np.float32)
        return np.hstack([spelt_out, tamed, marks])
