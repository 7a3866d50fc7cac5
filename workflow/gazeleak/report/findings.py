"""The report's findings in words. Each restates rows of a table, and claims no more."""

import math

import pandas as pd

from gazeleak.config.attackers import HIGHEST
from gazeleak.config.surfaces import surface_info
from gazeleak.report.wording import (
    attacker_label,
    headline,
    interval,
    judged,
    main_rows,
    people_or_recordings,
    percent,
    sharing,
    strongest,
    title,
)

SIGNIFICANT = 0.05
CLEARLY_MORE = 0.03
WORKING_MODEL = 0.8  # its error, as a share of the baseline's
MEANING = {
    "same recording": (
        "Enrolment and evaluation share a recording, so this may tell recordings apart rather "
        "than people."
    ),
    "recording unknown": (
        "The data name no recordings, so enrolment and evaluation may share one, and this may "
        "tell recordings apart rather than people."
    ),
    "another recording, same session": (
        "Enrolment and evaluation share a session, so how the device sat may count as much as who "
        "wore it."
    ),
    "another session": "Evaluation is on a session that the attacker never saw.",
}
UNCERTAIN = (
    "Enrolment and evaluation may share a session, so how the device sat may count as much as "
    "who wore it."
)


def identification(leakage: pd.DataFrame) -> list[tuple[str, str]]:
    """(protocol, finding): the highest rate of any attacker, and where none beat chance."""
    findings = []
    for protocol, rows in _highest_rows(leakage).groupby("protocol", sort=False):
        best = rows.sort_values("value", ascending=False, kind="stable").iloc[0]
        attacker = best["chosen"] if best["attacker"] == HIGHEST else best["attacker"]
        text = (
            f"The highest rate is {percent(best['value'])}% ({percent(best['low'])} to "
            f"{percent(best['high'])}%) among {best['n_people']} {people_or_recordings(rows)}, "
            f"where chance is {percent(best['chance'])}%: {title(best['surface'])}, by the "
            f"{attacker_label(attacker)}. {MEANING.get(sharing(rows), UNCERTAIN)}"
        )
        findings.append(
            (str(protocol), " ".join(filter(None, [text, _outdone(rows), _against_chance(rows)])))
        )
    return findings


def boundaries(leakage: pd.DataFrame) -> list[tuple[str, str]]:
    """(boundary, finding): the most that any attacker read there, under each protocol."""
    rows = _highest_rows(leakage)
    where = rows["surface"].map(lambda name: surface_info(name).boundary)
    findings = []
    for boundary, crossing in rows.groupby(where, sort=False):
        best = crossing.loc[crossing.groupby("protocol", sort=False)["value"].idxmax()]
        parts = [
            f"{percent(row['value'])}% {interval(row['low'], row['high'])} from "
            f"{title(row['surface'])} under {row['protocol']} ({sharing(pd.DataFrame([row]))}; "
            f"chance {percent(row['chance'])}%)"
            for row in best.to_dict("records")
        ]
        findings.append((f"Boundary: {boundary}", f"Attackers name {'; '.join(parts)}."))
    return findings


def _highest_rows(leakage: pd.DataFrame) -> pd.DataFrame:
    """An archive of format 1 has no attacker `highest`, so all its attackers' rows stand in."""
    rows = judged(main_rows(leakage))
    return headline(rows) if HIGHEST in set(rows["attacker"]) else rows


def _outdone(rows: pd.DataFrame) -> str:
    """A warning where the attacker that the tables feature is clearly not the strongest."""
    featured, highest = (pick(rows).set_index("surface") for pick in (headline, strongest))
    cases = [
        f"{surface_info(str(name)).title} ({attacker_label(row['attacker'])} "
        f"{percent(row['value'])}%, "
        f"{attacker_label(featured['attacker'][str(name)])} "
        f"{percent(featured['value'][str(name)])}%)"
        for name, row in highest.iterrows()
        if row["value"] > featured["value"][str(name)] + CLEARLY_MORE
    ]
    return f"The ladder's bars understate these: {'; '.join(cases)}." if cases else ""


def _against_chance(rows: pd.DataFrame) -> str:
    lowest_p = rows.groupby("surface", sort=False)["p_holm"].min()
    unproven = [surface_info(str(name)).title for name in lowest_p[lowest_p >= SIGNIFICANT].index]
    if not unproven:
        return ""
    people, tests = int(rows["n_people"].min()), int(rows.groupby("attacker").size().max())
    if tests / math.factorial(min(people, 20)) >= SIGNIFICANT:
        return (
            f"With {people} people, the test against chance cannot succeed however high a rate is."
        )
    which = "every surface" if len(unproven) == len(lowest_p) else "; ".join(unproven)
    return f"The test did not tell these from chance, which is no evidence of privacy: {which}."


def action_quality(utility: pd.DataFrame) -> list[tuple[str, str]]:
    rows = utility[utility["metric"] == "top1"].to_dict("records")
    rates = [
        f"{surface_info(row['surface']).title}, {percent(row['value'])}% "
        + interval(row["low"], row["high"])
        for row in rows
    ]
    if not rows:
        return []
    baseline = f"Always naming the commonest action gives {percent(rows[0]['baseline'])}%."
    text = f"How often the action is named right: {'; '.join(rates)}. {baseline}"
    if rows[0]["shared_recording"] == "yes":
        text += " Training and test share people and recordings, so new ones may score lower."
    return [("action", text)]


def gaze_quality(utility: pd.DataFrame) -> list[tuple[str, str]]:
    """How good the gaze model is: a model that learnt nothing says little of a working one."""
    findings = []
    for row in utility[(utility["surface"] == "gaze") & (utility["protocol"] == "all")].to_dict(
        "records"
    ):
        text = (
            f"The MAE's gaze is off by {row['value']:.1f} degrees on gallery people; always "
            f"predicting the mean gaze is off by {row['baseline']:.1f}."
        )
        if row["high"] >= WORKING_MODEL * row["baseline"]:
            text += (
                " That is little better, if at all, so its outputs say little about what a "
                "working gaze model would leak."
            )
        findings.append(("gaze", text))
    return findings
