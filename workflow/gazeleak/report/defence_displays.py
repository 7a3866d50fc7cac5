"""The defences as a reader sees them: their headline table, and the choice in words."""

from typing import Any

import pandas as pd

from gazeleak.config.defences import defence_info
from gazeleak.report.displays import Display
from gazeleak.report.sources import Sources
from gazeleak.report.wording import (
    attacker_label,
    interval,
    judged,
    percent,
    protocol_label,
    sharing,
    title,
)

WAYS = {"clean": "enrolled on clean data", "same": "retrained"}


def utility_text(value: float, metric: str) -> str:
    if pd.isna(value):
        return ""
    return f"{value:.2f}" if metric == "angular_error" else percent(value)


def _delay(row: Any) -> str:
    return f"{row['delay']:.3g} {row['delay_unit']}" if row["delay"] else ""


def defences(table: pd.DataFrame) -> Display:
    """A line for each point, with the highest rate of each way to attack it."""
    groups = []
    for (surface, protocol), rows in judged(table).groupby(["surface", "protocol"], sort=False):
        lines, windows = [], sorted(set(rows["window"]))
        # Every sweep starts from the same point, which the most thorough one stands for.
        bare = rows[rows["strength"] == 0]
        bare = bare[bare["defence"] == bare["defence"].value_counts(sort=False).idxmax()]
        points = pd.concat([bare, rows[rows["strength"] > 0]])
        for (name, strength), point in points.groupby(["defence", "strength"], sort=False):
            single, first = point[point["window"] == 1], point.iloc[0]
            ways = single.groupby("enrolled_on")["value"].max().reindex(list(WAYS))
            heads = point[point["headline"] == "yes"].set_index("window")
            rates = [
                f"{percent(head['value'])} {interval(head['low'], head['high'])}"
                for head in (heads.loc[1], heads.loc[windows[-1]])
            ]
            utility = utility_text(first["utility"], first["utility_metric"])
            label = [defence_info(str(name)).label, first["setting"]] if strength else ["None", ""]
            lines.append([*label, *map(percent, ways), *rates, utility, _delay(first)])
        heading = (
            f"{title(surface)}, {protocol_label(protocol).lower()} ({protocol}; "
            f"chance {percent(rows['chance'].min())}; a window of {windows[-1]})"
        )
        groups.append((heading, lines))
    is_error = "angular_error" in set(table["utility_metric"])
    return Display(
        "Top-1 identification (%) from one sample by the best attacker of each kind: enrolled on "
        "clean data, and retrained on defended data. The headline is the higher, with its 95% "
        "interval over people. "
        + ("Gaze error is in degrees." if is_error else "Action is top-1 (%) under segments."),
        [
            *["Defence", "Setting", "Clean", "Retrained", "Headline", "Over the window"],
            *["Gaze error" if is_error else "Action", "Delay"],
        ],
        groups,
        text_columns=2,
    )


def setting_text(row: Any) -> str:
    if row["defence"] == "none":
        return "no defence"
    return f"{defence_info(row['defence']).label}, {row['setting']}"


def choices(table: pd.DataFrame) -> Display:
    def cells(row: Any) -> list[str]:
        start = [title(row["surface"]), row["outcome"]]
        if pd.isna(row["defence"]):
            return [*start, "", str(row["window"]), percent(row["budget"]), "", ""]
        rate = f"{percent(row['value'])} {interval(row['low'], row['high'])}"
        utility = utility_text(row["utility"], row["utility_metric"])
        return [
            *start,
            setting_text(row),
            str(row["window"]),
            percent(row["budget"]),
            rate,
            utility,
        ]

    rows = [cells(row) for row in table.to_dict("records")]
    return Display(
        "The cheapest setting for each budget. A defence is chosen on half of the gallery's "
        "people, and its rate (%), its utility and the outcome are those of the other half. A "
        "surface with no defence is judged on everyone.",
        ["Surface", "Outcome", "Setting", "Window", "Budget", "Top-1", "Utility"],
        [("", rows)] if rows else [],
        text_columns=3,
    )


def _doubt(row: Any) -> str:
    doubt = row.get("doubt")
    is_given = isinstance(doubt, str) and doubt
    return doubt if is_given else "its interval reaches the budget; more people would narrow that"


def choice_text(row: Any) -> str:
    budget, outcome = f"the budget of {percent(row['budget'])}%", row["outcome"]
    if outcome == "too few people":
        return "There are too few people to choose a setting on some and judge it on others."
    if outcome == "none":
        return (
            f"No setting meets {budget}: under each, some attacker reached it on the "
            f"{row['n_choosing']} people who were used to choose."
        )
    opening = {
        "under": f"The cheapest setting that meets {budget} is: {setting_text(row)}.",
        "undecided": f"No setting is shown to meet {budget}. The cheapest candidate "
        f"({setting_text(row)}) is undecided, since {_doubt(row)}.",
        "over": f"No setting is shown to meet {budget}. The cheapest candidate "
        f"({setting_text(row)}) is over it on other people.",
    }[outcome]
    among = (
        f"It was chosen on {row['n_choosing']} people. On the other {row['n_reported']}"
        if row["n_choosing"]
        else f"On all {row['n_reported']} people"
    )
    text = (
        f"{opening} {among}, "
        f"the {attacker_label(row['attacker'])} ({WAYS[row['enrolled_on']]}, reading "
        f"{row['reads']}) "
        f"names {percent(row['value'])}% {interval(row['low'], row['high'])} under "
        f"{row['protocol']} ({sharing(pd.DataFrame([row]))}; chance {percent(row['chance'])}%)."
    )
    if pd.notna(row["utility"]) and row["defence"] != "none":
        now, before = (
            utility_text(row[key], row["utility_metric"])
            for key in ("utility", "undefended_utility")
        )
        is_error = row["utility_metric"] == "angular_error"
        cost = (
            f"Gaze error is {now} degrees" if is_error else f"Actions are named {now}% of the time"
        )
        text += f" {cost}, against {before} with no defence."
    return text + (f" It adds a delay of {_delay(row)}." if row["delay"] else "")


def choice_findings(sources: Sources) -> list[tuple[str, str]]:
    return [
        (f"{title(row['surface'])}, at a window of {row['window']}", choice_text(row))
        for row in sources.table("defences_choice").to_dict("records")
    ]
