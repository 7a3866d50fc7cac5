"""Tables as a reader sees them: the same cells go to LaTeX and to the HTML page."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from typing import Any

import pandas as pd

from gazeleak.config.attackers import DERIVED, HIGHEST, STRONGEST, attacker_info
from gazeleak.config.surfaces import surface_info
from gazeleak.report.wording import (
    METHODS,
    METRICS,
    REPEATS,
    attacker_label,
    distinct_protocols,
    headline,
    interval,
    is_single_probe,
    judged,
    main_rows,
    number,
    p_value,
    papers_rows,
    percent,
    repeated_rates,
    sharing,
    tested_on,
    title,
)


@dataclass(frozen=True)
class Display:
    """Rows of text in titled groups; the first `text_columns` are words, the others numbers."""

    caption: str
    header: Sequence[str]
    groups: Sequence[tuple[str, Sequence[Sequence[str]]]] = field(default_factory=list)
    text_columns: int = 1


def grouped(
    table: pd.DataFrame,
    heading: Callable[[pd.DataFrame], str],
    cells: Callable[[Any], list[str]],
    by: str = "protocol",
) -> list[tuple[str, list[list[str]]]]:
    return [
        (heading(rows), [cells(row) for row in rows.itertuples()])
        for _, rows in table.groupby(by, sort=False)
    ]


def protocol_heading(rows: pd.DataFrame) -> str:
    """What the attacker is tested on, in plain words and then by the protocol's own name."""
    rows = rows[rows["metric"] != "map_at_r"]
    doubts = [part for part in sharing(rows).split(", ") if "unknown" in part]
    return f"{tested_on(rows)} ({'; '.join([rows['protocol'].iloc[0], *doubts])})"


def rate_cells(row: Any) -> list[str]:
    scale, digits = (1, 2) if row.metric == "bits" else (100, 1)
    ends = (row.low, row.high), (row.seed_low, row.seed_high)
    spreads = [interval(low, high, scale, digits) for low, high in ends]
    value, chance = (f"{scale * figure:.{digits}f}" for figure in (row.value, row.chance))
    return [value, *spreads, chance, p_value(row.p_holm), str(row.n_people)]


RATE_HEADER = ["Over people", "Over seeds", "Chance", "p (Holm)", "People"]
INTERVALS = (
    "Intervals are 95%. The one over people is for the mean over people like these; the one over "
    "seeds shows only how much the attacker's training varies."
)


def ladder_table(leakage: pd.DataFrame) -> pd.DataFrame:
    """The headline rows of leakage.csv and then the papers', with each level and boundary."""
    main = main_rows(leakage)
    rows = pd.concat([headline(judged(main)), papers_rows(main)])
    rows = rows[~rows.index.duplicated()]
    infos = [surface_info(surface) for surface in rows["surface"]]
    return rows.assign(level=[i.level for i in infos], boundary=[i.boundary for i in infos])


def ladder(leakage: pd.DataFrame) -> Display:
    rows = distinct_protocols(headline(judged(main_rows(leakage))))
    shown, again = _by_surface(rows), repeated_rates(leakage)
    if not again:
        return shown
    ranges = {
        key: [interval(min(own[kind]), max(own[kind])) if kind in own else "" for kind in REPEATS]
        for key, own in again.items()
    }

    def widened(group: pd.DataFrame, lines: Sequence[Sequence[str]]) -> list[list[str]]:
        keys = zip(group["protocol"], group["surface"], strict=True)
        return [[*line, *ranges.get(key, ["", ""])] for line, key in zip(lines, keys, strict=True)]

    parts = (part for _, part in rows.groupby("protocol", sort=False))
    return Display(
        f"{shown.caption} The last two columns hold the lowest and the highest rate when the "
        "encoders are trained again, and when people are given other roles.",
        [*shown.header, "Over encoders", "Over splits"],
        [(name, widened(p, lines)) for (name, lines), p in zip(shown.groups, parts, strict=True)],
    )


def probes(leakage: pd.DataFrame) -> Display:
    return _by_surface(distinct_protocols(papers_rows(main_rows(leakage))))


def _by_surface(rows: pd.DataFrame) -> Display:
    def cells(row: Any) -> list[str]:
        size = (
            f"{row.dimension}-way" if surface_info(row.surface).kind == "token" else row.dimension
        )
        return [title(row.surface), str(size), *rate_cells(row)]

    by_attacker = rows.groupby("attacker", sort=False)["surface"].unique()
    attacker = " and ".join(
        f"the {attacker_label(name)}"
        + (f" ({', '.join(map(title, surfaces))})" if len(by_attacker) > 1 else "")
        for name, surfaces in by_attacker.items()
    )
    return Display(
        f"Top-1 identification (%) from each surface by {attacker}. {INTERVALS}",
        ["Surface", "Size", "Top-1", *RATE_HEADER],
        grouped(rows, protocol_heading, cells),
    )


def leakage(table: pd.DataFrame) -> Display:
    def cells(row: Any) -> list[str]:
        metric = METRICS.get(row.metric, row.metric) + (
            f", window {row.window}" if row.window > 1 else ""
        )
        return [title(row.surface), attacker_label(row.attacker), metric, *rate_cells(row)]

    is_main = (table["attacker"] == HIGHEST) | (table["metric"] == "top1")
    table = table[(is_single_probe(table) | is_main) & (table["variant"] == "main")]
    alarms = ", ".join(f"{100 * rate:g}%" for rate in table["false_alarms"].dropna().unique())
    meanings = {
        "bits": "Bits is not in percent: it is how far the log-loss beats the prior's, and is "
        "negative for an attacker that is sure and wrong.",
        "open_set": f"Open set leaves a third of the people unenrolled, and accepts {alarms} of "
        "their samples.",
        "map_at_r": "mAP@R matches evaluation samples with each other, and those may share a "
        "recording under any protocol.",
    }
    explained = [text for metric, text in meanings.items() if metric in set(table["metric"])]
    return Display(
        " ".join(
            [
                "Identification (%) by every attacker; leakage.csv has further metrics.",
                INTERVALS,
                *explained,
            ]
        ),
        ["Surface", "Attacker", "Metric", "Value", *RATE_HEADER],
        grouped(distinct_protocols(table), protocol_heading, cells),
        text_columns=3,
    )


def equivalence(table: pd.DataFrame) -> Display:
    def cells(row: Any) -> list[str]:
        return [
            f"{title(row.reference)} minus {title(row.surface)}",
            "action" if row.task == "action" else f"person ({attacker_label(row.attacker)})",
            percent(row.value),
            percent(row.reduction),
            interval(row.low, row.high),
            interval(row.tost_low, row.tost_high),
            p_value(row.p_value),
            row.equivalent,
        ]

    margins = ", ".join(percent(margin) for margin in table["margin"].unique())
    return Display(
        "Paired differences in top-1, in points. The equivalence test (TOST) pairs by "
        f"{', '.join(table['unit'].unique())} with a margin of {margins} points; 'no' means that "
        "equivalence was not shown. The 95% interval over people also allows for kinds of people "
        "whom the gallery lacks, so it is wider than the test's own.",
        [
            "Difference",
            "Task",
            "Points",
            "Lower by %",
            "Over people",
            "TOST 90%",
            "p",
            "Equivalent",
        ],
        grouped(table, protocol_heading, cells),
        text_columns=2,
    )


def gaze_error(utility: pd.DataFrame) -> Display:
    def cells(row: Any) -> list[str]:
        spread = interval(row.low, row.high, scale=1, digits=2)
        return [title(row.surface), row.model, f"{row.value:.2f}", spread, number(row.baseline)]

    return Display(
        "Mean gaze error in degrees on all labelled gallery frames, with a 95% interval over "
        "people. The baseline predicts the training people's mean gaze. For a token, the "
        "prediction is the centre of its bin.",
        ["Surface", "Gaze from", "Error", "Over people", "Baseline"],
        grouped(utility[utility["protocol"] == "all"], lambda _: "", cells),
        text_columns=2,
    )


def recovery(table: pd.DataFrame) -> Display:
    def cells(rows: pd.DataFrame) -> list[str]:
        name = METHODS[rows["method"].iloc[0]] + " (attacked)" * ("yes" in set(rows["used"]))
        shown = zip(rows.itertuples(), (3, 1, 3), strict=True)
        return [name, *(f"{number(r.value, n)} {interval(r.low, r.high, 1, n)}" for r, n in shown)]

    lines = [cells(rows) for _, rows in table.groupby("method", sort=False)]
    return Display(
        "How like the gallery's crops the recovered eyes are, at the size that the attackers see, "
        "with 95% intervals over people. Higher is better. PSNR is the peak signal-to-noise ratio, "
        "and SSIM the structural similarity. The mean eye is a guess that needs no measurement.",
        ["Method", "Correlation", "PSNR (dB)", "SSIM"],
        [("", lines)] if lines else [],
    )


def action_accuracy(utility: pd.DataFrame) -> Display:
    def cells(row: Any) -> list[str]:
        rate = [percent(row.value), percent(row.sd), interval(row.low, row.high)]
        return [title(row.surface), METRICS[row.metric], *rate, percent(row.baseline)]

    return Display(
        "Action recognition (%) on held-out segments: the mean and standard deviation over seeds, "
        "and a "
        "95% interval over people. The baseline names the commonest training actions.",
        ["Representation", "Metric", "Mean", "SD", "Over people", "Baseline"],
        grouped(utility, lambda _: "", cells),
        text_columns=2,
    )


def parameters(table: pd.DataFrame) -> Display:
    parts = ["convolutions", "gru", "embedding", "head", "total"]
    rows = [
        [row["model"], *(f"{row[part]:,}" for part in parts)] for row in table.to_dict("records")
    ]
    header = ["Model", "Convolutions", "GRU", "Embedding", "Head", "Total"]
    return Display("The parameters of each model.", header, [("", rows)] if rows else [])


def people(table: pd.DataFrame) -> Display:
    counts = ["people", "sessions", "recordings", "samples"]
    rows = [
        [row["role"], *("unknown" if pd.isna(row[n]) else f"{int(row[n]):,}" for n in counts)]
        for row in table.to_dict("records")
    ]
    caption = f"The data, from the source '{table['source'].iloc[0]}'."
    return Display(caption, ["Role", *(name.capitalize() for name in counts)], [("", rows)])


def threat(table: pd.DataFrame) -> Display:
    rows = [["Attacker", "holds labelled samples of everyone, and sees one surface at a time"]]
    for protocol, attacks in judged(main_rows(table)).groupby("protocol", sort=False):
        first = attacks.iloc[0]
        counts = (
            f"{first['n_enrolled']:,.0f} enrolled at a time and {first['n_evaluated']:,} evaluated"
        )
        rows.append([str(protocol), f"{first['n_people']} people; {counts}; {sharing(attacks)}"])
    names = table["attacker"].unique()
    tried = [n for n in names if n not in (STRONGEST, HIGHEST) and not n.startswith(DERIVED)]
    rows.append(["Tried", ", ".join(map(attacker_label, tried))])
    if adaptive := [attacker_label(name) for name in tried if attacker_info(name).adaptive]:
        rows.append(["Unlabelled samples", f"studied together by the {' and the '.join(adaptive)}"])
    return Display("Who attacks, and with what.", ["Parameter", "Assumption"], [("", rows)], 2)


def checks(table: pd.DataFrame) -> Display:
    checked = judged(main_rows(table)).dropna(subset="copies")
    found = checked.groupby(["protocol", "surface"], sort=False)[["copies", "planted"]].max()
    rows = [
        [str(protocol), f"{worst['copies'].max():,.0f}", percent(worst["planted"].min())]
        for protocol, worst in found.groupby("protocol", sort=False)
    ]
    return Display(
        "Both are for the worst surface. Copies are evaluation samples that equal an enrolled one, "
        "which raises a rate. The "
        "planted signal sets every person plainly apart; attackers that miss it prove nothing.",
        ["Protocol", "Copies", "Planted signal found (%)"],
        [("", rows)],
    )


def provenance(table: pd.DataFrame) -> Display:
    rows = table[["item", "text"]].to_numpy().tolist()
    return Display("What made this page.", ["Item", "Value"], [("", rows)], 2)


SHARED: dict[str, Callable[[pd.DataFrame], Display]] = {
    "ladder": ladder,
    "probes": probes,
    "leakage": leakage,
    "threat": threat,
    "checks": checks,
    "equivalence": equivalence,
    "parameters": parameters,
    "recovery": recovery,
    "people": people,
    "provenance": provenance,
}
