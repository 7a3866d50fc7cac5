"""Rates as horizontal bars with both intervals: the panel that most figures are made of."""

from collections.abc import Sequence

import pandas as pd
from matplotlib.axes import Axes
from matplotlib.figure import Figure

from gazeleak.report.canvas import new_figure, not_available
from gazeleak.report.wording import (
    NO_ATTACKS,
    attacker_label,
    headline,
    percent,
    protocol_title,
    title,
)

COLOURS = ["#9ecae9", "#a8dcc5"]
MARKERS = {
    "linear": "C1^",
    "mlp": "C2D",
    "knn": "C4s",
    "whitened": "C3v",
    "forest": "C2P",
    "strongest": "k*",
    "supcon": "C4o",
}
MOST_PANELS_ACROSS = 3


def rate_panels(rows: pd.DataFrame, lines: pd.Series | None = None, by: str = "protocol") -> Figure:
    """Top-1 with a line per surface, or per label in `lines`, and a panel per value of `by`.

    A line's headline attacker is its bar, and the others are markers.
    """
    if rows.empty:
        return not_available(NO_ATTACKS)
    rows = rows if lines is None else rows.assign(surface=lines, heading=rows["surface"])
    names = list(rows["surface"].unique())
    groups = rows.groupby("heading" if by == "surface" else by, sort=False)
    down = -(-groups.ngroups // MOST_PANELS_ACROSS)
    figure = new_figure(0.6 + down * (1.0 + 0.235 * len(names)))
    panels = figure.subplots(down, -(-groups.ngroups // down), sharey=True, squeeze=False).ravel()
    for panel, (key, part) in zip(panels, groups, strict=False):
        bars = headline(part)
        draw_rates(
            panel, bars, names, [f"{attacker_label(name)} (bar)" for name in bars["attacker"]]
        )
        for attacker, other in part.drop(bars.index).groupby("attacker"):
            below = [names.index(name) + 0.27 for name in other["surface"]]
            marker, label = MARKERS[str(attacker)], attacker_label(attacker)
            panel.plot(100 * other["value"], below, marker, ms=3.2, label=label)
        heading = title(key) if by == "surface" else protocol_title(part)
        panel.set(title=heading, xlabel="Top-1 identification (%)")
    for panel in panels[groups.ngroups :]:
        panel.set_axis_off()
    add_legend(figure, columns=5)
    return figure


def draw_rates(
    panel: Axes,
    rows: pd.DataFrame,
    surfaces: Sequence[str],
    labels: Sequence[str],
    floor: str = "chance",
) -> None:
    """A bar per row, on its surface's line and coloured by its label; `floor` names a column."""
    y = [surfaces.index(name) for name in rows["surface"]]
    kinds = list(dict.fromkeys(labels))
    for line, value, label in zip(y, rows["value"], labels, strict=True):
        panel.barh(line, 100 * value, 0.66, color=COLOURS[kinds.index(label)], label=label)
        panel.text(103, line, percent(value), va="center", fontsize=7)
    panel.hlines(y, 100 * rows["low"], 100 * rows["high"], "0.1", lw=0.8, label="95% over people")
    seeds = 100 * rows["seed_low"], 100 * rows["seed_high"]
    if seeds[0].notna().any():
        panel.hlines(y, *seeds, "C0", lw=3.5, label="95% over seeds")
    tops, bottoms = [line - 0.5 for line in y], [line + 0.5 for line in y]
    panel.vlines(100 * rows[floor], tops, bottoms, "0.3", linestyles=":", lw=0.9, label=floor)
    panel.set_yticks(range(len(surfaces)), [title(name) for name in surfaces])
    panel.set(xlim=(0, 118), xticks=range(0, 101, 25), ylim=(len(surfaces) - 0.4, -0.6))
    panel.spines["bottom"].set_bounds(0, 100)
    panel.grid(axis="x")
    panel.tick_params(axis="y", length=0)


def add_legend(figure: Figure, columns: int = 5) -> None:
    """One entry per label, from all panels."""
    entries = {
        label: handle
        for panel in figure.axes
        for handle, label in zip(*panel.get_legend_handles_labels(), strict=True)
    }
    if len(entries) > columns:  # two even rows
        columns = min(columns, -(-len(entries) // 2))
    figure.legend(
        entries.values(), entries, loc="outside lower center", ncols=columns, columnspacing=1.2
    )
