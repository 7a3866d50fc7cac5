"""GazeSplit's grid with the gallery's use of it, and the split of a few gallery frames."""

from typing import Any

import numpy as np
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.patches import Rectangle

from gazeleak.arrays import Array
from gazeleak.report.canvas import new_figure, not_available, scaled
from gazeleak.report.sources import Sources


def draw(sources: Sources) -> Figure:
    arrays, grid = sources.examples("gaze_split")
    if grid["reason"]:
        return not_available(grid["reason"])
    crops = sources.examples("forward_model")[0]["crops"]
    figure = new_figure(5.9, least=6)
    upper, lower = figure.subfigures(2, 1, height_ratios=[2.7, 3.0], squeeze=False)[:, 0]
    _occupancy(upper.subplots(), arrays, grid)
    panels = lower.subplots(2, len(crops), squeeze=False, height_ratios=[1, 1.35])
    for i, crop in enumerate(crops):
        panels[0, i].imshow(crop, cmap="gray", vmin=0, vmax=crops.max(), interpolation="bilinear")
        panels[0, i].set(title=f"Example {i + 1}", xticks=[], yticks=[], frame_on=False)
        _example(panels[1, i], {name: arrays[name][i] for name in arrays if name != "counts"}, grid)
    panels[1, 0].set_ylabel("Pitch (degrees)")
    lower.legend(*panels[1, 0].get_legend_handles_labels(), loc="outside lower center", ncols=4)
    return figure


def _occupancy(panel: Axes, arrays: dict[str, Array], grid: dict[str, Any]) -> None:
    counts = arrays["counts"]
    yaw = np.linspace(-grid["yaw"], grid["yaw"], grid["columns"] + 1)
    pitch = np.linspace(-grid["pitch"], grid["pitch"], grid["rows"] + 1)
    shares = np.where(counts > 0, 100 * counts / counts.sum(), np.nan)
    mesh = panel.pcolormesh(yaw, pitch, shares, cmap="Blues", vmin=0)
    panel.vlines(yaw, pitch[0], pitch[-1], "0.8", lw=0.4)
    panel.hlines(pitch, yaw[0], yaw[-1], "0.8", lw=0.4)
    panel.figure.colorbar(
        mesh, cax=panel.inset_axes((1.03, 0, 0.03, 1)), label="Gallery frames (%)"
    )
    for number, (x, y) in enumerate(arrays["gaze"], start=1):
        badge = {"boxstyle": "circle,pad=0.15", "fc": "C1", "ec": "white", "lw": 0.4}
        panel.text(
            x,
            y,
            str(number),
            color="white",
            fontsize=scaled(6),
            ha="center",
            va="center",
            bbox=badge,
        )
    title = f"Released tokens: {np.count_nonzero(counts)} of {counts.size} are used"
    panel.set(title=title, xlabel="Yaw (degrees)", ylabel="Pitch (degrees)", aspect="equal")


def _example(panel: Axes, example: dict[str, Array], grid: dict[str, Any]) -> None:
    centre, gaze, truth = example["centre"], example["gaze"], example["truth"]
    cell = np.array([2 * grid["yaw"] / grid["columns"], 2 * grid["pitch"] / grid["rows"]])
    panel.add_patch(Rectangle(tuple(centre - cell / 2), *cell, fc="#deebf7", ec="C0", lw=0.6))
    panel.plot(*np.column_stack([centre, gaze]), "C2", label="residual r (L5)")
    panel.plot(*centre, "C0s", label="token's centre c (L4)")
    panel.plot(*gaze, "C1o", label="predicted gaze c + r (L6)")
    panel.plot(*truth, "kx", label="true gaze")
    reach = 1.15 * np.nanmax([*cell * 0.6, *np.abs(gaze - centre), *np.abs(truth - centre)])
    residual = ", ".join(f"{part:z.2f}" for part in example["residual"])
    panel.set_title(f"token {example['token']}\nr = ({residual})", fontsize=scaled(7.5))
    panel.set(
        xlim=(centre[0] - reach, centre[0] + reach), ylim=(centre[1] - reach, centre[1] + reach)
    )
    panel.set(xlabel="Yaw (degrees)", aspect="equal")
