"""Verification from any attacker's scores: is this the person whom they claim to be?

A genuine trial is a window's score for its own person, and an impostor trial its score for anyone
else. Each genuine score is counted by the share of its fold's impostor scores that beat it. That
share is the false-accept rate at which it would just be accepted, whatever the scores' scale.
"""

from collections.abc import Iterator
from typing import Any

import numpy as np

from gazeleak.arrays import FloatArray, IntArray

FALSE_ACCEPTS = (0.01, 0.001, 0.0001)
RATES = np.append(np.geomspace(1e-5, 0.1, 81), np.linspace(0.1, 1, 91)[1:])  # holds those three
MOST_IMPOSTORS = 200_000  # of one fold; more are thinned evenly
FEWEST_ACCEPTED = 10  # impostor trials that a false-accept rate must stand for, to be reported


class Accepts:
    """One attacker at one window, summed over folds."""

    def __init__(self, n_people: int) -> None:
        self.counts, self.impostors = np.zeros((n_people, len(RATES)), np.float32), 0

    def add(self, scores: FloatArray, people: IntArray) -> None:
        rows = np.arange(0, len(scores), -(-scores.size // MOST_IMPOSTORS))
        others = np.sort(scores[rows][np.arange(scores.shape[1]) != people[rows, None]])
        own = scores[np.arange(len(people)), people]
        beaten = (np.searchsorted(others, own, "left") + np.searchsorted(others, own, "right")) / 2
        np.add.at(
            self.counts, (people, np.searchsorted(RATES, 1 - beaten / len(others) - 1e-12)), 1
        )
        self.impostors += len(others)

    def __add__(self, other: "Accepts") -> "Accepts":
        both = Accepts(len(self.counts))
        both.counts, both.impostors = self.counts + other.counts, self.impostors + other.impostors
        return both

    def figures(self) -> Iterator[dict[str, Any]]:
        """For each metric: its `chance`, and each person's `value` and `weight`."""
        totals = self.counts.sum(axis=1, dtype=np.float64)
        accepted = (
            self.counts.cumsum(axis=1, dtype=np.float64)[totals > 0] / totals[totals > 0, None]
        )
        weights = totals[totals > 0] / totals.sum()

        def figure(metric: str, values: FloatArray, chance: float) -> dict[str, Any]:
            people = {"value": values.round(6).tolist(), "weight": weights.round(8).tolist()}
            return {"metric": metric, "chance": chance, "mean": float(values @ weights), **people}

        # False rejects fall as false accepts rise. They cross between two of the counted rates.
        gaps = 1 - weights @ accepted - RATES
        after = int(np.argmax(gaps <= 1e-12))
        before = max(after - 1, 0)
        share = gaps[before] / (gaps[before] - gaps[after]) if after else 1.0
        yield figure("eer", 1 - (1 - share) * accepted[:, before] - share * accepted[:, after], 0.5)
        for rate in (r for r in FALSE_ACCEPTS if r * self.impostors >= FEWEST_ACCEPTED):
            yield figure(f"tar_{rate:g}", accepted[:, np.abs(RATES - rate).argmin()], rate)


def most_telling(figures: list[dict[str, Any]]) -> list[dict[str, Any]]:
    """For each window and metric, the figure that shows the most leakage."""
    ordered = sorted(
        figures, key=lambda each: each["mean"] * (-1 if each["metric"] == "eer" else 1)
    )
    best = {(each["window"], each["metric"]): each for each in ordered}
    return [
        best[key] for key in dict.fromkeys((each["window"], each["metric"]) for each in figures)
    ]
