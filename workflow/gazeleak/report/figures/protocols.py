"""Identification under each protocol, a panel per surface."""

from matplotlib.figure import Figure

from gazeleak.report.bars import rate_panels
from gazeleak.report.sources import Sources
from gazeleak.report.wording import protocol_label


def draw(sources: Sources) -> Figure:
    rows = sources.table("protocols")
    return rate_panels(rows, rows["protocol"].map(protocol_label), by="surface")
