"""Open-set identification: some people were never enrolled, and naming one is a false alarm."""

from typing import Any

import numpy as np

from gazeleak.audit.intervals import over_people
from gazeleak.audit.metrics import own_credit, rates_by_person
from gazeleak.audit.scores import OPEN_SET, Scores
from gazeleak.config.schema.audit import Statistics


def open_set_row(scores: Scores, settings: Statistics) -> dict[str, Any] | None:
    """How often an enrolled person is accepted and named, at the stated rate of false alarms."""
    trials = scores.where(scores.rows["part"] == OPEN_SET)
    if trials.rows.empty:
        return None
    each, own = np.arange(len(trials.rows)), trials.true_columns
    best, is_known = trials.values.max(axis=1), np.isfinite(trials.values[each, own])
    alarms = np.sort(best[~is_known])[::-1]
    threshold = alarms[int(settings.false_alarms * len(alarms))]
    hits = own_credit(trials, np.ones(len(each), bool)) * (best > threshold)
    rates, weights = rates_by_person(trials.rows[is_known], hits[is_known])
    low, high = over_people(rates[0], weights, settings)
    return {
        **scores.metadata,
        **{"attacker": trials.rows["attacker"].iloc[0], "metric": "open_set"},
        **{"value": float(rates[0] @ weights), "low": low, "high": high},
        **{"chance": settings.false_alarms / len(weights), "n_people": len(weights)},
        **{"n_evaluated": int(is_known.sum()), "n_enrolled": None, "n_seeds": 1},
        "false_alarms": settings.false_alarms,
    }
