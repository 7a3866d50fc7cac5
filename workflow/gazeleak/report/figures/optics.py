"""Identification from measurements under changed optics."""

from matplotlib.figure import Figure

from gazeleak.report.bars import rate_panels
from gazeleak.report.sources import Sources

CHANGES = {
    "main": "The main run",
    "resimulated": "Another draw of noise",
    "other_psf": "Another PSF",
    "shifted_psf": "The PSF shifted",
    "more_noise": "More noise",
}


def draw(sources: Sources) -> Figure:
    rows = sources.table("optics")
    return rate_panels(rows, rows["variant"].replace(CHANGES))
