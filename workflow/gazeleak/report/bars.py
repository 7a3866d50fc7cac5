"""Rates as horizontal bars with both intervals: the panel that most figures are made of."""

from collections.abc import Callable, Sequence
from typing import Any

import pandas as pd
from matplotlib.axes import Axes
from matplotlib.figure import Figure

from gazeleak.config.attackers import HIGHEST
from gazeleak.report.canvas import not_available, panel_grid, scaled
from gazeleak.report.wording import (
    NO_ATTACKS,
    attacker_label,
    attacker_of,
    distinct_protocols,
    headline,
    percent,
    protocol_title,
    sample_text,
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
LABELS = 1.75  # inches for the names of the lines


def rate_panels(
    rows: pd.DataFrame,
    lines: pd.Series | None = None,
    by: str = "protocol",
    further: Callable[[Axes, Any, list[str]], None] | None = None,
) -> Figure:
    """Top-1 with a line per surface, or per label in `lines`, and a panel per value of `by`.

    A line's headline attacker is its bar, and the others are markers. `further` draws more
    in a panel, given its key and its lines.
    """
    if rows.empty:
        return not_available(NO_ATTACKS)
    unit = sample_text(rows)
    rows = rows if lines is None else rows.assign(surface=lines, heading=rows["surface"])
    names = list(rows["surface"].unique())
    rows = distinct_protocols(rows) if by == "protocol" else rows
    groups = rows.groupby("heading" if by == "surface" else by, sort=False)
    is_highest = set(rows["attacker"]) == {HIGHEST}
    height = 1.6 + (0.3 if is_highest else 0.235) * len(names)
    figure, panels = panel_grid(groups.ngroups, height, LABELS, MOST_PANELS_ACROSS, sharey=True)
    for panel, (key, part) in zip(panels, groups, strict=True):
        bars = headline(part)
        kinds = [attacker_label(name) for name in bars["attacker"]]
        draw_rates(panel, bars, names, kinds, thickness=0.4 if is_highest else 0.66)
        for row in bars.to_dict("records") if is_highest else []:
            above, name = names.index(row["surface"]) - 0.3, attacker_label(attacker_of(row))
            panel.text(0.5, above, name, size=scaled(5.5), color="0.3", clip_on=True, va="baseline")
        for attacker, other in part.drop(bars.index).groupby("attacker"):
            below = [names.index(name) + 0.27 for name in other["surface"]]
            marker, label = MARKERS[str(attacker)], attacker_label(attacker)
            panel.plot(100 * other["value"], below, marker, ms=3.2, label=label)
        if further:
            further(panel, key, names)
        heading = title(key) if by == "surface" else protocol_title(part)
        panel.set(title=heading, xlabel=f"Named right (%)\nfrom {unit}")
    add_legend(figure, columns=5)
    return figure


def draw_rates(
    panel: Axes,
    rows: pd.DataFrame,
    surfaces: Sequence[str],
    labels: Sequence[str],
    floor: str = "chance",
    thickness: float = 0.66,
) -> None:
    """A bar per row, on its surface's line and coloured by its label; `floor` names a column."""
    y = [surfaces.index(name) for name in rows["surface"]]
    kinds = list(dict.fromkeys(labels))
    for line, value, label in zip(y, rows["value"], labels, strict=True):
        panel.barh(line, 100 * value, thickness, color=COLOURS[kinds.index(label)], label=label)
        panel.text(103, line, percent(value), va="center", fontsize=scaled(7))
    panel.hlines(y, 100 * rows["low"], 100 * rows["high"], "0.1", lw=0.8, label="95% over people")
    seeds = 100 * rows["seed_low"], 100 * rows["seed_high"]
    if seeds[0].notna().any():
        panel.hlines(y, *seeds, "C0", lw=3.5, label="95% over seeds")
    tops, bottoms = ([line + side * 0.75 * thickness for line in y] for side in (-1, 1))
    panel.vlines(100 * rows[floor], tops, bottoms, "0.3", linestyles=":", lw=0.9, label=floor)
    panel.set_yticks(range(len(surfaces)), [title(name) for name in surfaces])
    panel.set(xlim=(0, 122), xticks=range(0, 101, 25), ylim=(len(surfaces) - 0.4, -0.6))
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
    columns = max(1, int(columns * figure.get_figwidth() / scaled(7)))
    columns = -(-len(entries) // -(-len(entries) // columns))  # in even rows
    further = max(0, -(-len(entries) // columns) - 2)  # rows, which must not squeeze the panels
    figure.set_figheight(figure.get_figheight() + scaled(0.17 * further))
    figure.legend(
        entries.values(), entries, loc="outside lower center", ncols=columns, columnspacing=1.2
    )
