"""The old and the new release's highest rates, and the change against the margin."""

import numpy as np
from matplotlib.figure import Figure

from gazeleak.report.bars import add_legend
from gazeleak.report.canvas import new_figure
from gazeleak.report.sources import Sources
from gazeleak.report.wording import distinct_protocols, tested_on


def draw(sources: Sources) -> Figure:
    table = distinct_protocols(sources.table("comparison"))
    figure, lines = new_figure(1.3 + 0.45 * len(table)), np.arange(len(table))
    rates, changes = figure.subplots(1, 2, sharey=True)
    for side, colour, shift in (("old", "C0", -0.15), ("new", "C1", 0.15)):
        rates.hlines(lines + shift, 100 * table[f"{side}_low"], 100 * table[f"{side}_high"], colour)
        rates.plot(100 * table[side], lines + shift, f"{colour}o", ms=4, label=side, clip_on=False)
    rates.vlines(
        100 * table["chance"], lines - 0.4, lines + 0.4, "0.3", ":", lw=0.9, label="chance"
    )
    rates.set_yticks(lines, [tested_on(table[line : line + 1]) for line in lines])
    rates.set(xlabel="People named right (%), best attack", xlim=(0, None))
    changes.hlines(lines, 100 * table["low"], 100 * table["high"], "k", lw=0.9)
    changes.plot(100 * table["value"], lines, "ks", ms=4)
    changes.axvline(0, color="0.6", lw=0.8)
    changes.axvline(100 * table["margin"].iloc[0], color="#9a3412", ls="--", lw=0.8, label="margin")
    changes.set(xlabel="New minus old (points)", ylim=(len(table) - 0.4, -0.6))
    add_legend(figure)
    return figure
