"""The rows of leakage.csv, from stored scores alone."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from typing import Any

import numpy as np
import pandas as pd

from gazeleak.arrays import FloatArray
from gazeleak.audit.retrieval import chance_map_at_r
from gazeleak.audit.scores import OPEN_SET, Scores
from gazeleak.audit.selection import each_attacker
from gazeleak.audit.statistics import intervals
from gazeleak.audit.statistics.metrics import (
    METRICS,
    Tally,
    own_credit,
    rates_by_person,
    tally,
    tally_bits,
)
from gazeleak.config.attackers import STRONGEST
from gazeleak.config.schema.audit import Statistics

KEY = ["surface", "variant", "enrolled_on", "attacker", "protocol", "window", "metric"]
FIGURES = [
    *["value", "low", "high", "seed_low", "seed_high", "sd", "chance", "p_value", "p_holm"],
    *["n_people", "n_enrolled", "n_evaluated", "n_seeds"],
]
CAVEATS = ["shared_recording", "shared_session", "identity", "synthetic"]
SPREAD: dict[str, Callable[[FloatArray], Any]] = {
    "lowest_person": np.min,
    "median_person": np.median,
    "highest_person": np.max,
}
COLUMNS = [
    *KEY,
    *FIGURES,
    *CAVEATS,
    "dimension",
    *SPREAD,
    "chosen",
    "false_alarms",
    "copies",
    "planted",
]
ALL_METRICS = [*METRICS, "bits", "open_set"]


def leakage_table(
    attacks: Iterable[Scores], settings: Statistics, metrics: Iterable[str] = ALL_METRICS
) -> pd.DataFrame:
    """One row per key, with Holm's correction across the surfaces that share the rest of a key."""
    return as_table([row for scores in attacks for row in leakage_rows(scores, settings, metrics)])


def as_table(rows: Sequence[dict[str, Any]]) -> pd.DataFrame:
    table = pd.DataFrame(rows, columns=COLUMNS).drop_duplicates(KEY)
    return table.assign(p_holm=holm(table, [column for column in KEY if column != "surface"]))


def with_panel(probes: pd.DataFrame, rows: Sequence[dict[str, Any]]) -> pd.DataFrame:
    """The probes' table, and then the panel's rows, which leave the probes' corrections alone."""
    tables = [table for table in (probes, as_table(rows)) if len(table)] or [probes]
    return pd.concat(tables, ignore_index=True).drop_duplicates(KEY)


def holm(table: pd.DataFrame, shared: list[str]) -> pd.Series:
    """Each `p_value`, corrected within the family of rows that agree in the `shared` columns.

    A call to statsmodels for each family would take most of a table's time.
    """
    families = table.groupby(shared).ngroup()
    ranked = table["p_value"].astype(float).dropna().sort_values()
    left = ranked.groupby(families).cumcount(ascending=False) + 1
    return (ranked * left).groupby(families).cummax().clip(upper=1).reindex(table.index)


def leakage_rows(
    scores: Scores, settings: Statistics, metrics: Iterable[str] = ALL_METRICS
) -> Iterator[dict[str, Any]]:
    """The rows of one surface, protocol and window."""
    if scores.reason:
        return
    about = {
        key: value for key, value in scores.metadata.items() if key not in ("chosen", "planted")
    }
    n_people = len(about["classes"])
    # A sum over a window is too sure of itself to be a probability.
    is_summed = about["window"] > 1 and about["protocol"] != "tiles"
    for evaluation in each_attacker(scores):
        attacker = evaluation.rows["attacker"].iloc[0]
        n_seeds = evaluation.rows["seed"].nunique()
        row = {
            **about,
            "attacker": attacker,
            "n_people": n_people,
            "n_evaluated": len(evaluation.rows.drop_duplicates(["seed", "sample_id"])) // n_seeds,
            "n_seeds": n_seeds,
            "chosen": evaluation.metadata["chosen"] if attacker == STRONGEST else None,
            "planted": scores.metadata.get("planted", {}).get(attacker),
        }
        for name in metrics:
            if name in METRICS and METRICS[name].k < n_people:
                yield {
                    **row,
                    "metric": name,
                    **summarise(tally(evaluation, METRICS[name]), settings),
                }
            elif name == "bits" and not is_summed:
                yield {**row, "metric": name, **_bits(tally_bits(evaluation), settings)}
            elif name == "open_set" and attacker == "whitened":
                yield from (about | figures for figures in _open_set(scores, settings))
        if "ap_at_r" in evaluation.rows and evaluation.rows["ap_at_r"].notna().any():
            yield {**about, **_retrieval(evaluation, settings), "attacker": attacker}


def _bits(counted: Tally, settings: Statistics) -> dict[str, float]:
    """Bits have no lower limit, so their interval over people is a t interval."""
    by_person, by_seed = counted.rates.mean(axis=0), counted.rates @ counted.weights
    low, high = intervals.mean_over_people(by_person, counted.weights)
    most = float(-counted.weights @ np.log2(counted.weights))
    return {
        **{"value": float(by_seed.mean()), "low": low, "high": min(high, most), "chance": 0.0},
        **intervals.over_seeds(by_seed, settings),
        **{name: float(pick(by_person)) for name, pick in SPREAD.items()},
        "p_value": intervals.permutation_p([counted.weighted], settings, paired=False),
    }


def _retrieval(evaluation: Scores, settings: Statistics) -> dict[str, Any]:
    """mAP@R. It has no p-value: swapping whole people's labels leaves it as it is."""
    rows = evaluation.rows.dropna(subset="ap_at_r")
    rates, weights = rates_by_person(rows, rows["ap_at_r"].to_numpy())
    counts = evaluation.rows.groupby("person").size().to_numpy() // len(rates)
    return {
        # Evaluation samples are matched with each other, so what they share is its own matter.
        **evaluation.metadata["within_evaluation"],
        **intervals.summarise_rates(rates, weights, settings),
        "metric": "map_at_r",
        "chance": chance_map_at_r(counts),
        "n_people": len(weights),
        "n_evaluated": len(rows) // len(rates),
        "n_seeds": len(rates),
    }


def summarise(counted: Tally, settings: Statistics, paired: bool = False) -> dict[str, float]:
    """A rate, both of its intervals, and its test against chance, as `permutation_p` makes it."""
    confusion = counted.confusion.mean(axis=0)
    return {
        **intervals.summarise_rates(counted.rates, counted.weights, settings),
        **{name: float(pick(np.diagonal(confusion))) for name, pick in SPREAD.items()},
        "chance": counted.chance,
        "p_value": intervals.permutation_p([counted.weighted], settings, paired),
    }


def _open_set(scores: Scores, settings: Statistics) -> Iterator[dict[str, Any]]:
    """How often an enrolled person is accepted and named, at the stated rate of false alarms.

    Some people were never enrolled, and naming one of them is a false alarm.
    """
    trials = scores.where(scores.rows["part"] == OPEN_SET)
    if trials.rows.empty:
        return
    each, own = np.arange(len(trials.rows)), trials.true_columns
    best, is_known = trials.values.max(axis=1), np.isfinite(trials.values[each, own])
    alarms = np.sort(best[~is_known])[::-1]
    threshold = alarms[int(settings.false_alarms * len(alarms))]
    hits = own_credit(trials, np.ones(len(each), bool)) * (best > threshold)
    rates, weights = rates_by_person(trials.rows[is_known], hits[is_known])
    low, high = intervals.over_people(rates[0], weights, settings)
    yield {
        **{"attacker": trials.rows["attacker"].iloc[0], "metric": "open_set"},
        **{"value": float(rates[0] @ weights), "low": low, "high": high},
        **{"chance": settings.false_alarms / len(weights), "n_people": len(weights)},
        **{"n_evaluated": int(is_known.sum()), "n_enrolled": None, "n_seeds": 1},
        "false_alarms": settings.false_alarms,
    }
