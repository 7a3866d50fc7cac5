"""From class scores to hits, tallied by person."""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np
import pandas as pd

from gazeleak.arrays import BoolArray, FloatArray, IntArray
from gazeleak.audit.grouping import VALUES_AT_ONCE, group_batches
from gazeleak.audit.scores import Scores


@dataclass(frozen=True)
class Metric:
    """A hit is the true person among the `k` best; `balanced` weighs people, not samples, alike."""

    k: int
    balanced: bool = False


METRICS = {"top1": Metric(1), "top5": Metric(5), "balanced": Metric(1, balanced=True)}


@dataclass(frozen=True)
class Tally:
    """A rate by seed and person, and what it would be had the evaluation labels been others."""

    confusion: FloatArray  # (seeds, people, people): the rate of person i under the label j
    weights: FloatArray  # (people,), summing to 1
    chance: float

    @property
    def rates(self) -> FloatArray:
        """(seeds, people)"""
        return np.diagonal(self.confusion, axis1=1, axis2=2)

    @property
    def weighted(self) -> FloatArray:
        """The confusion over all seeds, with each person's row weighted: its trace is the rate."""
        return np.asarray(self.confusion.mean(axis=0) * self.weights[:, None])


def top_k_credit(scores: FloatArray, k: int) -> FloatArray:
    """The probability (n, classes) that a class is among the k best, ties broken at random."""
    if k == 1:
        best = scores == scores.max(axis=1, keepdims=True)
        return np.asarray(best / best.sum(axis=1, keepdims=True))
    last_place = np.partition(scores, -k, axis=1)[:, [-k]]
    ahead, tied = scores > last_place, scores == last_place
    places_left = k - ahead.sum(axis=1, keepdims=True)
    credit: FloatArray = ahead + tied * places_left / tied.sum(axis=1, keepdims=True)
    return credit


def rank_counts(scores: FloatArray, people: IntArray) -> FloatArray:
    """How often each person's own score comes at each rank (people, ranks)."""
    count, own = scores.shape[1], scores[np.arange(len(people)), people][:, None]
    ahead, tied = (scores > own).sum(axis=1), (scores == own).sum(axis=1)
    steps = np.zeros((count, count + 1))  # a tie spreads a sample evenly over its ranks
    np.add.at(steps, (people, ahead), 1 / tied)
    np.add.at(steps, (people, ahead + tied), -1 / tied)
    return steps.cumsum(axis=1)[:, :-1]


def own_credit(scores: Scores, wanted: BoolArray) -> FloatArray:
    """The top-1 credit of the wanted rows' own people."""
    rows, columns = np.flatnonzero(wanted), scores.true_columns
    batches = np.array_split(rows, 1 + len(rows) * scores.values.shape[1] // VALUES_AT_ONCE)
    return np.concatenate(
        [top_k_credit(scores.values[b], 1)[np.arange(len(b)), columns[b]] for b in batches]
    )


def tally(evaluation: Scores, metric: Metric) -> Tally:
    """Tally one attacker's evaluation scores. Chance is the best guess that ignores the sample."""
    return weigh(*_means(evaluation, lambda values: top_k_credit(values, metric.k)), metric)


def weigh(rates: FloatArray, counts: FloatArray, metric: Metric) -> Tally:
    """From mean credit (seeds, people, classes), and each person's number of samples."""
    weights = np.ones(len(counts)) if metric.balanced else counts
    weights = weights / weights.sum()
    return Tally(rates, weights, float(np.sort(weights)[-metric.k :].sum()))


def tally_bits(evaluation: Scores) -> Tally:
    """Bits by which the log-loss beats the prior's, which is each person's share of samples."""
    means, counts = _means(evaluation, lambda values: values)
    weights = counts / counts.sum()
    return Tally((means - np.log(weights)) / np.log(2), weights, 0.0)


def _means(
    evaluation: Scores, credit: Callable[[FloatArray], FloatArray]
) -> tuple[FloatArray, FloatArray]:
    """Mean credit (seeds, people, classes), and each person's mean number of samples."""
    size = len(evaluation.metadata["classes"])
    _, seeds = np.unique(evaluation.rows["seed"], return_inverse=True)
    groups = seeds * size + evaluation.true_columns
    sums = np.zeros(((seeds.max() + 1) * size, size))
    for numbers, rows, starts in group_batches(groups, size):
        sums[numbers] = np.add.reduceat(credit(evaluation.values[rows]), starts, dtype=np.float64)
    counts = np.bincount(groups, minlength=len(sums)).reshape(-1, size)
    return sums.reshape(-1, size, size) / counts[..., None], counts.mean(axis=0)


def rates_by_person(
    rows: pd.DataFrame, scores: FloatArray, counts_for: FloatArray | float = 1.0
) -> tuple[FloatArray, FloatArray]:
    """Mean scores (seeds, people) and people's weights, from a score and a weight per row."""
    table = rows[["seed", "person"]].assign(total=scores * counts_for, weight=counts_for)
    sums = table.pivot_table(index="seed", columns="person", aggfunc="sum")
    weights = sums["weight"].to_numpy()
    return sums["total"].to_numpy() / weights, weights.sum(axis=0) / weights.sum()
