"""Identification against gaze error, a panel per protocol."""

from matplotlib.figure import Figure

from gazeleak.config.protocols import is_rotated
from gazeleak.report.bars import add_legend
from gazeleak.report.canvas import draw_cross, not_available, side_by_side
from gazeleak.report.sources import Sources
from gazeleak.report.wording import (
    NO_ATTACKS,
    attacker_label,
    headline,
    judged,
    main_rows,
    protocol_title,
    title,
)


def draw(sources: Sources) -> Figure:
    leakage = headline(judged(main_rows(sources.table("leakage"))))
    utility = sources.table("utility")
    utility = utility[utility["model"] != "labels"]
    if leakage.empty:
        return not_available(NO_ATTACKS)
    # A rotated protocol evaluates the whole gallery.
    frames = ["all" if is_rotated(name) else name for name in leakage["protocol"]]
    points = utility.rename(columns={"protocol": "frames"})
    if len(points):
        key = ["surface", "variant", "frames"]
        points = leakage.assign(frames=frames).merge(points, on=key, suffixes=("", "_error"))
    if points.empty:
        return not_available("no gaze model could be trained and tested on these data")
    surfaces = list(points["surface"].unique())
    figure, panels = side_by_side(points, "protocol", 3.3, sharex=True, sharey=True)
    for panel, _, rows in panels:
        for row in rows.to_dict("records"):
            x = [row[f"{key}_error"] for key in ("value", "low", "high")]
            y = [100 * row[key] for key in ("value", "low", "high")]
            label = title(row["surface"]) + (" (ridge)" if row["model"] == "ridge" else "")
            draw_cross(panel, x, y, surfaces.index(row["surface"]), label)
        panel.axhline(100 * rows["chance"].max(), color="0.3", ls=":", lw=0.9, label="chance")
        panel.axvline(rows["baseline"].iloc[0], color="0.3", ls="--", lw=0.8, label="mean gaze")
        panel.set(title=protocol_title(rows), xlabel="Gaze error (degrees)", ylim=(0, 103))
        panel.grid()
    figure.axes[0].set_ylabel(
        f"Named right (%) from one frame\nby the {attacker_label(points['attacker'].iloc[0])}"
    )
    add_legend(figure, columns=3)
    return figure
