"""What one attack's scores say beyond its rate: other ranks, smaller galleries, each person."""

from collections.abc import Iterator, Mapping, Sequence
from typing import Any

import numpy as np
import pandas as pd
from scipy.special import gammaln

from gazeleak.arrays import FloatArray
from gazeleak.audit.scores import Scores
from gazeleak.audit.statistics.highest import Rate, highest
from gazeleak.audit.statistics.intervals import over_people
from gazeleak.audit.statistics.leakage import CAVEATS, KEY
from gazeleak.audit.statistics.metrics import rank_counts
from gazeleak.audit.statistics.panel_rows import gather, windows_of
from gazeleak.audit.statistics.projection import MOST_TIMES, project
from gazeleak.config.attackers import HIGHEST
from gazeleak.config.schema.audit import Statistics

MOST_POINTS = 20
COLUMNS = [
    *KEY[:-1],
    "curve",
    "x",
    "value",
    "low",
    "high",
    "chance",
    *CAVEATS,
    "seconds",
    "n_people",
]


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


def projected_rows(
    shares: FloatArray,
    weights: FloatArray,
    about: Mapping[str, Any],
    population: int,
    settings: Statistics,
) -> Iterator[dict[str, Any]]:
    """The curve `projected`, from this gallery's size up to `population`, or as far as is allowed.

    A smaller population needs no model, and gets its one exact point.
    """
    count = len(weights)
    if population <= count:
        sizes, rates = [population], np.clip(shares @ wins_among(count, population), 0, 1)
        figures = np.array([[rates @ weights, *over_people(rates, weights, settings)]])
    else:
        largest = min(population, MOST_TIMES * count)
        sizes = np.unique(np.geomspace(count, largest, MOST_POINTS).round()).astype(int).tolist()
        figures = project(shares, weights, about["n_evaluated"], sizes, settings)
    for size, (value, low, high) in zip(sizes, figures.tolist(), strict=True):
        point = {"value": min(max(value, low), high), "low": low, "high": high, "chance": 1 / size}
        yield {**about, "curve": "projected", "x": size, "n_people": count, **point}


def observed_rows(
    stored: Sequence[Scores], surface: str, settings: Statistics
) -> Iterator[dict[str, Any]]:
    """The curve `observed`: the highest attack on x samples at once, under one rotated protocol.

    `stored` is as `gather` takes it. At a window that nobody asked for, the attackers of single
    samples add up their scores, and those of whole windows do not run.
    """
    own = stored[0].metadata
    if "seconds_each" not in own:
        return
    by_size = {
        window["size"]: list(map(Rate.of, gather(stored, surface, window)))
        for window in windows_of(stored, surface)
    }
    for about in (scores.metadata for scores in stored):
        for window in about.get("longer", []):
            counts = np.array(window["counts"])
            shares = counts / counts.sum()
            by_size.setdefault(window["size"], []).extend(
                Rate(
                    {"attacker": name, "chance": shares.max()},
                    pd.DataFrame({"value": hits / counts, "weight": shares}),
                )
                for name, hits in window["hits"].items()
            )
    for size, rates in sorted(by_size.items()):
        top, seconds = highest(rates, settings), size * (own["seconds_each"] or np.nan)
        point = {"attacker": HIGHEST, "window": size, "curve": "observed", "x": size}
        figures = {"value": top.best.value, "low": top.low, "high": top.high, "seconds": seconds}
        figures["n_people"] = len(own["classes"])
        yield {**own, **point, **figures, "chance": top.best.about["chance"]}
