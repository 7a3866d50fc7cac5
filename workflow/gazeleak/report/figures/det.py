"""Verification's DET curves, on normal scales, a panel per protocol."""

from statistics import NormalDist
from typing import Any

import numpy as np
from matplotlib.figure import Figure

from gazeleak.report.bars import add_legend
from gazeleak.report.canvas import not_available, side_by_side
from gazeleak.report.sources import Sources
from gazeleak.report.wording import protocol_label, title

TICKS = np.array([0.1, 1, 5, 20, 50, 80, 95])  # percent
EDGES = (0.0005, 0.98)
LINES = {"calibration": "--", "evaluation": "-"}


def _deviate(rates: Any) -> Any:
    """Rates of 0 and 1 lie at infinity, so they are drawn at the edge."""
    return np.vectorize(NormalDist().inv_cdf)(np.clip(rates, *EDGES))


def draw(sources: Sources) -> Figure:
    curves, rates = sources.table("det"), sources.table("verification")
    if curves.empty:
        return not_available("verification needs its surfaces, and two groups of two people")
    surfaces = list(curves["surface"].unique())
    at = (
        rates[rates["group"] == "evaluation"]
        .set_index(["protocol", "surface", "metric"])["value"]
        .to_dict()
    )
    figure, panels = side_by_side(curves, "protocol", 3.9, sharey=True)
    for panel, protocol, points in panels:
        for (surface, group), curve in points.groupby(["surface", "group"], sort=False):
            style = f"C{surfaces.index(surface)}{LINES[str(group)]}"
            errors = _deviate(curve["false_accept"]), _deviate(curve["false_reject"])
            panel.plot(*errors, style, label=f"{title(surface)}, {group}", clip_on=False)
            point = [at[protocol, surface, error] for error in ("false_accept", "false_reject")]
            panel.plot(*_deviate(point), "ko", ms=3.5, label="calibrated threshold", clip_on=False)
        low, high = _deviate(EDGES)
        panel.plot([-high, high], [high, -high], ":", color="0.3", lw=0.9, label="chance")
        ticks = _deviate(TICKS / 100), [f"{tick:g}" for tick in TICKS]
        panel.set_xticks(*ticks)
        panel.set_yticks(*ticks)
        panel.set(xlim=(low, high), ylim=(low, high), aspect="equal", xlabel="False accepts (%)")
        panel.set_title(protocol_label(protocol))
        panel.grid()
    figure.axes[0].set_ylabel("False rejects (%)")
    add_legend(figure, columns=2)
    return figure
