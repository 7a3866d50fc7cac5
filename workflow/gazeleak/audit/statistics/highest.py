"""The attacker `highest`: the headline of all the attacks under one protocol, at one window."""

from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd

from gazeleak.audit.counting import Counted
from gazeleak.audit.statistics.intervals import TAIL, over_people
from gazeleak.config.attackers import STRONGEST
from gazeleak.config.schema.audit import Statistics


@dataclass(frozen=True)
class Rate:
    """One attack's top-1: what its row says, and each person's `value` and `weight` by code."""

    about: Mapping[str, Any]
    people: pd.DataFrame

    @classmethod
    def of(cls, counted: Counted, metric: str = "top1") -> "Rate":
        tally = counted.tallies[metric]
        people = {"value": tally.rates.mean(axis=0), "weight": tally.weights}
        about = {**counted.about, "chance": tally.chance}
        return cls(about, pd.DataFrame(people, index=about["classes"]))

    @property
    def value(self) -> float:
        return float(np.average(self.people["value"], weights=self.people["weight"]))

    @property
    def name(self) -> str:
        """The attacker, with what it read if that was not the surface itself."""
        reads = self.about.get("reads", self.about["surface"])
        attacker: str = self.about["attacker"]
        return attacker if reads == self.about["surface"] else f"{attacker} on {reads}"

    def among(self, people: Collection[int]) -> "Rate":
        return Rate(self.about, self.people[self.people.index.isin(people)])

    def interval(
        self, settings: Statistics, tried: int = 1, chosen_from: int = 1
    ) -> tuple[float, float]:
        """The interval. Its low end allows for this being the luckiest of `tried` attacks.

        Its high end allows for the defence being the luckiest of `chosen_from` settings.
        """
        values, weights = (self.people[column].to_numpy() for column in ("value", "weight"))
        return over_people(
            values, weights, settings, low_tail=TAIL / tried, high_tail=TAIL / chosen_from
        )


@dataclass(frozen=True)
class Highest:
    """The largest low end, corrected for the attacks tried, and the largest high end."""

    best: Rate
    low: float
    high: float
    tried: int
    chosen_from: int = 1


def best_of(rates: Sequence[Rate]) -> Rate:
    """Of equal rates, the first."""
    return max(rates, key=lambda rate: round(rate.value, 7))


def highest(rates: Sequence[Rate], settings: Statistics, chosen_from: int = 1) -> Highest:
    """`strongest` repeats another attack, and so is no further try."""
    tried = sum(rate.about["attacker"] != STRONGEST for rate in rates)
    lows, highs = zip(*(rate.interval(settings, tried, chosen_from) for rate in rates), strict=True)
    return Highest(best_of(rates), max(lows), max(highs), tried, chosen_from)
