"""Identification from each surface, a panel per protocol."""

from matplotlib.figure import Figure

from gazeleak.config.attackers import HIGHEST
from gazeleak.report.bars import rate_panels
from gazeleak.report.sources import Sources
from gazeleak.report.wording import PAPERS, judged, main_rows


def draw(sources: Sources) -> Figure:
    rows = judged(main_rows(sources.table("leakage")))
    if HIGHEST in set(rows["attacker"]):
        rows = rows[rows["attacker"].isin([HIGHEST, *PAPERS])]
    return rate_panels(rows)
