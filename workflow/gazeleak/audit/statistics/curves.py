"""What one attack's scores say beyond its rate: other ranks, smaller galleries, each person."""

from collections.abc import Iterator, Mapping
from typing import Any

import numpy as np
from scipy.special import gammaln

from gazeleak.arrays import FloatArray
from gazeleak.audit.scores import Scores
from gazeleak.audit.statistics.intervals import over_people
from gazeleak.audit.statistics.leakage import CAVEATS, KEY
from gazeleak.audit.statistics.metrics import rank_counts
from gazeleak.config.schema.audit import Statistics

MOST_POINTS = 20
COLUMNS = [*KEY[:-1], "curve", "x", "value", "low", "high", "chance", *CAVEATS]


def wins_among(count: int, size: int) -> FloatArray:
    """By rank in the whole gallery: the chance that none of `size - 1` random others is ahead."""
    behind = count - 1 - np.arange(count)
    possible = behind >= size - 1
    draws = gammaln(behind + 1) - gammaln(np.where(possible, behind - size + 2, 1))
    return np.where(possible, np.exp(np.minimum(draws - draws[0], 0)), 0)


def curve_rows(scores: Scores, attacker: str, settings: Statistics) -> Iterator[dict[str, Any]]:
    """The curves of one attacker among stored scores."""
    evaluation = scores.evaluation(attacker)
    people, counts = evaluation.true_columns, np.bincount(evaluation.true_columns)
    shares = rank_counts(evaluation.values, people) / counts[:, None]
    about = {**scores.metadata, "attacker": attacker}
    return curves_of(shares, counts / counts.sum(), about, settings)


def curves_of(
    shares: FloatArray, weights: FloatArray, about: Mapping[str, Any], settings: Statistics
) -> Iterator[dict[str, Any]]:
    """`rank`: top-x. `gallery_size`: top-1 among x people. `person`: the xth most exposed.

    `shares` (people, ranks) is how often each person comes at each rank.
    """
    count = len(weights)

    def point(curve: str, x: int, rates: FloatArray, chance: float) -> dict[str, Any]:
        low, high = over_people(np.clip(rates, 0, 1), weights, settings)
        figures = {"value": float(rates @ weights), "low": low, "high": high, "chance": chance}
        return {**about, "curve": curve, "x": x, **figures}

    commonest = np.sort(weights)[::-1]
    for x in np.unique(np.geomspace(1, count, MOST_POINTS).round().astype(int)).tolist():
        yield point("rank", x, shares[:, :x].sum(axis=1), float(commonest[:x].sum()))
        if x > 1:
            wins = wins_among(count, x)
            yield point("gallery_size", x, shares @ wins, float(commonest @ wins))
    for place, person in enumerate(np.argsort(-shares[:, 0], kind="stable"), start=1):
        row = {"curve": "person", "x": place, "value": shares[person, 0], "chance": commonest[0]}
        yield {**about, **row, "person": about["classes"][person]}
