"""The cheapest setting that meets a budget: chosen on half of the people, judged on the others.

The undefended surface needs no choosing, so it is judged on everyone, as the target `budget` does.
"""

from collections.abc import Collection, Iterable, Mapping, Sequence
from dataclasses import asdict, replace
from typing import Any

import numpy as np
import pandas as pd

from gazeleak import draws
from gazeleak.audit.statistics.highest import Rate, best_of
from gazeleak.audit.statistics.leakage import CAVEATS
from gazeleak.audit.verdict import Verdict, judge
from gazeleak.config.defences import CONTROL, ROTATION, defence_info
from gazeleak.config.protocols import is_rotated
from gazeleak.config.schema.audit import Statistics
from gazeleak.config.windows import Window
from gazeleak.defences.frontier import ERROR, POINT, Measured, summarise_utility

COLUMNS = [
    *["surface", "window", "budget", "outcome", *POINT, "setting"],
    *["protocol", "attacker", "enrolled_on", "reads", "value", "low", "high", "chance"],
    *["utility", "undefended_utility", "utility_metric", "delay", "delay_unit"],
    *["n_choosing", "n_reported", *CAVEATS, "doubt"],
]
FEWEST = 2  # people in each half
NONE = {"defence": "none", "strength": 0, "setting": "none", "delay": 0}

Setting = Sequence[Measured]  # one point, under every protocol that is judged


def choice_table(
    points: Iterable[Measured], budgets: Mapping[str, float], seed: int, settings: Statistics
) -> pd.DataFrame:
    """A row per surface and window."""
    groups: dict[tuple[str, Window], dict[tuple[str, float], list[Measured]]] = {}
    for point in points:
        about = point.about
        if about["defence"] != CONTROL:
            # A surface has one undefended setting, which must stand up to the attacks of any sweep.
            key = (about["defence"], about["strength"]) if about["strength"] else ("", 0)
            group = groups.setdefault((about["surface"], point.asked_window), {})
            group.setdefault(key, []).append(point)
    rows = [
        choose(list(group.values()), budgets[surface], seed, settings)
        for (surface, _), group in groups.items()
        if all(map(_rotated, group.values()))
    ]
    return pd.DataFrame(rows, columns=COLUMNS)


def halves(people: Iterable[int], seed: int) -> tuple[list[int], list[int]]:
    """Split people into the half that chooses a setting and the half that is reported on."""
    order = sorted(set(people), key=lambda code: draws.digest(seed, "choice", int(code)))
    return order[1::2], order[::2]


def choose(
    points: Sequence[Setting], budget: float, seed: int, settings: Statistics
) -> dict[str, Any]:
    """`points` start with the undefended one, which is taken if it will do.

    A setting that passes on the choosing people goes before one whose rates only are low enough.
    """
    undefended = points[0]
    people = [set(point.about["classes"]) for point in undefended]
    everyone, (choosing, reported) = set.union(*people), halves(set.intersection(*people), seed)

    def row(point: Setting, rates: Sequence[Rate], among: Collection[int]) -> dict[str, Any]:
        verdict = _judge(rates, among, budget, settings)
        judged = [rate.among(among) for rate in rates if rate.about["protocol"] == verdict.protocol]
        best = best_of(judged)
        return {
            **{**best.about, **asdict(verdict), "attacker": best.about["attacker"]},
            **{"n_choosing": 0 if point is undefended else len(choosing), "n_reported": len(among)},
            **(NONE if point is undefended else {}),
            "utility": _utility(point, among, settings),
            "undefended_utility": _utility(undefended, among, settings),
        }

    helped = _helped(points, budget)
    bare = row(undefended, [*_rates(undefended), *helped], everyone)
    if bare["outcome"] == "under":
        return bare
    about = {key: bare[key] for key in ("surface", "window", "budget", *CAVEATS)}
    about |= {"n_choosing": len(choosing), "n_reported": len(reported)}
    if len(choosing) < FEWEST:
        return {**about, "outcome": "too few people"}

    def cheapest(candidates: Sequence[Setting]) -> dict[str, Any]:
        point = min(candidates, key=lambda point: _cost(point, choosing, settings))
        return row(point, _rates(point), reported)

    usable = [point for point in points[1:] if point[0].about["defence"] != ROTATION]
    hopeful = [p for p in usable if all(r.among(choosing).value < budget for r in _rates(p))]
    passed = [
        p for p in hopeful if _judge(_rates(p), choosing, budget, settings).outcome == "under"
    ]
    if passed:
        return cheapest(passed)
    if bare["value"] < budget and bare["outcome"] != "over":
        return bare
    if hopeful:
        return cheapest(hopeful)
    return bare if helped else {**about, "outcome": "none"}


def _judge(
    rates: Sequence[Rate], people: Collection[int], budget: float, settings: Statistics
) -> Verdict:
    return judge([rate.among(people) for rate in rates], budget, settings, "defences.")


def _rotated(point: Setting) -> list[Measured]:
    return [each for each in point if is_rotated(each.about["protocol"])]


def _rates(point: Setting) -> list[Rate]:
    """Several sweeps start from the undefended surface, and each attack on it counts once."""
    keys = ("protocol", "enrolled_on", "reads", "attacker")
    rates = {tuple(map(rate.about.get, keys)): rate for each in point for rate in each.rates}
    return list(rates.values())


def _helped(points: Sequence[Setting], budget: float) -> list[Rate]:
    """Attacks that reach the budget only once the attacker has applied a defence themselves."""
    if any(rate.value >= budget for rate in _rates(points[0])):
        return []
    return [
        replace(rate, about={**about, "reads": f"{about['reads']} after {about['defence']}"})
        for point in points[1:]
        for rate in _rates(point)
        if defence_info((about := rate.about)["defence"]).anyones and rate.value >= budget
    ]


def _utility(point: Setting, people: Collection[int], settings: Statistics) -> float:
    measured = _rotated(point)[0]
    own = measured.utility[measured.utility.index.isin(people)]
    return summarise_utility(own, measured.about["utility_metric"], settings).get("utility", np.nan)


def _cost(point: Setting, people: Collection[int], settings: Statistics) -> tuple[float, float]:
    """An unknown utility counts as the worst. Delay breaks ties, and then the sweeps' order."""
    utility, about = _utility(point, people, settings), point[0].about
    loss = utility if about["utility_metric"] == ERROR else -utility
    return (np.inf if np.isnan(loss) else loss), about["delay"]
