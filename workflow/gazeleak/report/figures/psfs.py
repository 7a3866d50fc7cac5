"""The PSFs that variants compare, each with what it leaks and how well gaze is read through it."""

import numpy as np
import pandas as pd
from matplotlib.figure import Figure

from gazeleak.report.canvas import new_figure, not_available
from gazeleak.report.sources import Sources
from gazeleak.report.wording import judged, percent, strongest

ACROSS = 4


def draw(sources: Sources) -> Figure:
    psfs, details = sources.examples("psfs")
    if len(psfs) < 2:
        return not_available("no variant changes the optics")
    table = judged(sources.table("variants").query("surface == 'lensless'"))
    down = -(-len(psfs) // ACROSS)
    figure = new_figure(0.3 + 2.4 * down, least=6)
    panels = figure.subplots(down, min(ACROSS, len(psfs)), squeeze=False).ravel()
    for panel in panels:
        panel.set(xticks=[], yticks=[], frame_on=False)
    for panel, name in zip(panels, details["variants"], strict=False):
        panel.imshow(np.sqrt(np.moveaxis(psfs[name], 0, -1) / psfs[name].max()))
        panel.set(title=name, xlabel=_caption(table[table["variant"] == name]))
    return figure


def _caption(rows: pd.DataFrame) -> str:
    if rows.empty:
        return "not attacked"
    worst = strongest(rows).sort_values("value").iloc[-1]
    error = "unknown" if pd.isna(worst["gaze_error"]) else f"{worst['gaze_error']:.1f} degrees"
    return f"Gaze error: {error}\nPeople named: {percent(worst['value'])}%"
