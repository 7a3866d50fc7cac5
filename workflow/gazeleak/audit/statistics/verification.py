"""Verification: is this the person whom they claim to be? From stored scores alone.

A threshold is set on some gallery people and tried on the others. Each group's samples are
matched against that group's templates only.
"""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
from scipy import stats

from gazeleak import draws
from gazeleak.arrays import FloatArray, IntArray
from gazeleak.audit.scores import Scores
from gazeleak.audit.statistics.intervals import over_people
from gazeleak.audit.statistics.leakage import CAVEATS, KEY
from gazeleak.config.schema.audit import Statistics
from gazeleak.config.schema.controls import Verification

ATTACKER = "template"
CURVE_POINTS = 101
COLUMNS = [
    *[*KEY, "group", "value", "low", "high", "chance", "threshold", "n_people", "n_evaluated"],
    *CAVEATS,
]
CURVE_COLUMNS = ["surface", "protocol", "group", "false_accept", "false_reject", *CAVEATS]


@dataclass(frozen=True)
class Trials:
    """Each sample against its own template, and against the others. A high score is accepted."""

    people: IntArray  # (n,), counted from 0
    genuine: FloatArray  # (n,)
    impostor: FloatArray  # (n, people - 1)

    def errors(self, thresholds: FloatArray) -> tuple[FloatArray, FloatArray]:
        """The rates of false accepts and false rejects."""
        rejected = np.searchsorted(np.sort(self.impostor, axis=None), thresholds)
        missed = np.searchsorted(np.sort(self.genuine), thresholds)
        return 1 - rejected / self.impostor.size, missed / len(self.genuine)

    def by_person(self, threshold: float) -> FloatArray:
        """Each person's false accepts and false rejects at one threshold: (2, people)."""
        wrong = (self.impostor >= threshold).mean(axis=1), self.genuine < threshold
        return np.stack([np.bincount(self.people, kind) for kind in wrong]) / self.counts

    @property
    def counts(self) -> IntArray:
        return np.bincount(self.people)


def split_people(keys: Mapping[int, int | str], settings: Verification) -> dict[str, list[int]]:
    """Both groups, drawn from each code's key. There are none if either would be under two."""
    order = sorted(keys, key=lambda code: draws.digest(settings.seed, "verification", keys[code]))
    count = round(settings.calibration_share * len(order))
    groups = {"calibration": sorted(order[:count]), "evaluation": sorted(order[count:])}
    return groups if min(map(len, groups.values())) >= 2 else {}


def trials_of(evaluation: Scores, group: Sequence[int]) -> Trials:
    inside = evaluation.rows["person"].isin(group).to_numpy()
    people = np.searchsorted(group, evaluation.rows["person"][inside])
    values = evaluation.values[inside][:, np.searchsorted(evaluation.metadata["classes"], group)]
    own = people[:, None] == np.arange(len(group))
    scores = values.astype(np.float64)
    return Trials(people, scores[own], scores[~own].reshape(len(people), -1))


def equal_error(trials: Trials) -> tuple[float, FloatArray]:
    """The threshold at which the two errors cross, and each person's mean of them there.

    The rates move in steps, so they are interpolated between the scores on either side.
    """
    scores = np.unique(np.append(trials.impostor, trials.genuine))
    thresholds = np.append(scores, scores[-1] + 1)
    gap = np.subtract(*trials.errors(thresholds))
    after = int(np.argmax(gap <= 0))
    share = gap[after - 1] / (gap[after - 1] - gap[after])
    below, above = (trials.by_person(thresholds[i]).mean(axis=0) for i in (after - 1, after))
    return float(thresholds[after - 1 : after + 1].mean()), (1 - share) * below + share * above


def verify(
    scores: Scores, settings: Verification, statistics: Statistics
) -> Iterator[tuple[list[dict[str, Any]], list[dict[str, Any]]]]:
    """For each group: its rows of error rates, and the points of its DET curve."""
    groups = {} if scores.reason else split_people(_keys(scores, statistics), settings)
    trials = {name: trials_of(scores.evaluation(ATTACKER), codes) for name, codes in groups.items()}
    for name, group in trials.items():
        calibrated, _ = equal_error(trials["calibration"])
        own, equal = equal_error(group)
        accepts, rejects = group.by_person(calibrated)
        about = {**scores.metadata, "attacker": ATTACKER, "group": name}
        rows = [
            {**_rate(group, equal, statistics), "metric": "eer", "threshold": own, "chance": 0.5},
            {**_rate(group, accepts, statistics), "metric": "false_accept"},
            {**_rate(group, rejects, statistics), "metric": "false_reject"},
        ]
        yield (
            [{**about, "threshold": calibrated, **row} for row in rows],
            [about | point for point in _curve(group)],
        )


def _keys(scores: Scores, statistics: Statistics) -> dict[int, int | str]:
    """By code, what tells a person from the others however they are numbered: their best score."""
    if statistics.by_code:
        return {code: code for code in scores.metadata["classes"]}
    own = scores.evaluation(ATTACKER)
    genuine, people = own.values[np.arange(len(own.rows)), own.true_columns], own.rows["person"]
    return {code: f"{genuine[people == code].max():.4g}" for code in scores.metadata["classes"]}


def _rate(trials: Trials, by_person: FloatArray, statistics: Statistics) -> dict[str, float]:
    weights = trials.counts / len(trials.people)
    low, high = over_people(by_person, weights, statistics)
    counts = {"n_people": len(weights), "n_evaluated": len(trials.people)}
    return {"value": float(by_person @ weights), "low": low, "high": high, **counts}


def _curve(trials: Trials) -> list[dict[str, float]]:
    """Points that are evenly spaced on the normal scale of a DET plot."""
    shares = stats.norm.cdf(np.linspace(-3.5, 3.5, CURVE_POINTS))
    sides = [
        np.quantile(side, shares, method="nearest") for side in (trials.genuine, trials.impostor)
    ]
    rates = trials.errors(np.unique(np.concatenate(sides)))
    return [{"false_accept": a, "false_reject": r} for a, r in zip(*rates, strict=True)]
