"""A few seconds of gaze before and after a filter."""

from matplotlib.figure import Figure

from gazeleak.report.bars import add_legend
from gazeleak.report.canvas import new_figure
from gazeleak.report.sources import Sources


def draw(sources: Sources) -> Figure:
    traces, _ = sources.examples("trace")
    figure = new_figure(3.0)
    panels = figure.subplots(2, 1, sharex=True)
    for axis, (panel, name) in enumerate(zip(panels, ("Yaw", "Pitch"), strict=True), start=1):
        panel.plot(*traces["after"][:, [0, axis]].T, "C0", lw=0.9, label="filtered")
        panel.plot(*traces["before"][:, [0, axis]].T, "C1", lw=0.9, label="unfiltered")
        panel.set_ylabel(f"{name} (degrees)")
    panels[-1].set_xlabel("Seconds")
    add_legend(figure)
    return figure
