"""Action recognition from each representation, a panel per metric."""

from matplotlib.figure import Figure

from gazeleak.report.bars import add_legend, draw_rates
from gazeleak.report.canvas import not_available, side_by_side
from gazeleak.report.sources import Sources
from gazeleak.report.wording import METRICS, NO_ACTIONS


def draw(sources: Sources) -> Figure:
    utility = sources.table("utility")
    if utility.empty:
        return not_available(NO_ACTIONS)
    surfaces = list(utility["surface"].unique())
    figure, panels = side_by_side(utility, "metric", 1.9, 1.3, sharey=True)
    for panel, metric, rows in panels:
        draw_rates(panel, rows, surfaces, ["mean over seeds"] * len(rows), floor="baseline")
        panel.set_xlabel(f"Action, {METRICS[str(metric)]} (%)")
    add_legend(figure)
    return figure
