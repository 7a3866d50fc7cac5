"""Identification from each surface in each variant."""

from matplotlib.figure import Figure

from gazeleak.config.attackers import HIGHEST
from gazeleak.report.bars import rate_panels
from gazeleak.report.sources import Sources
from gazeleak.report.wording import judged, title


def draw(sources: Sources) -> Figure:
    rows = judged(sources.table("variants"))
    rows = rows[rows["attacker"] == HIGHEST] if HIGHEST in set(rows["attacker"]) else rows
    rows = rows.iloc[rows.groupby("surface", sort=False).ngroup().argsort(kind="stable")]
    return rate_panels(rows, rows["surface"].map(title) + ": " + rows["variant"].astype(str))
