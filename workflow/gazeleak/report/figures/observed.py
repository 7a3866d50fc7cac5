"""The highest attack against how much the attacker sees at once, a panel per protocol."""

from typing import Any

import pandas as pd
from matplotlib.axes import Axes
from matplotlib.figure import Figure

from gazeleak.report.bars import add_legend
from gazeleak.report.canvas import MARKERS, not_available, side_by_side
from gazeleak.report.sources import Sources
from gazeleak.report.wording import (
    NO_ATTACKS,
    protocol_title,
    sample_text,
    title,
)

MOST_LINES = 7
FILTERED = {"main": "filtered", "unfiltered": "unfiltered"}


def draw(sources: Sources) -> Figure:
    table = sources.table("curves").query("curve == 'observed'")
    if table.empty:
        return not_available(NO_ATTACKS)
    is_filtered = table["variant"].nunique() > 1
    lines = table["variant"].map(FILTERED) if is_filtered else table["surface"].map(title)
    table = table.assign(line=lines)
    names = list(table["line"].unique())
    figure, panels = side_by_side(table, "protocol", 3.1, sharey=True)
    for panel, _, rows in panels:
        _draw_panel(panel, rows, names)
        if "verdict" in sources and pd.notna(budget := sources.table("verdict")["budget"].item()):
            panel.axhline(100 * budget, color="#9a3412", ls="--", lw=0.8, label="budget")
    figure.axes[0].set(ylabel="People named right (%), best attack", ylim=(0, 103))
    add_legend(figure, columns=3)
    return figure


def _draw_panel(panel: Axes, rows: pd.DataFrame, names: list[str]) -> None:
    across = "x" if rows["seconds"].isna().all() else "seconds"
    for name, line in rows.groupby("line", sort=False):
        number = names.index(str(name))
        style: dict[str, Any] = {
            "color": f"C{number % MOST_LINES}",
            "ls": "-" if number < MOST_LINES else "--",
        }
        marker = MARKERS[number % len(MARKERS)]
        panel.plot(line[across], 100 * line["value"], marker=marker, ms=3, label=name, **style)
        if len(names) <= 2:
            ends = 100 * line["low"], 100 * line["high"]
            panel.fill_between(line[across], *ends, color=style["color"], alpha=0.15, lw=0)
    chance = rows.groupby(across)["chance"].max()
    panel.plot(chance.index, 100 * chance, ":", color="0.3", lw=0.9, label="chance")
    each = "Frames" if sample_text(rows) == "one frame" else "Samples"
    unit = each if across == "x" else "Seconds"
    panel.set(xscale="log", xlabel=f"{unit} seen at once", title=protocol_title(rows))
    panel.set_xticks(chance.index, [f"{x:.3g}" for x in chance.index])
    panel.minorticks_off()
    panel.grid()
