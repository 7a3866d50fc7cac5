"""Identification by each attacker, a panel per protocol."""

from matplotlib.figure import Figure

from gazeleak.config.attackers import HIGHEST
from gazeleak.report.bars import add_legend, draw_rates
from gazeleak.report.canvas import side_by_side
from gazeleak.report.sources import Sources
from gazeleak.report.verdicts import seen_text
from gazeleak.report.wording import attacker_label, judged, protocol_title


def draw(sources: Sources) -> Figure:
    leakage, window = sources.table("leakage"), sources.table("verdict")["window"].item()
    rows = judged(leakage[(leakage["metric"] == "top1") & (leakage["window"] == window)])
    rows = rows.assign(surface=rows["attacker"].map(attacker_label))
    attackers = sorted(rows["surface"].unique(), key=lambda name: name == attacker_label(HIGHEST))
    figure, panels = side_by_side(rows, "protocol", 1.5 + 0.235 * len(attackers), 2.0, sharey=True)
    for panel, _, part in panels:
        labels = [
            "the highest attack" if name == HIGHEST else "one attacker" for name in part["attacker"]
        ]
        draw_rates(panel, part, attackers, labels)
        panel.set(
            title=protocol_title(part),
            xlabel=f"Named right (%)\nfrom {seen_text(sources.table('curves'), window)}",
        )
    add_legend(figure)
    return figure
