"""A verdict in words."""

from collections.abc import Mapping
from typing import Any

import pandas as pd

from gazeleak.config.attackers import HIGHEST
from gazeleak.io.errors import VERDICT_WORDS
from gazeleak.report.sources import Sources
from gazeleak.report.wording import (
    Findings,
    attacker_label,
    distinct_protocols,
    judged,
    meaning,
    percent,
    protocol_label,
    rate_text,
    tested_on,
    window_text,
)


def protocol_findings(sources: Sources) -> Findings:
    """The highest attack under each protocol."""
    rows = distinct_protocols(verdict_rows(sources))
    findings = [(tested_on(row), _protocol(row)) for _, row in rows.groupby("protocol", sort=False)]
    if apart := _recordings_told_apart(rows):
        findings.append(("Sessions", apart))
    return findings


def verdict_rows(sources: Sources, variant: str = "main") -> pd.DataFrame:
    """The rows of a command's highest attack, at the verdict's window."""
    leakage, window = sources.table("leakage"), sources.table("verdict")["window"].item()
    wanted = {"attacker": HIGHEST, "metric": "top1", "window": window, "variant": variant}
    return judged(leakage[(leakage[list(wanted)] == pd.Series(wanted)).all(axis=1)])


def verdict_of(sources: Sources) -> dict[Any, Any]:
    """A command's verdict, with how much the attacker has `seen`, and in which `test`."""
    verdict, rows = sources.table("verdict").to_dict("records")[0], verdict_rows(sources)
    test = tested_on(rows[rows["protocol"] == verdict["protocol"]])
    return verdict | {"seen": seen_text(sources.table("curves"), verdict["window"]), "test": test}


def seen_text(curves: pd.DataFrame, window: int) -> str:
    seconds = curves.loc[(curves["curve"] == "observed") & (curves["x"] == window), "seconds"].max()
    return window_text(window) if pd.isna(seconds) else f"{seconds:.3g} s of gaze"


def _protocol(rows: pd.DataFrame) -> str:
    row = rows.iloc[0]
    test = "" if row["p_value"] < 0.05 else " The test did not tell that from chance."
    return (
        f"Under the protocol {row['protocol']}, {rate_text(row)} are named right, and the most "
        f"exposed person {percent(row['highest_person'])}% of the time.{test} {meaning(rows)}"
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
    seen = verdict.get("seen") or window_text(verdict["window"])
    test = (verdict.get("test") or protocol_label(verdict["protocol"])).lower()
    text = (
        f"From {seen}, tested on {test}, the best attack names the right one of "
        f"{verdict['n_people']} "
        f"people {percent(verdict['value'])}% of the time (95% interval {percent(verdict['low'])} "
        f"to {percent(verdict['high'])}%). Guessing gives {percent(verdict['chance'])}%. That "
        f"attack is the {attacker_label(verdict['attacker'])}."
    )
    if pd.isna(verdict["outcome"]):
        return f"No budget was given. {text}"
    budget = f"the budget of {percent(verdict['budget'])}%"
    word = VERDICT_WORDS[verdict["outcome"]]
    if verdict["outcome"] == "over":
        return f"{word} {budget}. {text}"
    if verdict["outcome"] == "under":
        return f"{word} {budget}. {text} A stronger attacker may reach more."
    if isinstance(verdict["doubt"], str) and verdict["doubt"]:
        why = f"That does not settle it, since {verdict['doubt']}."
    elif pd.isna(verdict["people_needed"]):
        why = (
            "The rate is so near the budget that even 2,000 people like these would not settle it."
        )
    else:
        why = f"To settle it would take about {int(verdict['people_needed'])} people like these."
    return f"{word} whether it is within {budget}. {text} {why}"
