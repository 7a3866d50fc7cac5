"""The pipeline as a diagram: each surface, the boundary that it crosses, and its rate."""

import textwrap
from typing import Any

import pandas as pd
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.patches import FancyBboxPatch, Rectangle

from gazeleak.report.canvas import new_figure, scaled
from gazeleak.report.sources import Sources
from gazeleak.report.wording import attacker_label, percent, title

# level: (column, row from the top)
PLACES = {
    **{"L0": (0, 0), "L1": (0, 1), "L3": (1, 0), "L2": (1, 1), "L3'": (1, 2)},
    **{"L4": (3, 0), "L6": (2, 1), "L5": (3, 2), "L7": (4, 1)},
}
FLOWS = [
    *[("L0", "L1"), ("L1", "L3"), ("L1", "L2"), ("L2", "L3'"), ("L2", "L6")],
    *[("L6", "L4"), ("L6", "L5"), ("L4", "L7"), ("L5", "L7"), ("L6", "L7")],
]
# heading, first column, columns, colour
ZONES = [
    ("Sensing", 0, 1, "#deebf7"),
    ("Inside the models", 1, 1, "#e5f5ec"),
    ("Gaze, and its split", 2, 2, "#fdf0dc"),
    ("Repeated release", 4, 1, "#f7e6f0"),
]
WIDTH, HEIGHT = 0.8, 0.74  # of a box, in cells


def draw(sources: Sources) -> Figure:
    table = sources.table("surfaces")
    figure = new_figure(3.85, least=6)
    panel = figure.subplots()
    panel.set(xlim=(-0.5, 4.5), ylim=(2.92, -0.75))
    panel.set_axis_off()
    for heading, first, columns, colour in ZONES:
        panel.add_patch(Rectangle((first - 0.48, -0.72), columns - 0.04, 3.2, fc=colour, lw=0))
        panel.text(
            first + (columns - 1) / 2, -0.56, heading, ha="center", va="center", weight="bold"
        )
    boxes = {row["level"]: _box(panel, row) for row in table.to_dict("records")}
    for start, end in FLOWS:
        arrow = {"arrowstyle": "-|>", "color": "0.25", "lw": 0.8, "shrinkA": 0, "shrinkB": 0}
        arrow |= {"patchA": boxes[start], "patchB": boxes[end], "mutation_scale": 8}
        panel.annotate("", PLACES[end], PLACES[start], arrowprops=arrow)
    if len(rated := table.dropna(subset="value")):
        row = rated.iloc[0]
        text = (
            f"Top-1 identification by the {attacker_label(row['attacker'])} under "
            f"{row['protocol']}, "
            f"with its 95% interval over people. Chance is {percent(row['chance'])}%."
        )
        last = rated.iloc[-1]
        if last["level"] == "L7":
            text += (
                f"\nL7 is the highest of the tiled outputs, {title(last['surface'])}, by the "
                f"{attacker_label(last['attacker'])} under tiles. "
                f"Chance is {percent(last['chance'])}%."
            )
        panel.text(2, 2.72, text, ha="center", va="center", fontsize=scaled(7.5))
    return figure


def _box(panel: Axes, row: dict[Any, Any]) -> FancyBboxPatch:
    x, y = PLACES[row["level"]]
    corner, style = (x - WIDTH / 2, y - HEIGHT / 2), "round,pad=0,rounding_size=0.04"
    box = FancyBboxPatch(corner, WIDTH, HEIGHT, boxstyle=style, fc="white", ec="0.3", lw=0.7)
    panel.add_patch(box)
    centred: dict[str, Any] = {"ha": "center", "va": "center", "fontsize": scaled(7)}
    name = textwrap.fill(f"{row['level']} {row['label']}", 17)
    panel.text(x, y - 0.18, name, weight="bold", **centred)
    size = f"T = {row['window']:.0f}" if row["level"] == "L7" else row["size"]
    if pd.isna(row["value"]):
        about, rate = row["boundary"], "not measured"
    else:
        about = f"{row['boundary']}, {size}"
        rate = f"{percent(row['value'])}% ({100 * row['low']:.0f} to {100 * row['high']:.0f})"
    panel.text(x, y + 0.07, about, color="0.35", ha="center", va="center", fontsize=scaled(5.8))
    panel.text(x, y + 0.24, rate, color="C0", **centred)
    return box
