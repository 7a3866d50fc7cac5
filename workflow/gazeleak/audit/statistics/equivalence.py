"""Paired differences between two surfaces, and the test that they are small."""

from collections.abc import Iterator
from typing import Any

import numpy as np
import pandas as pd
from statsmodels.stats.weightstats import DescrStatsW, ttost_paired

from gazeleak.arrays import FloatArray
from gazeleak.audit.scores import ROW_COLUMNS, Scores, read_scores
from gazeleak.audit.statistics import intervals
from gazeleak.audit.statistics.leakage import CAVEATS
from gazeleak.audit.statistics.metrics import METRICS, tally
from gazeleak.config.schema.audit import Statistics
from gazeleak.io.jobs import Job
from gazeleak.io.results import write_csv

ALPHA = 0.05
COLUMNS = [
    *["surface", "reference", "variant", "task", "attacker", "protocol", "metric"],
    *["value", "low", "high", "seed_low", "seed_high", "sd", "reference_value", "reduction"],
    *["unit", "margin", "tost_low", "tost_high", "p_value", "equivalent", "n_people", "n_seeds"],
    *CAVEATS,
]


def tost(reference: FloatArray, other: FloatArray, margin: float) -> dict[str, Any]:
    """Two one-sided paired t tests, and the 90% interval that goes with them.

    Differences that do not vary give the t test nothing to go on, so its answer is unknown.
    """
    differences = reference - other
    if len(differences) < 2 or np.ptp(differences) < 1e-12:
        return {"margin": margin, "equivalent": "unknown"}
    low, high = DescrStatsW(differences).tconfint_mean(alpha=2 * ALPHA)
    p_value = float(ttost_paired(reference, other, -margin, margin)[0])
    return {
        "margin": margin,
        "tost_low": float(low),
        "tost_high": float(high),
        "p_value": p_value,
        "equivalent": "yes" if p_value < ALPHA else "no",
    }


def difference(
    reference: FloatArray, other: FloatArray, weights: FloatArray, unit: str, settings: Statistics
) -> dict[str, Any]:
    """Reference minus other, from rates (seeds, people); the TOST pairs by person or by seed."""
    gap = intervals.summarise_rates(reference - other, weights, settings, limits=(-1.0, 1.0))
    reference_rate = float(reference.mean(axis=0) @ weights)
    if unit == "person":
        # Scaled by each person's share of the samples, so that the mean tested is the mean shown.
        shares = len(weights) * weights
        pairs = shares * reference.mean(axis=0), shares * other.mean(axis=0)
    else:
        pairs = reference @ weights, other @ weights
    return {
        **gap,
        "reference_value": reference_rate,
        "reduction": gap["value"] / reference_rate if reference_rate else np.nan,
        "unit": unit,
        **tost(*pairs, settings.margin),
        "n_people": len(weights),
        "n_seeds": len(reference),
    }


def check_paired(first: Scores, second: Scores) -> None:
    if not first.rows[ROW_COLUMNS].equals(second.rows[ROW_COLUMNS]):
        raise ValueError("scores of different samples cannot be paired")


def compare_attacks(
    reference: Scores, other: Scores, unit: str, settings: Statistics
) -> Iterator[dict[str, Any]]:
    """A row per attacker: the reference's top-1 minus the other's, on the same samples."""
    if reference.reason or other.reason:
        return
    for attacker in other.rows["attacker"].unique():
        sides = reference.evaluation(attacker), other.evaluation(attacker)
        check_paired(*sides)
        first, second = (tally(side, METRICS["top1"]) for side in sides)
        yield {
            **other.metadata,
            "reference": reference.metadata["surface"],
            "task": "identity",
            "attacker": attacker,
            "metric": "top1",
            **difference(first.rates, second.rates, first.weights, unit, settings),
        }


def compare_surfaces(job: Job, statistics: Statistics) -> None:
    """Write equivalence.csv: the reference surface's identification rate minus another's."""
    rows = [
        row
        for pair in zip(job.all_inputs("reference"), job.all_inputs("other"), strict=True)
        for row in compare_attacks(read_scores(pair[0]), read_scores(pair[1]), "person", statistics)
    ]
    write_csv(job.output("table"), pd.DataFrame(rows, columns=COLUMNS))
