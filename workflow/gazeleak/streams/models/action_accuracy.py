"""The streams study's utility: how well actions are recognised, and the gap to raw gaze."""

from collections.abc import Iterator
from typing import Any

import numpy as np

from gazeleak.arrays import FloatArray
from gazeleak.audit.scores import Scores
from gazeleak.audit.statistics.equivalence import check_paired, difference
from gazeleak.audit.statistics.intervals import summarise_rates
from gazeleak.audit.statistics.metrics import METRICS, Metric, rates_by_person, top_k_credit
from gazeleak.config.schema.audit import Statistics


def utility_rows(scores: Scores, settings: Statistics) -> Iterator[dict[str, Any]]:
    """A row per metric. The baseline always names the commonest training actions."""
    if scores.reason:
        return
    evaluation = _evaluation(scores)
    commonest = np.broadcast_to(scores.metadata["training_counts"], evaluation.values.shape)
    for name, metric in METRICS.items():
        if metric.k < len(scores.metadata["classes"]):
            rates, weights = _rates(evaluation, evaluation.values, metric)
            blind, _ = _rates(evaluation, commonest, metric)
            yield {
                **scores.metadata,
                **summarise_rates(rates, weights, settings),
                "metric": name,
                "baseline": float(blind.mean(axis=0) @ weights),
                "model": evaluation.rows["attacker"].iloc[0],
                "n_people": len(weights),
                "n_evaluated": len(evaluation.rows) // len(rates),
                "n_seeds": len(rates),
            }


def compare_actions(
    reference: Scores, other: Scores, settings: Statistics
) -> Iterator[dict[str, Any]]:
    """The reference's top-1 minus the other's, with the paper's TOST over seeds."""
    if reference.reason or other.reason:
        return
    sides = _evaluation(reference), _evaluation(other)
    check_paired(*sides)
    (first, weights), (second, _) = (_rates(side, side.values, METRICS["top1"]) for side in sides)
    yield {
        **other.metadata,
        "reference": reference.metadata["surface"],
        "task": "action",
        "metric": "top1",
        **difference(first, second, weights, "seed", settings),
    }


def _evaluation(scores: Scores) -> Scores:
    return scores.evaluation(scores.rows["attacker"].iloc[0])


def _rates(evaluation: Scores, values: FloatArray, metric: Metric) -> tuple[FloatArray, FloatArray]:
    """Balanced accuracy weighs actions alike, so a segment counts for 1 / its action's size."""
    labels = evaluation.rows["label"].to_numpy()
    hits = top_k_credit(values, metric.k)[np.arange(len(labels)), labels]
    counts_for = 1 / np.bincount(labels)[labels] if metric.balanced else 1.0
    return rates_by_person(evaluation.rows, hits, counts_for)
