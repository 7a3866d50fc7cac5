"""The rate against the gallery's size: measured up to this gallery, and projected beyond it."""

from matplotlib.figure import Figure
from matplotlib.ticker import LogLocator, StrMethodFormatter

from gazeleak.report.answers import VALIDATED_TIMES, at_verdict
from gazeleak.report.bars import add_legend
from gazeleak.report.canvas import new_figure
from gazeleak.report.sources import Sources
from gazeleak.report.wording import tested_on

LINES = {"gallery_size": ("C0", "-", "measured"), "projected": ("C1", "--", "projected")}


def draw(sources: Sources) -> Figure:
    verdict, table = at_verdict(sources, "curves")
    table = table[table["window"] == verdict["window"]]
    figure = new_figure(2.9)
    panel = figure.subplots()
    for curve, (colour, style, label) in LINES.items():
        rows = table[table["curve"] == curve]
        panel.plot(rows["x"], 100 * rows["value"], colour + style, label=label)
        panel.fill_between(
            rows["x"], 100 * rows["low"], 100 * rows["high"], color=colour, alpha=0.15, lw=0
        )
    if (checked := VALIDATED_TIMES * verdict["n_people"]) < rows["x"].max():
        panel.axvline(
            checked, color="0.3", ls=":", lw=0.9, label="beyond: checked by simulation only"
        )
    panel.set(xscale="log", xlabel="People in the gallery", ylim=(0, 103), title=tested_on(table))
    panel.set_ylabel("People named right (%)")
    panel.xaxis.set_major_locator(LogLocator(subs=(1, 2, 5)))
    panel.minorticks_off()
    panel.xaxis.set_major_formatter(StrMethodFormatter("{x:,.0f}"))
    panel.grid()
    add_legend(figure)
    return figure
