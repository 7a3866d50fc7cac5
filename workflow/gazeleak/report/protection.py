"""What `gazeleak protect` found, in words and in tables."""

from collections.abc import Mapping
from typing import Any

import pandas as pd

from gazeleak.config.filters import parse_chain
from gazeleak.report.displays import Display
from gazeleak.report.sources import Sources
from gazeleak.report.verdicts import verdict_of, verdict_text
from gazeleak.report.wording import Findings, interval, number, percent

# By column: its name, what its value is multiplied by, its digits and its unit.
COSTS = {
    "mean_error": ("Mean gaze error", 1, 2, " degrees"),
    "p95_error": ("Gaze error that 5% of samples exceed", 1, 2, " degrees"),
    "head_error": ("Mean error of the head's pose", 1, 2, " degrees"),
    "delay": ("Delay", 1000, 0, " ms"),
    "withheld": ("Gaze that is released as lost", 100, 1, "%"),
    "fixation_f1": ("Fixations still detected (F1)", 100, 0, "%"),
    "saccade_f1": ("Saccades still detected (F1)", 100, 0, "%"),
    "target_agreement": ("The same 3-degree target is looked at", 100, 0, "%"),
    "action_accuracy": ("Actions named right, for new people", 100, 1, "%"),
}


def shortfall(verdict: Mapping[Any, Any]) -> str:
    return "THE FILTER FALLS SHORT. " * (verdict["outcome"] in ("over", "undecided"))


def cost_text(verdict: Mapping[Any, Any]) -> str:
    return (
        f"Filtered gaze is off by {verdict['mean_error']:.2f} degrees on average, and by under "
        f"{verdict['p95_error']:.2f} in 95% of samples. "
        f"The delay is {1000 * verdict['delay']:.0f} ms."
    )


def verdict_findings(sources: Sources) -> Findings:
    verdict = verdict_of(sources)
    return [("Verdict", shortfall(verdict) + verdict_text(verdict))]


def filter_findings(sources: Sources) -> Findings:
    verdict = verdict_of(sources)
    chain = parse_chain(verdict["filter"])
    text = (
        f"{chain}, which is {chain.words}. It takes the best attack from "
        f"{percent(verdict['unfiltered'])}% to {percent(verdict['value'])}%."
    )
    return [("The filter", text)]


def choice_findings(sources: Sources) -> Findings:
    frontier = sources.table("frontier")
    return [("The choice", _choice(verdict_of(sources), frontier))] * (len(frontier) > 2)


def _choice(verdict: Mapping[Any, Any], frontier: pd.DataFrame) -> str:
    count = (frontier["within_limits"] == "yes").sum()
    tried = f"Of {len(frontier)} settings that were tried, {count} stay within the limits."
    if verdict["chosen_from"] == 1:
        return (
            f"{tried} Both halves of the people led to this one, so each judges the other's pick."
        )
    return (
        f"{tried} This one was chosen on the people whom it is judged on, so the upper end of its "
        "interval is raised to allow for the choice."
    )


def costs(frontier: pd.DataFrame) -> Display:
    before, after = frontier.iloc[0], frontier[frontier["shipped"] == "yes"].iloc[0]
    rows = [
        [name, *(number(scale * side[column], digits) + unit for side in (before, after))]
        for column, (name, scale, digits, unit) in COSTS.items()
        if pd.notna(after[column])
    ]
    return Display(
        "Each output is set against the input of the same moment, so a delay counts as error too. "
        "F1 balances events that are missed against events that are invented.",
        ["Cost", "Unfiltered", "Filtered"],
        [("", rows)],
    )


def settings(frontier: pd.DataFrame) -> Display:
    def cells(row: Any) -> list[str]:
        is_full = row.attackers == "panel"
        return [
            row.filter + " (shipped)" * (row.shipped == "yes"),
            *(number(row.mean_error), number(1000 * row.delay, 0), percent(row.screened)),
            f"{percent(row.value)} {interval(row.low, row.high)}" * is_full,
            row.within_limits,
        ]

    return Display(
        "Every setting that was tried, with how often people are named right (%). The fast "
        "attacker only screens, and understates what all the attackers reach.",
        [
            "Filter",
            "Error (degrees)",
            "Delay (ms)",
            "Fast attacker",
            "All attackers",
            "Within limits",
        ],
        [("", [cells(row) for row in frontier.sort_values("mean_error").itertuples()])],
    )
