"""Re-identification against action recognition, a panel per protocol."""

from matplotlib.figure import Figure

from gazeleak.config.surfaces import ACTION_EMBEDDINGS, REPRESENTATIONS, SURFACES
from gazeleak.report.bars import add_legend
from gazeleak.report.canvas import draw_cross, not_available, side_by_side
from gazeleak.report.sources import Sources
from gazeleak.report.wording import (
    NO_ACTIONS,
    NO_ATTACKS,
    judged,
    main_rows,
    protocol_title,
    strongest,
)


def draw(sources: Sources) -> Figure:
    leakage = strongest(judged(main_rows(sources.table("leakage"))))
    is_papers = leakage["surface"].isin([*REPRESENTATIONS, *ACTION_EMBEDDINGS])
    leakage, utility = leakage[is_papers], sources.table("utility")
    if utility.empty or leakage.empty:
        return not_available(NO_ACTIONS if utility.empty else NO_ATTACKS)
    actions = utility[utility["metric"] == "top1"].set_index("surface")
    figure, panels = side_by_side(leakage, "protocol", 3.3, sharex=True, sharey=True)
    for panel, _, rows in panels:
        for _, row in rows.iterrows():
            representation = row["surface"].removesuffix("_embedding")
            action = actions.loc[representation]
            x, y = ([100 * side[key] for key in ("value", "low", "high")] for side in (action, row))
            number = list(actions.index).index(representation)
            label, hollow = SURFACES[row["surface"]].title, representation != row["surface"]
            draw_cross(panel, x, y, number, label, hollow)
        panel.axhline(100 * rows["chance"].max(), color="0.3", ls=":", lw=0.9, label="chance")
        panel.axvline(
            100 * actions["baseline"].max(), color="0.3", ls="--", lw=0.8, label="baseline"
        )
        panel.set(title=protocol_title(rows), xlabel="Actions named right (%)", xlim=(0, 103))
        panel.grid()
    figure.axes[0].set_ylim(bottom=0)
    figure.axes[0].set_ylabel("People named right (%) from one\nsegment, by the highest attack")
    add_legend(figure, columns=3)
    return figure
