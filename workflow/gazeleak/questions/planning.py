"""How many people to record, worked out before there are any data."""

import math
from dataclasses import dataclass

import numpy as np

from gazeleak import draws
from gazeleak.audit.statistics.intervals import TAIL
from gazeleak.config.attackers import PANEL
from gazeleak.io.errors import bad_input

POWER = 0.8  # how often a study of that size should reach a verdict
MOST_PEOPLE, STUDIES = 5000, 1000


@dataclass(frozen=True)
class StudyPlan:
    """The people that it takes to reach `outcome` four times in five; None if over 5,000.

    `people_at_worst` is the number if each person is named either always or never.
    """

    outcome: str
    people: int | None
    people_at_worst: int | None


def plan_study(budget: float, expected: float, windows: int, correlation: float) -> StudyPlan:
    """`correlation` is that between two windows of one person, in whether they are named."""
    for option, rate in {
        "--budget": budget,
        "--expected": expected,
        "--correlation": correlation,
    }.items():
        if not 0 <= rate <= 1 or (option == "--budget" and rate in (0, 1)):
            raise bad_input(option, f"{rate:g} is not a rate between 0 and 1", "Write 10% as 0.1")
    if windows < 1:
        raise bad_input("--windows", "each person needs at least one", "Correct it")
    outcome = "under" if expected < budget else "over"
    return StudyPlan(
        outcome, _fewest(budget, expected, windows, correlation), _fewest(budget, expected, 1, 1)
    )


def power(people: int, budget: float, expected: float, windows: int, correlation: float) -> float:
    """The share of simulated studies whose interval leaves the budget on the expected side.

    The verdict's interval is a quantile of a weighted mean, for which a beta distribution with the
    same mean and variance stands in. With one window each, the two are the same.
    """
    from scipy.special import betaincinv  # slow to import

    rng = draws.generator("plan")
    rate = min(max(expected, 1 / people), 1 - 1e-9)  # no best attack does worse than a guess
    size = 1 / min(max(correlation, 1e-6), 1 - 1e-3) - 1
    seen = (
        rng.binomial(windows, rng.beta(rate * size, (1 - rate) * size, (STUDIES, people))) / windows
    )
    is_under = expected < budget
    seen = np.column_stack([seen, np.full(STUDIES, float(is_under))])
    mean, variance = seen.mean(axis=1).clip(1e-9, 1 - 1e-9), seen.var(axis=1) / (people + 2) + 1e-18
    total = (mean * (1 - mean) / variance - 1).clip(1e-3, 1e12)
    end = betaincinv(mean * total, (1 - mean) * total, 1 - TAIL if is_under else TAIL / len(PANEL))
    return float(np.mean(end < budget if is_under else end > budget))


def _fewest(budget: float, expected: float, windows: int, correlation: float) -> int | None:
    too_few = math.floor(1 / budget + 1e-9)  # or chance reaches the budget
    enough = too_few + 1
    while power(min(enough, MOST_PEOPLE), budget, expected, windows, correlation) < POWER:
        if enough >= MOST_PEOPLE:
            return None
        too_few, enough = enough, min(2 * enough, MOST_PEOPLE)
    while enough - too_few > max(1, enough // 100):
        middle = (too_few + enough) // 2
        is_enough = power(middle, budget, expected, windows, correlation) >= POWER
        too_few, enough = (too_few, middle) if is_enough else (middle, enough)
    return enough if enough <= MOST_PEOPLE else None
