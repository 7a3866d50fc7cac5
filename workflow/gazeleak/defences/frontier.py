"""The rows of defences.csv, and each person's part in them, from stored sweeps alone."""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from typing import Any

import numpy as np
import pandas as pd

from gazeleak.audit import intervals, leakage
from gazeleak.audit.metrics import METRICS, tally
from gazeleak.audit.scores import Scores
from gazeleak.audit.windows import sum_windows
from gazeleak.config.defences import defence_info
from gazeleak.config.schema.audit import Statistics

POINT = ["defence", "strength"]
COLUMNS = [
    *[*POINT, *leakage.COLUMNS, "utility", "utility_metric", "delay", "delay_unit"],
    *["utility_low", "utility_high", "utility_baseline", "setting", "reads", "headline"],
]
ERROR = "angular_error"  # the one utility of which less is better


@dataclass(frozen=True)
class Attack:
    """One row of the table, with what it was summed from, by person code."""

    row: dict[str, Any]
    asked_window: int  # the row's own is shorter where people have fewer samples
    people: pd.DataFrame  # value, weight
    utility: pd.DataFrame  # value, baseline, weight


def attacks_of(
    stored: Scores,
    utility: pd.DataFrame,
    about: Mapping[str, Any],
    windows: Sequence[int],
    settings: Statistics,
) -> Iterator[Attack]:
    """Those of one sweep under one protocol. `about` is the utility's metadata."""
    utility = utility[utility["protocol"] == stored.metadata["protocol"]]
    for strength, delay in about["delays"]:
        by_person = utility[utility["strength"] == strength].set_index("person")
        point = {
            **stored.metadata,
            "strength": strength,
            "setting": defence_info(about["defence"]).setting.format(f"{strength:g}"),
            "delay": delay,
            **summarise_utility(by_person, about["utility_metric"], settings),
        }
        at_point = stored.where(stored.rows["strength"] == strength)
        groups = at_point.rows.groupby(["reads", "enrolled_on", "attacker"], sort=False)
        for (reads, enrolled_on, attacker), rows in groups:
            scores = Scores(rows.reset_index(drop=True), at_point.values[rows.index], point)
            key = {"reads": reads, "attacker": attacker, "dimension": rows["dimension"].iloc[0]}
            for window in windows:
                if (summed := _over_window(scores, window)) is None:
                    continue
                row, people = _summarise(summed, settings)
                # With no defence there is only one kind of data to enrol on.
                for way in [enrolled_on] if strength else ["clean", "same"]:
                    named = {**row, **key, "enrolled_on": way}
                    named |= {} if strength else {"setting": "none"}
                    yield Attack(named, window, people, by_person)


def _over_window(scores: Scores, window: int) -> Scores | None:
    """Where most recordings are too short, the longest window that most people have in all."""
    if not (summed := sum_windows(scores, window)).reason:
        return summed
    counts = scores.rows.groupby(["seed", "fold", "person"]).size()
    longest = min(window, int(counts.quantile(0.5, interpolation="lower")))
    pooled = replace(scores, rows=scores.rows.assign(recording=1))
    return sum_windows(pooled, longest) if longest > 1 else None


def _summarise(scores: Scores, settings: Statistics) -> tuple[dict[str, Any], pd.DataFrame]:
    counted, classes = tally(scores, METRICS["top1"]), scores.metadata["classes"]
    n_seeds = len(counted.rates)
    row = {
        **scores.metadata,
        **leakage.summarise(counted, settings),
        **{"metric": "top1", "n_people": len(classes), "n_seeds": n_seeds},
        "n_evaluated": len(scores.rows) // n_seeds,
    }
    people = {"value": counted.rates.mean(axis=0), "weight": counted.weights}
    return row, pd.DataFrame(people, index=classes)


def summarise_utility(people: pd.DataFrame, metric: str, settings: Statistics) -> dict[str, float]:
    if people.empty:
        return {}
    values, weights = people["value"].to_numpy(float), people["weight"].to_numpy(float)
    if metric == ERROR:
        low, high = intervals.mean_over_people(values, weights)
    else:
        low, high = intervals.over_people(values, weights, settings)
    return {
        "utility": float(np.average(values, weights=weights)),
        "utility_low": max(low, 0.0),
        "utility_high": high,
        "utility_baseline": float(np.average(people["baseline"].to_numpy(float), weights=weights)),
    }


def defences_table(attacks: Iterable[Attack]) -> pd.DataFrame:
    """A point's headline is its highest rate; of equal ones, the retrained attacker's."""
    table = pd.DataFrame([attack.row for attack in attacks], columns=COLUMNS)
    table = table.drop_duplicates([*POINT, *leakage.KEY, "reads"]).reset_index(drop=True)
    family = ["enrolled_on", "attacker", "protocol", "window"]
    table["p_holm"] = table.groupby(family)["p_value"].transform(leakage.holm)
    ranked = table.sort_values(["value", "enrolled_on"], ascending=False, kind="stable")
    highest = ranked.drop_duplicates([*POINT, "protocol", "window"]).index
    return table.assign(headline=np.where(table.index.isin(highest), "yes", "no"))
