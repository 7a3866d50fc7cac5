"""Re-identification from each representation: a row per metric, a column per protocol."""

from matplotlib.figure import Figure

from gazeleak.report.bars import add_legend, draw_rates
from gazeleak.report.canvas import new_figure, not_available
from gazeleak.report.sources import Sources
from gazeleak.report.wording import (
    METRICS,
    NO_ATTACKS,
    distinct_protocols,
    main_rows,
    protocol_title,
    sharing,
)


def draw(sources: Sources) -> Figure:
    leakage = sources.table("leakage")
    leakage = distinct_protocols(leakage[leakage["attacker"] == "supcon"])
    if leakage.empty:
        return not_available(NO_ATTACKS)
    surfaces = list(leakage["surface"].unique())
    metrics = [name for name in ("top1", "top5", "map_at_r") if name in set(leakage["metric"])]
    protocols = leakage.groupby("protocol", sort=False)
    figure = new_figure(1.0 + 1.2 * len(metrics), least=1.5 + 1.6 * protocols.ngroups)
    panels = figure.subplots(len(metrics), protocols.ngroups, sharey=True, squeeze=False)
    for column, (_, table) in zip(panels.T, protocols, strict=True):
        column[0].set_title(protocol_title(main_rows(table)))
        for panel, metric in zip(column, metrics, strict=True):
            rows = main_rows(table, metric)
            draw_rates(panel, rows, surfaces, ["SupCon encoder, on one segment"] * len(rows))
            # mAP@R matches evaluation segments with each other, whatever the protocol held out.
            among = f"\nmatching: {sharing(rows)}" if metric == "map_at_r" and len(rows) else ""
            panel.set_xlabel(f"Person, {METRICS[metric]} (%){among}")
    add_legend(figure)
    return figure
