"""The answers that follow a verdict, in words and in tables."""

from collections.abc import Iterator
from typing import Any

import pandas as pd

from gazeleak.config.attackers import HIGHEST
from gazeleak.report.displays import Display
from gazeleak.report.sources import Sources
from gazeleak.report.verdicts import seen_text
from gazeleak.report.wording import (
    Findings,
    attacker_label,
    distinct_protocols,
    interval,
    meaning,
    number,
    p_value,
    percent,
    rate_text,
    tested_on,
)

MOST_SHOWN, MOST_NAMED = 20, 3  # of the ranked columns, in a table or figure, and in a sentence
VALIDATED_TIMES = 4  # the gallery: as far as a projection has been checked on real people
TRAIT_ATTACKERS = {
    "linear": "ridge regression",
    "whitened": "whitened regression",
    "kernel": "kernel regression",
    "screened": "best single column",
    HIGHEST: "highest attack",
}
OUTCOMES = {
    "worse": "WORSE. The new release leaks more than the old, beyond the {} points allowed.",
    "no worse": "NO WORSE. The new release does not leak more than the old, within the margin of "
    "{} points.",
    "undecided": "CANNOT TELL whether the new release is within {} points of the old.",
}


def at_verdict(sources: Sources, name: str) -> tuple[pd.Series, pd.DataFrame]:
    """The verdict, and a table's rows under its protocol."""
    verdict, table = sources.table("verdict").iloc[0], sources.table(name)
    return verdict, table[table["protocol"] == verdict["protocol"]]


def longer_findings(sources: Sources) -> Iterator[tuple[str, str]]:
    verdict, curves = at_verdict(sources, "curves")
    longest = curves[curves["curve"] == "observed"].iloc[-1]
    if longest["x"] > verdict["window"]:
        seen = seen_text(curves, longest["x"])
        yield "A longer look", f"From {seen}, the best attack names {rate_text(longest)}."


def verification_findings(sources: Sources) -> Iterator[tuple[str, str]]:
    verdict, rows = at_verdict(sources, "leakage")
    rows = rows[(rows["window"] == verdict["window"]) & rows["metric"].str.fullmatch("eer|tar_.*")]
    if len(rows):
        yield "Checking a claimed identity", _verification(rows)


def projection_findings(sources: Sources) -> Iterator[tuple[str, str]]:
    verdict, curves = at_verdict(sources, "curves")
    rows = curves[(curves["curve"] == "projected") & (curves["window"] == verdict["window"])]
    if len(rows):
        yield "A projection", _projection(rows.iloc[-1], verdict["n_people"])


def column_findings(sources: Sources) -> Iterator[tuple[str, str]]:
    if "columns" in sources:
        before = sources.table("verdict")["value"].item()
        yield "What leaks", _leaks(sources.table("columns"), before)


def trait_findings(sources: Sources) -> Iterator[tuple[str, str]]:
    if "attributes" in sources:
        rows = sources.table("attributes").query("attacker == @HIGHEST").to_dict("records")
        yield from ((f"The trait {row['attribute']}", _trait(row)) for row in rows)


def _verification(rows: pd.DataFrame) -> str:
    equal, *others = rows.to_dict("records")
    accepts = [
        f" When {100 * row['chance']:g}% of impostors are accepted, so are "
        f"{percent(row['value'])}% "
        "of the right people."
        for row in others
    ]
    return f"The equal-error rate is {rate_text(equal)}, where 50% means no leak.{''.join(accepts)}"


def _projection(row: pd.Series, gallery: int) -> str:
    beyond = (
        f" Beyond {VALIDATED_TIMES} times the gallery, the method is validated by simulation only."
    ) * bool(row["x"] > VALIDATED_TIMES * gallery)
    return (
        f"Among {row['x']:,} people, the best attack is projected to name {rate_text(row)}. That "
        f"is no measurement: it assumes people like these {gallery}, as much enrolment, and an "
        f"attacker who gains nothing from having more people to learn from.{beyond}"
    )


def _leaks(table: pd.DataFrame, before: float) -> str:
    leading = ", ".join(
        f"{row.column!s} ({percent(row.alone)}%)" for row in table[:MOST_NAMED].itertuples()
    )
    text = f"Most telling first, with what a fast attacker names from each alone: {leading}."
    if not len(removed := table[table["removed"] == "yes"]):
        return f"{text} Removing the leading ones, short of all, lowers nothing."
    after = rate_text(
        {name: removed[f"removed_{name}"].iloc[0] for name in ("value", "low", "high")}
    )
    return (
        f"{text} Without {', '.join(map(str, removed['column']))}, all the attackers together "
        "reach "
        f"{after}, against {percent(before)}% now. That set was chosen on these same data."
    )


def _trait(row: dict[Any, Any]) -> str:
    if row["metric"] == "balanced":
        text = (
            f"For people whom it never saw, the best attack is right {rate_text(row)} of the time, "
            f"with each category counting alike. Guessing gives {percent(row['chance'])}%."
        )
    else:
        text = (
            f"For people whom it never saw, the best attack's answers correlate {row['value']:.2f} "
            f"({row['low']:.2f} to {row['high']:.2f}) with the truth. Guessing gives 0."
        )
    test = (
        f"p {'< 0.002' if row['p_value'] < 0.002 else '= ' + p_value(row['p_value'])}, "
        f"{row['n_people']} people"
    )
    if row["p_value"] < 0.05:
        return f"It can be inferred ({test}). {text}"
    return f"These attackers did not infer it ({test}), which does not show that nobody can. {text}"


def comparison_text(table: pd.DataFrame) -> str:
    """The verdict, which is that of the table's first row."""
    first = table.iloc[0]
    text = f"{OUTCOMES[first['outcome']].format(percent(first['margin']))} {_change(table[:1])}"
    if first["outcome"] == "undecided":
        doubt = first["doubt"] if isinstance(first["doubt"], str) else None
        text += (
            f" That does not settle it, since {doubt}."
            if doubt
            else " More people would narrow that."
        )
    elif first["outcome"] == "no worse":
        text += " That says nothing of whether either rate is low enough."
    return text


def comparison_findings(sources: Sources) -> Findings:
    """The change under each protocol but the verdict's."""
    table, findings = sources.table("comparison"), []
    for _, rows in distinct_protocols(table).groupby("protocol", sort=False):
        if not rows[["value", "new"]].equals(table[["value", "new"]][:1].set_index(rows.index)):
            findings.append((tested_on(rows), f"{_change(rows)} {meaning(rows)}"))
    return findings


def _change(rows: pd.DataFrame) -> str:
    row = rows.iloc[0]
    return (
        f"Tested on {tested_on(rows).lower()}, the best attack names the right one of "
        f"{row['n_people']} people {percent(row['old'])}% of the time in the old data, and "
        f"{percent(row['new'])}% in the new. The change is {100 * row['value']:+.1f} points (95% "
        f"interval {100 * row['low']:+.1f} to {100 * row['high']:+.1f}). Guessing gives "
        f"{percent(row['chance'])}%."
    )


def columns(table: pd.DataFrame) -> Display:
    rows = [
        [str(row.column), row.removed, *map(percent, (row.alone, row.without, row.lost))]
        for row in table[:MOST_SHOWN].astype({"removed": str}).itertuples()
    ]
    return Display(
        f"How often a fast attacker names the right person (%). With everything, it names "
        f"{percent(table['whole'].iloc[0])}%. columns.csv has all {len(table)} rows.",
        ["Column or group", "In the set to remove", "Alone", "Without it", "Lost without it"],
        [("", [list(map(str, row)) for row in rows])],
        text_columns=2,
    )


def attributes(table: pd.DataFrame) -> Display:
    rows = [
        [
            *(
                str(row["attribute"]),
                TRAIT_ATTACKERS[row["attacker"]],
                row["metric"],
                number(row["value"]),
            ),
            *(
                interval(row["low"], row["high"], 1, 2),
                number(row["chance"]),
                p_value(row["p_value"]),
            ),
        ]
        for row in table.to_dict("records")
    ]
    return Display(
        "Balanced accuracy for a category, and correlation for an amount, with 95% intervals over "
        "people. The p-value is how often shuffled traits did as well.",
        ["Trait", "Attacker", "Measure", "Value", "Over people", "Chance", "p"],
        [("", rows)],
        text_columns=3,
    )


def comparison(table: pd.DataFrame) -> Display:
    def cells(row: dict[Any, Any]) -> list[str]:
        sides = [
            f"{percent(row[s])} by the {attacker_label(row[f'{s}_attacker'])}"
            for s in ("old", "new")
        ]
        change = f"{100 * row['value']:+.1f} {interval(row['low'], row['high'])}"
        return [row["protocol"], row["outcome"], *sides, change, str(row["n_people"])]

    return Display(
        "The highest attack on each side (%), and the change in points with its 95% interval.",
        ["Protocol", "Outcome", "Old", "New", "Change", "People"],
        [("", list(map(cells, table.to_dict("records"))))],
        text_columns=4,
    )
