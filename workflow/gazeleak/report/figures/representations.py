"""One segment as raw gaze and head, as engineered features, and as heatmaps."""

from typing import Any

import numpy as np
from matplotlib.axes import Axes
from matplotlib.figure import Figure, SubFigure

from gazeleak import angles
from gazeleak.arrays import Array
from gazeleak.report.canvas import new_figure, scaled
from gazeleak.report.sources import Sources

MOST_WINDOWS = 8


def draw(sources: Sources) -> Figure:
    arrays, details = sources.examples("segment")
    layouts, windows = details["layouts"], details["windows"]
    figure = new_figure(6.6, least=6)
    top, middle, bottom = figure.subfigures(3, 1, height_ratios=[1.9, 3.0, 1.5], squeeze=False)[
        :, 0
    ]
    _raw(top.subplots(), arrays["raw"], details)
    _engineered(
        middle.subplots(),
        arrays["engineered"][:MOST_WINDOWS],
        layouts["engineered"],
        windows["engineered"],
    )
    _heatmaps(bottom, arrays["heatmap"][:MOST_WINDOWS], layouts["heatmap"], windows["heatmap"])
    return figure


def _raw(panel: Axes, steps: Array, details: dict[str, Any]) -> None:
    time, channels = np.arange(len(steps)) / details["rate"], details["layouts"]["raw"]["channels"]
    for part, style in (("eye", "-"), ("head", "--")):
        if f"{part}_x" in channels:
            first = channels.index(f"{part}_x")
            yaw, pitch = angles.to_angles(steps[:, first : first + 3])
            panel.plot(time, yaw, f"C0{style}", lw=1, label=f"{part} yaw")
            panel.plot(time, pitch, f"C1{style}", lw=1, label=f"{part} pitch")
    action = f" ({details['action']})" if details["action"] else ""
    panel.set(
        title=f"Raw gaze and head{action}", xlabel="Time (s)", ylabel="Degrees", xlim=(0, time[-1])
    )
    panel.legend(loc="center left", bbox_to_anchor=(1, 0.5))


def _engineered(panel: Axes, values: Array, layout: dict[str, Any], seconds: float) -> None:
    """A table, shaded by each value's size within its own feature."""
    sizes = np.nan_to_num(np.abs(values.T))
    shade = sizes / np.maximum(sizes.max(axis=1, keepdims=True), 1e-9)
    panel.imshow(shade, cmap="Blues", vmin=0, vmax=2.5, aspect="auto")
    for (window, feature), value in np.ndenumerate(values):
        text = "-" if np.isnan(value) else f"{value:z.{2 if abs(value) < 10 else 0}f}"
        panel.text(window, feature, text, ha="center", va="center", fontsize=scaled(6.5))
    panel.set_yticks(
        range(values.shape[1]),
        [name.replace("_", " ") for name in layout["channels"]],
        fontsize=scaled(6.5),
    )
    panel.set_xticks(range(len(values)), [_span(i, seconds) for i in range(len(values))])
    panel.set(title="Engineered features (seconds, degrees, degrees per second)", frame_on=False)
    panel.tick_params(length=0)


def _heatmaps(area: SubFigure, maps: Array, layout: dict[str, Any], seconds: float) -> None:
    extent = layout["extent"]
    panels = area.subplots(1, len(maps), sharey=True, squeeze=False)[0]
    for number, (panel, values) in enumerate(zip(panels, maps, strict=True)):
        image = values.reshape(layout["shape"])
        panel.imshow(
            image, cmap="magma", vmin=0, vmax=maps.max(), extent=(-extent, extent, -extent, extent)
        )
        panel.set_xlabel(_span(number, seconds))
    panels[0].set_ylabel("Pitch")
    area.suptitle("Heatmaps of the eye in the head (yaw and pitch, degrees)", fontsize=scaled(8.5))


def _span(number: int, seconds: float) -> str:
    return f"{number * seconds:g}-{(number + 1) * seconds:g} s"
