"""The cheapest setting that meets a budget: chosen on half of the people, judged on the others."""

from collections.abc import Collection, Iterable, Mapping, Sequence
from dataclasses import replace
from typing import Any

import numpy as np
import pandas as pd

from gazeleak import draws
from gazeleak.audit.budget import compare
from gazeleak.audit.intervals import over_people
from gazeleak.audit.leakage import CAVEATS
from gazeleak.config.defences import ANYONES, CONTROL, ROTATION
from gazeleak.config.schema.audit import Statistics
from gazeleak.defences.frontier import ERROR, POINT, Attack, summarise_utility

COLUMNS = [
    *["surface", "window", "budget", "outcome", *POINT, "setting"],
    *["protocol", "attacker", "enrolled_on", "reads", "value", "low", "high", "chance"],
    *["utility", "undefended_utility", "utility_metric", "delay", "delay_unit"],
    *["n_choosing", "n_reported", *CAVEATS],
]
FEWEST = 2  # people in each half

Setting = Sequence[Attack]  # every attack on one point, under every protocol


def choice_table(
    attacks: Iterable[Attack], budgets: Mapping[str, float], seed: int, settings: Statistics
) -> pd.DataFrame:
    """A row per surface and window."""
    groups: dict[tuple[str, int], dict[tuple[str, float], list[Attack]]] = {}
    for attack in attacks:
        row = attack.row
        if row["defence"] != CONTROL:
            # A surface has one undefended setting, which must stand up to the attacks of any sweep.
            point = (row["defence"], row["strength"]) if row["strength"] else ("", 0)
            group = groups.setdefault((row["surface"], attack.asked_window), {})
            group.setdefault(point, []).append(attack)
    rows = [
        choose(list(points.values()), budgets[surface], seed, settings)
        for (surface, _), points in groups.items()
    ]
    return pd.DataFrame(rows, columns=COLUMNS)


def halves(people: Iterable[int], seed: int) -> tuple[list[int], list[int]]:
    """Those who choose, and those who are reported on."""
    order = sorted(set(people), key=lambda code: draws.digest(seed, "choice", int(code)))
    return order[1::2], order[::2]


def choose(
    points: Sequence[Setting], budget: float, seed: int, settings: Statistics
) -> dict[str, Any]:
    """`points` start with the undefended one, which is taken if it will do.

    A setting whose intervals are all under the budget goes before one whose rates only are.
    """
    undefended = points[0]
    everyone = set.intersection(*(set(attack.people.index) for attack in undefended))
    choosing, reported = halves(everyone, seed)
    counts = {"budget": budget, "n_choosing": len(choosing), "n_reported": len(reported)}
    about = {key: undefended[0].row[key] for key in ("surface", "window", *CAVEATS)} | counts
    if len(choosing) < FEWEST:
        return {**about, "outcome": "too few people"}

    seen = {
        i: _worst(point, choosing, settings)
        for i, point in enumerate(points)
        if not i or point[0].row["defence"] != ROTATION
    }
    for bound in ("high", "value"):
        if passed := [i for i, worst in seen.items() if worst[bound] < budget]:
            cheapest = min(passed, key=lambda i: (i > 0, _cost(points[i], choosing, settings)))
            worst = _worst(
                points[cheapest] if cheapest else _with_helped(points), reported, settings
            )
            outcome = compare(worst["low"], worst["high"], budget)
            if outcome == "under" and worst["chance"] >= budget:
                outcome = "undecided"
            return {
                **worst,
                **counts,
                **(
                    {}
                    if cheapest
                    else {"defence": "none", "strength": 0, "setting": "none", "delay": 0}
                ),
                "outcome": outcome,
                "utility": _utility(points[cheapest], reported, settings),
                "undefended_utility": _utility(undefended, reported, settings),
            }
    return {**about, "outcome": "none"}


def _with_helped(points: Sequence[Setting]) -> list[Attack]:
    """The attacks on the undefended surface, and those of one who first defends it themselves."""
    helped = [
        replace(attack, row={**row, "reads": f"{row['reads']} after {row['defence']}"})
        for point in points[1:]
        for attack in point
        if (row := attack.row)["defence"] in ANYONES
    ]
    return [*points[0], *helped]


def _worst(point: Setting, people: Collection[int], settings: Statistics) -> dict[str, Any]:
    """The row of the attack with the highest rate on these people, with the highest bound."""
    rows = []
    for attack in point:
        own = attack.people[attack.people.index.isin(people)]
        if len(own):
            values, weights = own["value"].to_numpy(), own["weight"].to_numpy()
            low, high = over_people(values, weights, settings)
            rate = float(np.average(values, weights=weights))
            rows.append({**attack.row, "value": rate, "low": low, "high": high})
    highest = max(rows, key=lambda row: (row["value"], row["enrolled_on"]))
    return {**highest, "high": max(row["high"] for row in rows)}


def _utility(point: Setting, people: Collection[int], settings: Statistics) -> float:
    own = point[0].utility[point[0].utility.index.isin(people)]
    return summarise_utility(own, point[0].row["utility_metric"], settings).get("utility", np.nan)


def _cost(point: Setting, people: Collection[int], settings: Statistics) -> tuple[float, float]:
    """An unknown utility counts as the worst. Delay breaks ties, and then the sweeps' order."""
    utility, row = _utility(point, people, settings), point[0].row
    loss = utility if row["utility_metric"] == ERROR else -utility
    return (np.inf if np.isnan(loss) else loss), row["delay"]
