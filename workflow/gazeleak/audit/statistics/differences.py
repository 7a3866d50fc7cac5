"""The difference between two releases' highest rates, paired by person."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
from scipy.special import ndtri, stdtrit

from gazeleak import draws
from gazeleak.arrays import FloatArray
from gazeleak.audit.statistics.highest import Rate, best_of
from gazeleak.audit.statistics.intervals import TAIL
from gazeleak.config.schema.audit import Statistics

UNSEEN = 0.5  # the weight of an imagined person, who differs as much as anyone did
# A side that is the best of many attacks may be lucky. The log of their number, times LUCK, adds
# to the imagined weight, and that side's tail is thinned. Both constants were set by simulation.
LUCK, THINNING = 0.3, 0.75


@dataclass(frozen=True)
class Difference:
    """The new release's highest rate minus the old one's, with its 95% interval."""

    value: float
    low: float
    high: float

    def outcome(self, margin: float) -> str:
        return "no worse" if self.high < margin else "worse" if self.low > margin else "undecided"


def difference(
    old: Sequence[Rate], new: Sequence[Rate], settings: Statistics, tests: int = 1
) -> Difference:
    """People are reweighted at random, and each side's best attack is chosen again every time.

    A side with many equal attackers has a lucky best one, and reweighting makes it luckier still.
    So the draws count both as they are and mirrored, which takes that luck out. `tests` is how many
    differences are looked at, any of which could be the one that is called worse.
    """
    first, second = best_of(old), best_of(new)
    value, count = second.value - first.value, len(first.people)
    rng = draws.generator(settings.seed, "difference")
    weights = rng.standard_exponential((settings.draws, count))
    deviations = _highest(new, weights) - _highest(old, weights) - value

    # Such weights spread too little for a few people, as a normal distribution does beside a t.
    centre = deviations.mean()
    stretch = stdtrit(count - 1, TAIL) / ndtri(TAIL) * np.sqrt((count + 1) / (count - 1))
    deviations = centre + stretch * (deviations - centre)

    # Where nobody happened to differ, one window of one person still might have.
    gaps = (second.people["value"] - first.people["value"]).to_numpy()
    windows = min(rate.about["n_evaluated"] for rate in (first, second)) / count
    reach = min(1.0, max(float(np.abs(gaps - value).max()), 1 / windows))

    def stray(rates: Sequence[Rate], tail: float) -> float:
        """How far luck may have carried the difference towards the side that has these attacks."""
        weight = UNSEEN + LUCK * np.log(len(rates))
        unseen = reach * rng.standard_gamma(weight, settings.draws) / (count + UNSEEN)
        level = 1 - tail * (UNSEEN / weight) ** THINNING
        return max(float(np.quantile(sign * deviations + unseen, level)) for sign in (1, -1))

    low, high = value - stray(new, TAIL / tests), value + stray(old, TAIL)
    return Difference(value, max(low, -1.0), min(high, 1.0))


def _highest(rates: Sequence[Rate], weights: FloatArray) -> FloatArray:
    values, shares = (np.column_stack([r.people[c] for r in rates]) for c in ("value", "weight"))
    return np.asarray((weights @ (values * shares) / (weights @ shares)).max(axis=1))
