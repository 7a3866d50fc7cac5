"""How well each trait is inferred for people whom the attacker never saw."""

from matplotlib.figure import Figure

from gazeleak.report.answers import TRAIT_ATTACKERS
from gazeleak.report.bars import add_legend
from gazeleak.report.canvas import new_figure
from gazeleak.report.sources import Sources

AXES = {"balanced": ("Balanced accuracy", 0), "correlation": ("Correlation with the truth", -1)}


def draw(sources: Sources) -> Figure:
    traits = sources.table("attributes").groupby("attribute", sort=False)
    figure = new_figure(0.4 + 1.6 * traits.ngroups)
    panels = figure.subplots(traits.ngroups, squeeze=False)[:, 0]
    for panel, (name, rows) in zip(panels, traits, strict=True):
        lines, (label, least) = range(len(rows)), AXES[rows["metric"].iloc[0]]
        panel.hlines(lines, rows["low"], rows["high"], "0.1", lw=0.8, label="95% over people")
        panel.plot(rows["value"], lines, "C0o", ms=4, clip_on=False)
        panel.axvline(rows["chance"].iloc[0], color="0.3", ls=":", lw=0.9, label="chance")
        panel.set_yticks(lines, rows["attacker"].map(TRAIT_ATTACKERS))
        panel.set(xlabel=label, xlim=(least, 1), ylim=(len(rows) - 0.4, -0.6))
        panel.set_title(str(name), parse_math=False)
        panel.grid(axis="x")
    add_legend(figure)
    return figure
