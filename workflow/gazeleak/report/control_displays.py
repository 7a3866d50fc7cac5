"""The controls' tables as a reader sees them."""

from collections.abc import Callable
from typing import Any

import pandas as pd

from gazeleak.report.displays import (
    INTERVALS,
    RATE_HEADER,
    Display,
    grouped,
    protocol_heading,
    rate_cells,
)
from gazeleak.report.wording import attacker_label, interval, number, percent, title

TOKEN_STATISTICS = {
    "occupied_bins": "Occupied bins",
    "entropy_bits": "Entropy (bits)",
    "median_bins_per_person": "Median bins per person",
    "js_between": "JS divergence between people (bits)",
    "js_within": "JS divergence between one person's halves (bits)",
    "js_ratio": "Between over within",
    "js_ratio_matched": "That ratio, with halves on both sides",
    "added_error": "Error that quantising adds (degrees)",
}


def _rates(caption: str) -> Callable[[pd.DataFrame], Display]:
    return lambda table: Display(
        f"Top-1 identification (%) {caption} {INTERVALS}",
        ["Surface", "Attacker", "Top-1", *RATE_HEADER],
        grouped(
            table,
            protocol_heading,
            lambda r: [title(r.surface), attacker_label(r.attacker), *rate_cells(r)],
        ),
        text_columns=2,
    )


def _variants(caption: str) -> Callable[[pd.DataFrame], Display]:
    def cells(row: Any) -> list[str]:
        rate = [percent(row.value), interval(row.low, row.high), percent(row.sd)]
        gap = f"{percent(row.difference)} {interval(row.difference_low, row.difference_high)}"
        names = [title(row.surface), row.variant, attacker_label(row.attacker)]
        return [*names, *rate, percent(row.chance), gap.strip(), number(row.gaze_error)]

    def show(table: pd.DataFrame) -> Display:
        changes = table.dropna(subset="changes").drop_duplicates("variant")
        listed = " ".join(f"{row.variant}: {row.changes}." for row in changes.itertuples())
        first_seen = table.groupby("surface", sort=False).ngroup()
        return Display(
            f"Top-1 identification (%) {caption} Intervals are 95%, over people. The difference "
            f"from main is given where both evaluated the same samples. {listed}".strip(),
            [
                *["Surface", "Variant", "Attacker", "Top-1", "Over people", "SD", "Chance"],
                *["Minus main", "Gaze error"],
            ],
            grouped(table.iloc[first_seen.argsort(kind="stable")], protocol_heading, cells),
            text_columns=3,
        )

    return show


def tiles(table: pd.DataFrame) -> Display:
    def cells(row: Any) -> list[str]:
        rate = [percent(row.value), percent(row.sd), interval(row.low, row.high)]
        counts = [percent(row.chance), f"{row.n_enrolled:,}", str(row.n_seeds)]
        return [title(row.surface), attacker_label(row.attacker), str(row.window), *rate, *counts]

    return Display(
        "Top-1 identification (%) from tiles of T frames: the mean and standard deviation over "
        "trials, and a 95% interval over people. Tokens give a histogram, and vectors their mean. "
        "Longer tiles leave the attacker fewer to enrol.",
        ["Surface", "Attacker", "T", "Top-1", "SD", "Over people", "Chance", "Enrolled", "Trials"],
        grouped(table, protocol_heading, cells),
        text_columns=2,
    )


def tokens(table: pd.DataFrame) -> Display:
    def cells(row: Any) -> list[str]:
        spread = interval(row.low, row.high, scale=1, digits=3)
        return [TOKEN_STATISTICS[row.statistic], f"{row.value:.3f}".removesuffix(".000"), spread]

    return Display(
        "The gallery's use of tokens, with 95% intervals over people. Divergences are of smoothed "
        "histograms of the frames that blocks uses, cut to one length. Smoothing favours halves, "
        "so only the second ratio is 1 for people who do not differ.",
        ["Statistic", "Value", "Over people"],
        grouped(
            table.dropna(subset="value"), lambda r: title(r["surface"].iloc[0]), cells, "surface"
        ),
    )


def verification(table: pd.DataFrame) -> Display:
    def cells(row: Any) -> list[str]:
        rate = [percent(row.value), interval(row.low, row.high), str(row.n_people)]
        return [title(row.surface), row.group, row.metric.replace("_", " "), *rate]

    return Display(
        "Verification errors (%), with 95% intervals over people; lower means more leakage. Each "
        "equal-error rate (eer) is its group's own. False accepts and rejects are at the threshold "
        "that the calibration group set. This is not open-set identification.",
        ["Surface", "Group", "Error", "Rate", "Over people", "People"],
        grouped(table, protocol_heading, cells),
        text_columns=3,
    )


def calibration(table: pd.DataFrame) -> Display:
    def cells(row: Any) -> list[str]:
        spread = interval(row.low, row.high, scale=1, digits=2)
        name = "gain" if row.metric == "gain" else row.model
        return [name, number(row.value), spread, number(row.baseline)]

    return Display(
        "Gaze error in degrees before and after each person's own calibration, on frames that it "
        "did not use, with 95% intervals over people. The baseline needs no camera: it predicts "
        "the mean gaze of the person's calibration frames.",
        ["Model", "Error", "Over people", "Baseline"],
        grouped(table, protocol_heading, cells),
    )


def threat_model(table: pd.DataFrame) -> Display:
    rows = table[["parameter", "assumption"]].to_numpy().tolist()
    return Display("The threat model of this run.", ["Parameter", "Assumption"], [("", rows)], 2)


def surfaces(table: pd.DataFrame) -> Display:
    rows = (
        table[["level", "label", "boundary", "size"]]
        .astype(object)
        .fillna("not available")
        .astype(str)
    )
    caption = "The surfaces, and the boundaries that they cross."
    return Display(caption, ["ID", "Surface", "Boundary", "Size"], [("", rows.values.tolist())], 3)


def published(table: pd.DataFrame) -> Display:
    def cells(row: Any) -> list[str]:
        scale, digits = (100, 1) if row.unit == "rate" else (1, 2)
        theirs = interval(row.published_low, row.published_high) or (
            "" if pd.isna(row.published_sd) else f"SD {percent(row.published_sd)}"
        )
        ours = number(scale * row.value, digits) or "none"
        spread = interval(row.low, row.high, scale, digits)
        unit = "%" if row.unit == "rate" else row.unit
        return [row.quantity, unit, f"{scale * row.published:.4g}", theirs, ours, spread]

    return Display(
        f"Published figures beside this run's. {table['differs'].iloc[0]}",
        ["Quantity", "Unit", "Published", "Published, over seeds", "This run", "Over people"],
        grouped(table, lambda rows: str(rows["item"].iloc[0]), cells, "item"),
        text_columns=2,
    )


CONTROLS: dict[str, Callable[[pd.DataFrame], Display]] = {
    "cues": _rates(
        "from six values of the crop's geometry and intensity, and from what least squares on "
        "those leaves of each surface."
    ),
    "resnet": _rates("from 32x32 pixels and from ResNet-18 features at 224x224."),
    "protocols": _rates("as enrolment and evaluation move further apart."),
    "attackers": _rates("by each probe."),
    "optics": _variants("from measurements under changed optics, enrolled anew each time."),
    "gspl_seeds": _variants("from separately trained GSPL models; the mean's SD is over those."),
    "variants": _variants("in each variant."),
    **{
        show.__name__: show
        for show in (tiles, tokens, verification, calibration, threat_model, surfaces, published)
    },
}
