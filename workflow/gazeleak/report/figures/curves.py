"""The highest attack by rank, by the gallery's size and by person, a line per protocol."""

from matplotlib.figure import Figure
from matplotlib.ticker import MaxNLocator

from gazeleak.report.bars import add_legend
from gazeleak.report.canvas import panel_grid
from gazeleak.report.sources import Sources
from gazeleak.report.wording import distinct_protocols, judged, tested_on

AXES = {
    "rank": ("Guesses allowed", "Named right (%)"),
    "gallery_size": ("People in the gallery", "Named right (%)"),
    "person": ("People, most exposed first", "That person named right (%)"),
}


def draw(sources: Sources) -> Figure:
    table = sources.table("curves")
    table = distinct_protocols(
        judged(table[table["window"] == sources.table("verdict")["window"].item()])
    )
    figure, panels = panel_grid(len(AXES), 2.7)
    for panel, (curve, (across, up)) in zip(panels, AXES.items(), strict=True):
        points = table[table["curve"] == curve]
        for number, (_, rows) in enumerate(points.groupby("protocol", sort=False)):
            colour, style = f"C{number}", ["-", "--", "-.", "-"][number]
            panel.plot(
                rows["x"],
                100 * rows["value"],
                style,
                c=colour,
                marker=".",
                ms=3,
                label=tested_on(rows),
            )
            ends = 100 * rows["low"], 100 * rows["high"]
            panel.fill_between(rows["x"], *ends, color=colour, alpha=0.12, lw=0)
            panel.plot(rows["x"], 100 * rows["chance"], ":", color="0.3", lw=0.9, label="chance")
        panel.set(xlabel=across, ylabel=up, ylim=(0, 103))
        panel.xaxis.set_major_locator(MaxNLocator(5, integer=True))
        panel.grid()
    add_legend(figure)
    return figure
