"""Identification from each surface in each variant."""

from matplotlib.figure import Figure

from gazeleak.report.bars import rate_panels
from gazeleak.report.sources import Sources
from gazeleak.report.wording import judged, only_highest, title


def draw(sources: Sources) -> Figure:
    rows = only_highest(judged(sources.table("variants")))
    rows = rows.iloc[rows.groupby("surface", sort=False).ngroup().argsort(kind="stable")]
    return rate_panels(rows, rows["surface"].map(title) + ": " + rows["variant"].astype(str))
