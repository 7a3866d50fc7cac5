"""Identification against the number of releases in a tile, a panel per surface."""

from matplotlib.figure import Figure
from matplotlib.ticker import MaxNLocator

from gazeleak.report.bars import add_legend
from gazeleak.report.canvas import not_available, side_by_side
from gazeleak.report.sources import Sources
from gazeleak.report.wording import attacker_label, sharing, title


def draw(sources: Sources) -> Figure:
    table = sources.table("tiles").sort_values("window", kind="stable")
    if table.empty:
        return not_available("the data give no gaze outputs to tile")
    figure, panels = side_by_side(table, "surface", 2.7, sharey=True)
    for panel, surface, attacks in panels:
        for number, (attacker, rows) in enumerate(attacks.groupby("attacker", sort=False)):
            colour, windows = f"C{number}", rows["window"]
            ends = 100 * rows["low"], 100 * rows["high"]
            panel.fill_between(
                windows, *ends, color=colour, alpha=0.15, lw=0, label="95% over people"
            )
            label = f"{attacker_label(attacker)}, with SD over trials"
            spread = 100 * rows["sd"].fillna(0)
            panel.errorbar(
                windows, 100 * rows["value"], spread, fmt=f"{colour}o-", ms=3, label=label
            )
        panel.plot(windows, 100 * rows["chance"], ":", color="0.3", lw=0.9, label="chance")
        panel.set(title=f"{title(surface)}\n{sharing(attacks)}", xlabel="Frames per tile, T")
        panel.xaxis.set_major_locator(MaxNLocator(6, integer=True, steps=[1, 2, 5, 10]))
        panel.grid()
    figure.axes[0].set_ylabel("Named right (%) from one tile")
    figure.axes[0].set_ylim(bottom=0)
    add_legend(figure)
    return figure
