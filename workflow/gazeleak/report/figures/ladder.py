"""Identification from each surface, a panel per protocol."""

from matplotlib.axes import Axes
from matplotlib.figure import Figure

from gazeleak.config.attackers import HIGHEST
from gazeleak.report.bars import rate_panels
from gazeleak.report.findings import highest_rows
from gazeleak.report.sources import Sources
from gazeleak.report.wording import REPEATS, repeated_rates

MARKS = {"encoders": "C3|", "split": "kx"}


def draw(sources: Sources) -> Figure:
    rows = highest_rows(sources.table("leakage"))
    if HIGHEST not in set(rows["attacker"]):
        rows = rows.assign(chosen=rows["attacker"], attacker=HIGHEST)
    again = repeated_rates(sources.table("leakage"))

    def mark_repeats(panel: Axes, protocol: str, surfaces: list[str]) -> None:
        for line, surface in enumerate(surfaces):
            for kind, rates in again.get((protocol, surface), {}).items():
                places = [100 * rate for rate in rates], [line + 0.33] * len(rates)
                panel.plot(*places, MARKS[kind], ms=4, mew=0.8, label=REPEATS[kind])

    return rate_panels(rows, further=mark_repeats)
