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
ATTACK = ["reads", "enrolled_on", "attacker"]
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
        point |= {} if strength else {"setting": "none"}
        at_point = stored.where(stored.rows["strength"] == strength)
        # Each attack goes by a number, so that the windows of all can be formed at once.
        numbers = at_point.rows.groupby(ATTACK, sort=False).ngroup()
        keys = at_point.rows.drop_duplicates(ATTACK)[[*ATTACK, "dimension"]].to_dict("records")
        scores = Scores(at_point.rows.assign(attacker=numbers), at_point.values, point)
        for window in windows:
            if (summed := _over_window(scores, window)) is None:
                continue
            for number, key in enumerate(keys):
                row, people = _summarise(summed.where(summed.rows["attacker"] == number), settings)
                # With no defence there is only one kind of data to enrol on.
                for way in [key["enrolled_on"]] if strength else ["clean", "same"]:
                    named = row | {str(k): v for k, v in key.items()} | {"enrolled_on": way}
                    yield Attack(named, window, people, by_person)


def _over_window(scores: Scores, window: int) -> Scores | None:
    """Where most recordings are too short, the longest window that most people have in all."""
    if not (summed := sum_windows(scores, window)).reason:
        return summed
    counts = scores.rows.groupby(["attacker", "seed", "fold", "person"]).size()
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
