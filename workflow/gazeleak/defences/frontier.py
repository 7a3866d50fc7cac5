"""The rows of defences.csv, and each person's part in them, from stored sweeps alone."""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd

from gazeleak.audit.counting import Counted, counted_attacks
from gazeleak.audit.scores import Scores
from gazeleak.audit.statistics import intervals, leakage
from gazeleak.audit.statistics.highest import Rate
from gazeleak.audit.statistics.panel_rows import attack_rows, highest_row
from gazeleak.config.attackers import HIGHEST
from gazeleak.config.defences import defence_info
from gazeleak.config.schema.audit import Statistics
from gazeleak.config.windows import Window
from gazeleak.defences.attacks import CLEAN, OF_ATTACK, SAME

POINT = ["defence", "strength"]
COLUMNS = [
    *[*POINT, *leakage.COLUMNS, "utility", "utility_metric", "delay", "delay_unit"],
    *["utility_low", "utility_high", "utility_baseline", "setting", "reads", "headline"],
]
ERROR = "angular_error"  # the one utility of which less is better


@dataclass(frozen=True)
class Measured:
    """One point of a sweep, under one protocol and at one window."""

    about: Mapping[str, Any]
    asked_window: Window  # the point's own is shorter where people have fewer samples
    rows: Sequence[dict[str, Any]]
    rates: Sequence[Rate]
    utility: pd.DataFrame  # value, baseline and weight, by person code


def points_of(
    stored: Scores, utility: pd.DataFrame, about: Mapping[str, Any], settings: Statistics
) -> Iterator[Measured]:
    """The points of one sweep under one protocol. `about` is the utility's metadata."""
    utility = utility[utility["protocol"] == stored.metadata["protocol"]]
    for strength, delay in about["delays"]:
        by_person = utility[utility["strength"] == strength].set_index("person")
        setting = defence_info(about["defence"]).setting.format(f"{strength:g}")
        point = {
            **stored.metadata,
            **{"strength": strength, "setting": setting if strength else "none", "delay": delay},
            **summarise_utility(by_person, about["utility_metric"], settings),
        }
        at_point = stored.where(stored.rows["strength"] == strength)
        for window in (each for each in stored.metadata["windows"] if "reason" not in each):
            attacks = list(_attacks(Scores(at_point.rows, at_point.values, point), window))
            rows = [
                {**row, "enrolled_on": way, "copies": None}
                for attack in attacks
                for row in attack_rows(attack, settings)
                # With no defence there is only one kind of data to enrol on.
                for way in ([row["enrolled_on"]] if strength else [CLEAN, SAME])
            ]
            rows.append(highest_row(attacks, "top1", settings))
            sized = point | {"window": window["size"]}
            yield Measured(sized, window["asked"], rows, list(map(Rate.of, attacks)), by_person)


def _attacks(point: Scores, window: Mapping[str, Any]) -> Iterator[Counted]:
    """The retrained attackers come first, and so win a tie."""
    keys = ["enrolled_on", "reads", *OF_ATTACK]
    ordered = point.rows.sort_values("enrolled_on", ascending=False, kind="stable")
    for key, rows in ordered.groupby(keys, sort=False, dropna=False):
        own = {name: value for name, value in zip(keys, key, strict=True) if not pd.isna(value)}
        yield from counted_attacks(
            Scores(rows, point.values[rows.index], {**point.metadata, **own}), window
        )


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


def defences_table(points: Iterable[Measured]) -> pd.DataFrame:
    """A point's headline is the attacker `highest`, whichever way it enrolled."""
    table = pd.DataFrame([row for point in points for row in point.rows], columns=COLUMNS)
    table = table.drop_duplicates([*POINT, *leakage.KEY, "reads"]).reset_index(drop=True)
    table["p_holm"] = leakage.holm(table, ["enrolled_on", "attacker", "protocol", "window"])
    return table.assign(headline=np.where(table["attacker"] == HIGHEST, "yes", "no"))
