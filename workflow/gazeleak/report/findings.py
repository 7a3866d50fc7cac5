"""The report's findings in words. Each restates rows of a table, and claims no more."""

import math

import pandas as pd

from gazeleak.report.wording import (
    attacker_label,
    attacker_of,
    distinct_protocols,
    interval,
    judged,
    main_rows,
    meaning,
    people_or_recordings,
    percent,
    rate_text,
    sample_text,
    strongest,
    tested_on,
    title,
)

SIGNIFICANT = 0.05
CLEARLY_MORE = 0.03
WORKING_MODEL = 0.8  # its error, as a share of the baseline's


def identification(leakage: pd.DataFrame) -> list[tuple[str, str]]:
    """For each protocol: the highest rate of any attacker, and where none beat chance."""
    findings = []
    for _, rows in distinct_protocols(highest_rows(leakage)).groupby("protocol", sort=False):
        best = rows.sort_values("value", ascending=False, kind="stable").iloc[0]
        text = (
            f"The highest rate is {rate_text(best)} among {best['n_people']} "
            f"{people_or_recordings(rows)}, where chance is {percent(best['chance'])}%. It is "
            f"from “{title(best['surface'])}”, by the {attacker_label(attacker_of(best))}."
        )
        words = [text, meaning(rows), _against_chance(rows)]
        findings.append((tested_on(rows), " ".join(filter(None, words))))
    return findings


def highest_rows(leakage: pd.DataFrame) -> pd.DataFrame:
    """An archive of format 1 has no attacker `highest`, so its best attacker's rows stand in."""
    return strongest(judged(main_rows(leakage)))


def longer_look(curves: pd.DataFrame) -> list[tuple[str, str]]:
    """The surface that gains most from a longer look, under the last protocol."""
    rows = curves[curves["protocol"].isin(curves["protocol"][-1:])].sort_values("x", kind="stable")
    by_surface = rows.groupby("surface")["value"]
    if not len(gains := by_surface.last() - by_surface.first()) or gains.max() < CLEARLY_MORE:
        return []
    first, *_, last = rows[rows["surface"] == gains.idxmax()].to_dict("records")
    text = (
        f"A longer look adds most to “{title(last['surface'])}”: {percent(first['value'])}% from "
        f"{sample_text(rows)}, and {rate_text(last)} from {last['x']} times as much."
    )
    return [(tested_on(rows), text)]


def recovered(recovery: pd.DataFrame) -> list[tuple[str, str]]:
    rows = recovery[recovery["metric"] == "correlation"]
    used, mean = rows[rows["used"] == "yes"], rows[rows["method"] == "mean_eye"]
    if used.empty or mean.empty:
        return []
    text = (
        f"The recovered pictures correlate {used['value'].iloc[0]:.2f} with the true ones, where "
        f"1 is perfect. Always guessing the mean eye gives {mean['value'].iloc[0]:.2f}."
    )
    return [("Likeness", text)]


def _against_chance(rows: pd.DataFrame) -> str:
    lowest_p = rows.groupby("surface", sort=False)["p_holm"].min()
    unproven = [title(name) for name in lowest_p[lowest_p >= SIGNIFICANT].index]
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
        f"{title(row['surface'])}, {percent(row['value'])}% " + interval(row["low"], row["high"])
        for row in rows
    ]
    if not rows:
        return []
    baseline = f"Always naming the commonest action gives {percent(rows[0]['baseline'])}%."
    text = f"How often the action is named right: {'; '.join(rates)}. {baseline}"
    if rows[0]["shared_recording"] == "yes":
        text += " Training and test share people and recordings, so new ones may score lower."
    return [("Actions", text)]


def gaze_quality(utility: pd.DataFrame) -> list[tuple[str, str]]:
    """How good the gaze model is: a model that learnt nothing says little of a working one."""
    findings = []
    for row in utility[(utility["surface"] == "gaze") & (utility["protocol"] == "all")].to_dict(
        "records"
    ):
        text = (
            f"The masked autoencoder's gaze is off by {row['value']:.1f} degrees on gallery "
            "people; always "
            f"predicting the mean gaze is off by {row['baseline']:.1f}."
        )
        if row["high"] >= WORKING_MODEL * row["baseline"]:
            text += (
                " That is little better, if at all, so its outputs say little about what a "
                "working gaze model would leak."
            )
        findings.append(("Gaze error", text))
    return findings
