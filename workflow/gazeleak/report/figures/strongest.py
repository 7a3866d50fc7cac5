"""Identification by each attacker, a panel per protocol."""

from matplotlib.figure import Figure

from gazeleak.config.attackers import HIGHEST
from gazeleak.report.bars import add_legend, draw_rates
from gazeleak.report.canvas import new_figure
from gazeleak.report.sources import Sources
from gazeleak.report.wording import attacker_label, judged, protocol_title


def draw(sources: Sources) -> Figure:
    leakage, window = sources.table("leakage"), sources.table("verdict")["window"].item()
    rows = judged(leakage[(leakage["metric"] == "top1") & (leakage["window"] == window)])
    rows = rows.assign(surface=rows["attacker"].map(attacker_label))
    attackers, protocols = list(rows["surface"].unique()), rows.groupby("protocol", sort=False)
    figure = new_figure(1.5 + 0.235 * len(attackers))
    panels = figure.subplots(1, protocols.ngroups, sharey=True, squeeze=False)[0]
    for panel, (_, part) in zip(panels, protocols, strict=True):
        labels = ["the headline" if name == HIGHEST else "tried" for name in part["attacker"]]
        draw_rates(panel, part, attackers, labels)
        panel.set(title=protocol_title(part), xlabel=f"Top-1 (%), window {window}")
    add_legend(figure)
    return figure
