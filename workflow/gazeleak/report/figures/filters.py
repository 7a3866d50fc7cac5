"""The frontier: each filter's identification rate against its gaze error."""

from typing import Any

import pandas as pd
from matplotlib.figure import Figure

from gazeleak.report.canvas import new_figure
from gazeleak.report.sources import Sources
from gazeleak.report.verdicts import verdict_of

MARKERS = "osD^vPX<>ph"


def draw(sources: Sources) -> Figure:
    table, verdict = sources.table("frontier"), verdict_of(sources)
    figure = new_figure(3.3, least=6)
    panel = figure.subplots()
    families = table[table["filter"] != "none"].groupby("family", sort=False)
    for number, (name, rows) in enumerate(families):
        rows = rows.sort_values("mean_error")
        style: dict[str, Any] = {
            "color": f"C{number % 7}",
            "marker": MARKERS[number % len(MARKERS)],
            "lw": 0.8,
        }
        label = str(name).replace("_", " ")
        panel.plot(rows["mean_error"], 100 * rows["screened"], ms=4, label=label, **style)
    panel.plot(0, 100 * table["screened"].iloc[0], "ko", ms=4, label="no filter", clip_on=False)
    (shipped,) = table[table["shipped"] == "yes"].to_dict("records")
    x, y = shipped["mean_error"], 100 * shipped["value"]
    panel.vlines(x, 100 * shipped["low"], 100 * shipped["high"], "k", lw=0.9)
    panel.plot(x, y, "k*", ms=9, label="shipped, by all attackers", zorder=4)
    panel.axhline(100 * verdict["chance"], color="0.3", ls=":", lw=0.9, label="chance")
    if pd.notna(verdict["budget"]):
        panel.axhline(100 * verdict["budget"], color="#9a3412", ls="--", lw=0.8, label="budget")
    panel.set(xlabel="Mean gaze error (degrees)", ylim=(0, 103))
    panel.set_ylabel(f"People named right (%)\nfrom {verdict['seen']}")
    panel.legend(loc="center left", bbox_to_anchor=(1, 0.5))
    panel.grid()
    return figure
