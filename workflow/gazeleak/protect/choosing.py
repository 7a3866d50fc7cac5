"""Which setting to ship, and how much its interval must allow for having been chosen."""

from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass

from gazeleak.audit.statistics.highest import Highest, Rate, highest
from gazeleak.config.filters import Chain
from gazeleak.config.schema.audit import Statistics
from gazeleak.defences.choice import FEWEST, halves


@dataclass(frozen=True, eq=False)
class Setting:
    """A filter, what it costs, and the screening attacker's rates at the window and at 1."""

    family: str
    chain: Chain
    costs: Mapping[str, float]
    rates: Sequence[Rate]
    singles: Sequence[Rate]

    def screened(self, settings: Statistics, people: Collection[int] | None = None) -> Highest:
        return worst([r if people is None else r.among(people) for r in self.rates], settings)


@dataclass(frozen=True)
class Choice:
    """`chosen_from` is 1 if the setting may be judged as if nobody had chosen it."""

    setting: Setting
    chosen_from: int


def worst(rates: Sequence[Rate], settings: Statistics) -> Highest:
    """The highest attack, under the protocol that leaks most."""
    protocols = dict.fromkeys(rate.about["protocol"] for rate in rates)
    tops = (highest([r for r in rates if r.about["protocol"] == p], settings) for p in protocols)
    return max(tops, key=lambda top: top.best.value)


def choose(candidates: Sequence[Setting], budget: float | None, settings: Statistics) -> Choice:
    """Choose on each half of the people's results. The attacks were on the whole gallery.

    If both halves choose alike, each half judges the other's choice, and the two may be pooled.
    """
    people = set.intersection(*(set(rate.people.index) for rate in candidates[0].rates))
    sides = halves(people, settings.seed)
    if min(map(len, sides)) >= FEWEST:
        first, second = (_cheapest(candidates, side, budget, settings) for side in sides)
        if first is second:
            return Choice(first, 1)
    return Choice(_cheapest(candidates, None, budget, settings), len(candidates))


def most_hiding(candidates: Sequence[Setting], settings: Statistics) -> Setting:
    return _cheapest(candidates, None, None, settings)


def _cheapest(
    candidates: Sequence[Setting],
    people: Collection[int] | None,
    budget: float | None,
    settings: Statistics,
) -> Setting:
    """The least error among those whose interval is under the budget; else the lowest rate."""
    tops = {each: each.screened(settings, people) for each in candidates}
    if passing := [each for each in candidates if tops[each].high < (budget or 0)]:
        return min(passing, key=lambda each: (each.costs["mean_error"], each.costs["delay"]))
    return min(candidates, key=lambda each: (tops[each].best.value, each.costs["mean_error"]))
