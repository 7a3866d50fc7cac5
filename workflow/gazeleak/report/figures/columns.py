"""What each of the most telling columns gives alone, and what is left without it."""

from matplotlib.figure import Figure

from gazeleak.report.answers import MOST_SHOWN
from gazeleak.report.bars import COLOURS, add_legend
from gazeleak.report.canvas import new_figure
from gazeleak.report.sources import Sources

LONGEST_NAME = 40


def draw(sources: Sources) -> Figure:
    table = sources.table("columns")[:MOST_SHOWN]
    figure, lines = new_figure(1.1 + 0.2 * len(table)), range(len(table))
    panel = figure.subplots()
    panel.barh(lines, 100 * table["alone"], 0.66, color=COLOURS[0], label="this alone")
    panel.plot(100 * table["without"], lines, "C1D", ms=3.5, label="all but this")
    panel.axvline(100 * table["whole"].iloc[0], color="C1", lw=0.8, label="everything")
    panel.axvline(100 * table["chance"].iloc[0], color="0.3", ls=":", lw=0.9, label="chance")
    panel.set_yticks(
        lines, [str(name)[:LONGEST_NAME] for name in table["column"]], parse_math=False
    )
    panel.set(xlabel="People named right (%), by a fast attacker", ylim=(len(table) - 0.4, -0.6))
    panel.grid(axis="x")
    add_legend(figure)
    return figure
