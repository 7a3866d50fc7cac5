"""A page's first screen: the answer, one picture of the rates, its limits, and what to do next."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any

import pandas as pd

from gazeleak.config.filters import parse_chain
from gazeleak.config.surfaces import LOGGED, SURFACES
from gazeleak.report import answers, protection
from gazeleak.report.defence_displays import setting_text
from gazeleak.report.findings import SIGNIFICANT, highest_rows
from gazeleak.report.sources import Sources
from gazeleak.report.verdicts import verdict_of, verdict_rows, verdict_text
from gazeleak.report.wording import (
    NO_ATTACKS,
    distinct_protocols,
    judged,
    main_rows,
    meaning,
    only_highest,
    people_or_recordings,
    percent,
    rate_text,
    sample_text,
    sharing,
    strongest,
    tested_on,
    title,
)

Row = Mapping[Any, Any]  # with a rate's `value` and `chance`, and perhaps its `low` and `high`

# From the sensor to the output. A point's rate is the highest of its surfaces'.
POINTS = {
    "An ordinary picture of the eye": ["crop"],
    "The lensless sensor's blur": ["lensless", "reconstruction"],
    "Numbers inside the gaze model": ["embedding", "gspl", "pca", "bottleneck"],
    "The exact gaze direction": ["gaze"],
    "Gaze rounded to a coarse grid": ["token"],
    "What that rounding leaves out": ["residual"],
    "The tracker's own log": ["logged"],
    "Gaze resampled for an app": ["raw"],
    "Statistics of the movements": ["engineered"],
    "Heatmaps of gaze": ["heatmap"],
    "Numbers inside an app's model": ["raw_embedding", "engineered_embedding", "heatmap_embedding"],
}
CONTROLS = {
    "lensless": "The lensless sensor's blur",
    "cues": "Only the picture's position and brightness",
    "lensless_minus_cues": "The blur, less what position and brightness explain",
    "lensless_resnet": "The blur at full size, through a standard network",
}
MOST_LINES = 8
MEETS = {"under": "meets the budget", "undecided": "may still be over the budget"}
FOUND = "These data identify people better than guessing does."
UNSHOWN = "These data are not shown to identify people better than guessing does."
NO_PROOF = (
    "The rates hold for this many people, and would be lower in a larger group. They are what "
    "these attackers reached, so even a low rate is no proof of privacy: a stronger attacker, or a "
    "longer look, may name more people."
)
NEXT = {
    "over": "Do not release these data as they are. Run the audit with --explain to see what "
    "leaks. For gaze logs, the command “gazeleak protect” looks for a filter.",
    "undecided": "Treat these data as over the budget until that is settled. The command "
    "“gazeleak plan” says how many people to record.",
    "under": "Check that real use gives an attacker no longer a look than this, and run "
    "“gazeleak compare” on each new release.",
    "": "Decide the highest rate that you accept, and give it as --budget to get a verdict.",
}


@dataclass(frozen=True)
class Summary:
    """Each of the `lines` has a rate, or None, for each of the `columns`."""

    answer: str
    evidence: str
    limits: str = NO_PROOF
    advice: str = ""
    columns: Sequence[str] = ()
    lines: Mapping[str, Sequence[Row | None]] = field(default_factory=dict)
    outcome: str = ""  # over, undecided or under, if there is a verdict
    budget: float | None = None
    is_flow: bool = False  # data pass from each line to the next


NOTHING = Summary("Nothing could be measured.", f"That is because {NO_ATTACKS}.", "")


def _top(rows: pd.DataFrame) -> Row | None:
    return rows.sort_values("value", kind="stable").to_dict("records")[-1] if len(rows) else None


def _plain(surface: Any) -> str:
    return next((label for label, own in POINTS.items() if own[0] == surface), title(surface))


def _ends(rows: pd.DataFrame) -> list[pd.DataFrame]:
    """The rows of the protocol that shares least between its sides, and of the one that most."""
    groups = [own for _, own in distinct_protocols(rows).groupby("protocol", sort=False)]
    groups.sort(
        key=lambda own: sum("no" in set(own[f"shared_{u}"]) for u in ("recording", "session"))
    )
    return [groups[-1], groups[0]] if len(groups) > 1 else groups


def _caveat(rows: pd.DataFrame) -> str:
    return NO_PROOF if sharing(rows) == "another session" else f"{meaning(rows)} {NO_PROOF}"


def of_study(sources: Sources) -> Summary:
    if (rows := highest_rows(sources.table("leakage"))).empty:
        return NOTHING
    own = {name: [name] for name in rows["surface"].unique() if name not in SURFACES}
    ends = _ends(rows)
    lines = {
        label: [_top(end[end["surface"].isin(surfaces)]) for end in ends]
        for label, surfaces in (POINTS | own).items()
    }
    lines = {label: rates for label, rates in lines.items() if any(rates)}
    if not (first := {label: rates[0] for label, rates in lines.items() if rates[0]}):
        return NOTHING
    found = sum(r["p_holm"] < SIGNIFICANT or r["low"] > r["chance"] for r in first.values())
    label, top = max(first.items(), key=lambda item: item[1]["value"])
    who, count = people_or_recordings(rows), "All" if found == len(first) else f"{found} of the"
    answer = (
        f"{count} {len(first)} kinds of data that were tested on "
        f"{tested_on(ends[0]).lower()} identify {who} better than guessing does."
        + " For the rest, this test cannot tell."
        * (found < len(first))
        if found
        else f"These data cannot show whether {who} are identified better than by guessing."
    )
    evidence = (
        f"Tested on {tested_on(ends[0]).lower()}, the highest rate is from "
        f"{label[0].lower() + label[1:] if label in POINTS else label}. Given "
        f"{sample_text(sources.table('curves') if 'curves' in sources else rows)}, the best attack "
        f"names the right one of {top['n_people']} {who} {rate_text(top)} of the time. Guessing "
        f"gives {percent(top['chance'])}%."
    )
    advice = (
        "Treat each kind of data that beats guessing as personal data. The command "
        "“./run defences” measures what lowers a rate, and at what price."
    )
    columns = [tested_on(end) for end in ends]
    return Summary(answer, evidence, _caveat(ends[0]), advice, columns, lines, is_flow=True)


def _outcome(row: Row) -> str:
    return row["outcome"] if isinstance(row["outcome"], str) else ""


def _budget(row: Row) -> float | None:
    return None if pd.isna(row["budget"]) else float(row["budget"])


def _split(text: str) -> tuple[str, str]:
    """A verdict's first sentence, and the rest."""
    answer, _, evidence = text.partition(". ")
    return f"{answer}.", evidence


def of_audit(sources: Sources) -> Summary:
    verdict, rows = verdict_of(sources), verdict_rows(sources)
    groups = distinct_protocols(rows).groupby("protocol", sort=False)
    answer, evidence = _split(verdict_text(verdict))
    if not _outcome(verdict):
        is_found = verdict["low"] > verdict["chance"]
        answer = FOUND if is_found else UNSHOWN
    is_table = (name := rows["surface"].iloc[0]) != LOGGED
    seen = f"the values in your table “{name}”" if is_table else "your gaze logs, as recorded"
    return Summary(
        answer,
        f"The attacker sees {seen}. {evidence}"
        + " A sample is one row of that table." * (is_table and "sample" in verdict["seen"]),
        _caveat(rows[rows["protocol"] == verdict["protocol"]]),
        NEXT[_outcome(verdict)],
        [f"From {verdict['seen']}"],
        {f"Tested on {tested_on(own).lower()}": [_top(own)] for _, own in groups},
        _outcome(verdict),
        _budget(verdict),
    )


def of_filter(sources: Sources) -> Summary:
    verdict = verdict_of(sources)
    sides = [verdict_rows(sources, variant) for variant in ("unfiltered", "main")]
    before, after = (rows[rows["protocol"] == verdict["protocol"]] for rows in sides)
    advice = (
        "Ship filter.py or filter.h. Any added noise comes from a key, which must stay on the "
        "device: whoever has the key can take the noise out again."
        if _outcome(verdict) in ("under", "")
        else "Do not rely on this filter for the budget. Allow more error or delay, or release "
        "less. If the verdict is that it cannot tell, record more people."
    )
    answer, evidence = _split(verdict_text(verdict))
    return Summary(
        protection.shortfall(verdict) + answer,
        f"{evidence} The filter is: {parse_chain(verdict['filter']).words}. "
        + protection.cost_text(verdict),
        _caveat(after),
        advice,
        [f"From {verdict['seen']}"],
        {"Without the filter": [_top(before)], "With the filter": [_top(after) and verdict]},
        _outcome(verdict),
        _budget(verdict),
    )


def of_comparison(sources: Sources) -> Summary:
    table = sources.table("comparison")
    row = table.to_dict("records")[0]
    outcome = {"worse": "over", "no worse": "under"}.get(row["outcome"], "undecided")
    advice = {
        "over": "Audit the new data with --explain to see what leaks, before you release them.",
        "under": "Audit the new data with --budget to learn whether the rate itself is acceptable.",
        "undecided": "Do not count this as a pass. Record more people, or more of each.",
    }
    return Summary(
        *_split(answers.comparison_text(table)),
        _caveat(table[:1]),
        advice[outcome],
        [tested_on(table[:1])],
        {
            f"The {side} release": [{"value": row[side], "chance": row["chance"]}]
            for side in ("old", "new")
        },
        outcome,
    )


def of_defences(sources: Sources) -> Summary:
    table, choices = sources.table("defences"), sources.table("defences_choice")
    if table.empty or choices.empty:
        return NOTHING
    bare = judged(table[(table["headline"] == "yes") & (table["strength"] == 0)])
    lines: dict[str, list[Row | None]] = {}
    choices = choices.sort_values("window", kind="stable").drop_duplicates("surface", keep="last")
    for row in choices.to_dict("records"):
        own = bare[(bare["surface"] == row["surface"]) & (bare["window"] == row["window"])]
        chosen = row if pd.notna(row["defence"]) and row["outcome"] != "over" else None
        result = "none of the defences tried is shown to meet the budget"
        if chosen:
            how = "undefended" if row["defence"] == "none" else f"with {setting_text(row)}"
            result = f"{how}, it {MEETS[row['outcome']]}"
        result += f" (budget {100 * row['budget']:g}%)" * (choices["budget"].nunique() > 1)
        lines[f"{_plain(row['surface'])}: {result}"] = [
            _top(own),
            None if row["defence"] == "none" else chosen,
        ]
    met = int((choices["outcome"] == "under").sum())
    seen = f"up to {most} samples" if (most := choices["window"].max()) > 1 else "one sample"
    budgets = " or ".join(f"{percent(each)}%" for each in choices["budget"].unique())
    return Summary(
        f"The budget is shown to be met for {met} of {len(choices)} "
        f"kind{'s' * (len(choices) > 1)} of data.",
        f"The budget is the highest rate allowed, here {budgets}. It is met only if the rate's "
        f"whole interval is under it. The attacker chooses among {bare['n_people'].max()} people, "
        f"and sees {seen} at once. Guessing gives about {percent(bare['chance'].min())}%.",
        f"No defence here has a formal guarantee. {NO_PROOF}",
        "A defence makes data less useful. “The choice for the budget”, below, says how much.",
        ["Undefended", "Defended"],
        lines,
        budget=choices["budget"].iloc[0] if choices["budget"].nunique() == 1 else None,
    )


def of_controls(sources: Sources) -> Summary:
    if (rows := main_rows(sources.table("controls")).query("attacker == 'mlp'")).empty:
        return NOTHING
    rows = rows[rows["protocol"].isin(rows.loc[rows["surface"] == "lensless", "protocol"][:1])]
    lines = {label: [_top(rows[rows["surface"] == name])] for name, label in CONTROLS.items()}
    if not (blur := lines[CONTROLS["lensless"]][0]):
        return NOTHING
    return Summary(
        "These experiments ask whether the lensless camera's leak has a trivial cause.",
        f"From one frame of the sensor's blur, the attacker of the study that we reproduce "
        f"names the right one of {blur['n_people']} {people_or_recordings(rows)} "
        f"{rate_text(blur)} of the time. Guessing gives {percent(blur['chance'])}%. If the rate "
        "stays high once a cause is taken out, that cause is not the whole leak.",
        f"{meaning(rows)} That attacker is weak, so a low rate here is no proof of privacy.",
        "Take rates for a privacy claim from the main report, which tries stronger attackers.",
        [tested_on(rows)],
        {label: rates for label, rates in lines.items() if any(rates)},
    )


def of_variants(sources: Sources) -> Summary:
    if (rows := judged(sources.table("variants"))).empty:
        return NOTHING
    rows = _ends(only_highest(rows))[0]
    groups = rows.groupby(["surface", "variant"], sort=False)
    ranked = sorted(groups, key=lambda group: list(rows["surface"]).index(group[0][0]))
    lines = {f"{_plain(surface)}: “{name}”": [_top(own)] for (surface, name), own in ranked}
    top = strongest(rows).sort_values("value").iloc[-1]
    return Summary(
        f"Across the variants, the right person is named {percent(rows['value'].min())}% to "
        f"{percent(top['value'])}% of the time.",
        "A variant is a named change to the settings, and “main” is the run without any. "
        f"The highest rate is for “{_plain(top['surface'])}” in “{top['variant']}”. From one "
        f"sample, the best attack names the right one of {top['n_people']} "
        f"{people_or_recordings(rows)} {rate_text(top)} of the time. Guessing gives "
        f"{percent(top['chance'])}%.",
        _caveat(rows),
        "Judge a change by its difference from “main” under “Beside the main run”, below.",
        [tested_on(rows)],
        dict(list(lines.items())[:MOST_LINES]),
    )
