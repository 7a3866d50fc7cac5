"""A verdict in words."""

from collections.abc import Mapping
from typing import Any

import pandas as pd

from gazeleak.config.attackers import HIGHEST
from gazeleak.report.findings import MEANING, UNCERTAIN
from gazeleak.report.wording import attacker_label, judged, percent, sharing


def verdict_findings(verdict: Mapping[Any, Any], leakage: pd.DataFrame) -> list[tuple[str, str]]:
    """The verdict, and then the highest attack under each protocol."""
    wanted = {"attacker": HIGHEST, "metric": "top1", "window": verdict["window"]}
    rows = judged(leakage[(leakage[list(wanted)] == pd.Series(wanted)).all(axis=1)])
    findings = [(str(key), _protocol(row)) for key, row in rows.groupby("protocol", sort=False)]
    if apart := _recordings_told_apart(rows):
        findings.append(("Sessions", apart))
    return [("Verdict", verdict_text(verdict)), *findings]


def _protocol(rows: pd.DataFrame) -> str:
    row = rows.iloc[0]
    test = "" if row["p_value"] < 0.05 else " The test did not tell that from chance."
    return (
        f"{_rate(dict(row))} The most exposed person is named {percent(row['highest_person'])}% of "
        f"the time.{test} {MEANING.get(sharing(rows), UNCERTAIN)}"
    )


def _rate(row: Mapping[Any, Any]) -> str:
    return (
        f"{percent(row['value'])}% ({percent(row['low'])} to {percent(row['high'])}%) are named "
        f"right among {row['n_people']} people, where chance is {percent(row['chance'])}%."
    )


def _recordings_told_apart(rows: pd.DataFrame) -> str:
    within, across = rows[rows["shared_session"] != "no"], rows[rows["shared_session"] == "no"]
    if across.empty or not (within["p_value"] < 0.05).any() or (across["p_value"] < 0.05).any():
        return ""
    return (
        "Recordings were told apart, but these attackers did not recognise people in another "
        "session."
    )


def verdict_text(verdict: Mapping[Any, Any]) -> str:
    text = (
        f"under {verdict['protocol']}, at a window of {verdict['window']}, the highest rate "
        f"comes from the {attacker_label(verdict['attacker'])}: {_rate(verdict)}"
    )
    if pd.isna(verdict["outcome"]):
        return f"No budget was given. {text[0].upper()}{text[1:]}"
    budget = f"the budget of {percent(verdict['budget'])}%"
    if verdict["outcome"] == "over":
        return f"OVER {budget}; {text}"
    if verdict["outcome"] == "under":
        return f"UNDER {budget}; {text} A stronger attacker may reach more."
    if isinstance(verdict["doubt"], str) and verdict["doubt"]:
        why = f"That does not settle it, since {verdict['doubt']}."
    elif pd.isna(verdict["people_needed"]):
        why = (
            "The rate is so near the budget that even 2,000 people like these would not settle it."
        )
    else:
        why = f"It would take about {int(verdict['people_needed'])} people like these."
    return f"CANNOT TELL for {budget}; {text} {why}"
