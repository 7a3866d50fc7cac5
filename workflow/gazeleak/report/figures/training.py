"""The loss of each encoder, epoch by epoch."""

from matplotlib.figure import Figure
from matplotlib.ticker import MaxNLocator

from gazeleak.report.bars import add_legend
from gazeleak.report.canvas import not_available, side_by_side
from gazeleak.report.sources import Sources

MODELS = {"mae": "Autoencoder", "gspl": "GSPL", "bottleneck": "Bottleneck"}
PHASES = {"pretrain": "pretraining", "gaze": "gaze"}
LOSSES = {"masked_mse": "Masked-patch loss", "degrees": "Gaze error (degrees)"}


def draw(sources: Sources) -> Figure:
    table = sources.table("training")
    if table.empty:
        return not_available("no encoder could be trained on these data")
    figure, panels = side_by_side(table, ["model", "phase"], 2.4)
    for panel, _, rows in panels:
        first, kept = rows.iloc[0], rows[rows["kept"] == "yes"]
        panel.plot(rows["epoch"], rows["training"], ".-", label="training people")
        panel.plot(rows["epoch"], rows["validation"], ".-", label="validation people")
        panel.plot(kept["epoch"], kept["validation"], "ko", mfc="none", ms=6, label="kept")
        panel.axhline(
            first["baseline"], color="0.3", ls="--", lw=0.8, label="training mean, on validation"
        )
        title = f"{MODELS[first['model']]}\n{PHASES[first['phase']]}"
        panel.set(title=title, xlabel="Epoch", ylabel=LOSSES[first["loss"]])
        panel.set_ylim(0, 1.05 * panel.get_ylim()[1])
        panel.xaxis.set_major_locator(MaxNLocator(5, integer=True, min_n_ticks=1))
    add_legend(figure, columns=4)
    return figure
