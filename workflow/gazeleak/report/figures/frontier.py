"""Identification against utility along each defence: a row per surface, a column per window."""

from textwrap import fill
from typing import NamedTuple

import numpy as np
import pandas as pd
from matplotlib.axes import Axes
from matplotlib.figure import Figure

from gazeleak.config.defences import KNOWN, defence_info
from gazeleak.report.canvas import MARKERS, new_figure, not_available, scaled
from gazeleak.report.sources import Sources
from gazeleak.report.wording import judged, tested_on, title, window_text

AXES = {"angular_error": "Gaze error (degrees)", "top1": "Actions named right (%)"}
TITLE_WIDTH = 44  # letters
ROOM = (0.07, 0.07)  # that a label needs, as shares of the panel's sides


class Label(NamedTuple):
    x: float
    y: float
    strength: float
    colour: str


def draw(sources: Sources) -> Figure:
    table, choices = sources.table("defences"), sources.table("defences_choice")
    if table.empty:
        return not_available("the data support no defence's sweep, or the config has none")
    table = judged(table[table["headline"] == "yes"])
    groups = table.groupby(["surface", "protocol"], sort=False)
    across = min(2, table["window"].nunique())
    figure = new_figure(0.3 + 2.3 * groups.ngroups, least=6)
    grid = figure.subplots(groups.ngroups, across, sharey="row", sharex="row", squeeze=False)
    for panels, ((surface, _), rows) in zip(grid, groups, strict=True):
        budget = choices.loc[choices["surface"] == surface, "budget"].max()
        labels = []
        for panel, window in zip(panels, (1, rows["window"].max()), strict=False):
            labels.append(_draw_panel(panel, rows[rows["window"] == window], budget))
            lines = (f"{title(surface)}, {window_text(window)}", tested_on(rows))
            panel.set_title(
                "\n".join(fill(line, TITLE_WIDTH) for line in lines), fontsize=scaled(7.5)
            )
        panels[0].set_ylim(0, min(103, 110 * max(rows["high"].max(), budget)))
        for panel, own in zip(panels, labels, strict=True):
            _name_strengths(panel, own)
        panels[0].set_ylabel("Named right (%), highest attack")
        panels[-1].legend(
            loc="center left", bbox_to_anchor=(1, 0.5), fontsize=scaled(6.5), labelspacing=0.3
        )
    return figure


def _draw_panel(panel: Axes, rows: pd.DataFrame, budget: float) -> list[Label]:
    """Without any utility, points stand in the order of their strengths."""
    metric, has_utility = rows["utility_metric"].iloc[0], rows["utility"].notna().any()
    scale = 1 if metric == "angular_error" else 100
    labels: list[Label] = []
    families = list(dict.fromkeys(name.removesuffix(KNOWN) for name in rows["defence"]))
    for name, line in rows.groupby("defence", sort=False):
        number, label = families.index(str(name).removesuffix(KNOWN)), defence_info(str(name)).label
        colour, y = f"C{number % 7}", 100 * line["value"]
        x = scale * line["utility"] if has_utility else line["strength"].rank() - 1
        if x.iloc[1:].isna().all():
            panel.axhline(y.iloc[-1], color="0.55", ls="-.", lw=0.9, label=label)
            continue
        is_known = str(name).endswith(KNOWN)
        panel.vlines(x, 100 * line["low"], 100 * line["high"], colour, lw=0.5, alpha=0.45)
        style = {"mfc": "white", "ls": ":", "ms": 5.5} if is_known else {"ms": 3.2, "zorder": 3}
        marker = MARKERS[number % len(MARKERS)]
        panel.plot(x, y, marker=marker, color=colour, lw=0.8, label=label, **style)
        if len(line) > 2:
            labels += [Label(*point, colour) for point in zip(x, y, line["strength"], strict=True)][
                :0:-1
            ]
    bare = rows[rows["strength"] == 0].sort_values("value").iloc[-1]
    place = scale * bare["utility"] if has_utility else 0
    panel.plot(place, 100 * bare["value"], "k*", ms=7, zorder=4, label="no defence")
    panel.axhline(100 * rows["chance"].max(), color="0.3", ls=":", lw=0.9, label="chance")
    panel.axhline(100 * budget, color="#9a3412", ls="--", lw=0.8, label="budget")
    if has_utility:
        blind = scale * rows["utility_baseline"].max()
        panel.axvline(blind, color="0.6", ls="--", lw=0.8, label="a blind guess's utility")
    panel.set_xlabel(AXES[metric] if has_utility else "Strength, in order (utility is unknown)")
    panel.grid()
    return [Label(place, 100 * bare["value"], 0, "k"), *labels]


def _name_strengths(panel: Axes, labels: list[Label]) -> None:
    """Where there is room. The first is the undefended point, which only takes its own."""
    panel.autoscale_view()
    places = panel.transLimits.transform([(label.x, label.y) for label in labels])
    taken = [places[0]]
    for label, place in zip(labels[1:], places[1:], strict=True):
        if np.all(np.any(np.abs(taken - place) > ROOM, axis=1)):
            taken.append(place)
            text, point = f"{label.strength:g}", (label.x, label.y)
            panel.annotate(
                text, point, (2, 3), textcoords="offset points", color=label.colour, size=scaled(6)
            )
