"""A paper's published rates, and this run's beside them."""

import textwrap

import numpy as np
from matplotlib.figure import Figure

from gazeleak.report.bars import add_legend
from gazeleak.report.canvas import new_figure, scaled
from gazeleak.report.sources import Sources

MOST_IN_A_PANEL = 30
NOT_DRAWN = ["chance", "L0 minus L1"]


def draw(sources: Sources) -> Figure:
    table = sources.table("published")
    rates = table[(table["unit"] == "rate") & ~table["quantity"].isin(NOT_DRAWN)]
    rates = rates.iloc[rates.groupby("item", sort=False).ngroup().argsort(kind="stable")]
    parts = np.array_split(np.arange(len(rates)), -(-len(rates) // MOST_IN_A_PANEL))
    figure = new_figure(1.6 + 0.17 * len(parts[0]), least=6)
    top, body = figure.subfigures(2, 1, height_ratios=[0.5, figure.get_figheight()], squeeze=False)
    top[0].text(
        0.01, 0.5, textwrap.fill(table["differs"].iloc[0], 128), va="center", fontsize=scaled(7)
    )
    for panel, part in zip(body[0].subplots(1, len(parts), squeeze=False)[0], parts, strict=True):
        rows, y = rates.iloc[part], np.arange(len(part))
        panel.hlines(
            y, 100 * rows["low"], 100 * rows["high"], "C0", lw=0.9, label="95% over people"
        )
        panel.plot(100 * rows["value"], y, "C0o", ms=3.5, label="this run", clip_on=False)
        style = {"ms": 4, "mfc": "none", "label": "published", "clip_on": False}
        panel.plot(100 * rows["published"], y, "C1D", **style)
        places = rows["item"].str.replace("Section ", "\N{SECTION SIGN}")
        panel.set_yticks(y, rows["quantity"] + " (" + places + ")", fontsize=scaled(6.5))
        panel.set(ylim=(len(parts[0]) - 0.4, -0.6), xlabel="Rate (%)", xticks=range(0, 101, 25))
        panel.set_xlim(0, 100)
        panel.tick_params(axis="y", length=0)
        panel.grid()
    add_legend(figure)
    return figure
