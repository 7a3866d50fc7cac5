"""The steps from an eye crop to its stored measurement, and more gallery frames beside theirs."""

import numpy as np
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.patches import Rectangle

from gazeleak.arrays import Array
from gazeleak.report.canvas import new_figure, not_available
from gazeleak.report.sources import Sources


def draw(sources: Sources) -> Figure:
    arrays, details = sources.examples("forward_model")
    if details["captured"]:
        return not_available("the measurements were captured, not simulated")
    crops, measurements, convolved = arrays["crops"], arrays["measurements"], arrays["convolved"]
    height, width = crops.shape[1:]
    top, left = (convolved.shape[1] - height) // 2, (convolved.shape[2] - width) // 2
    padded = np.zeros(convolved.shape[1:])
    padded[top : top + height, left : left + width] = crops[0]
    # One scale for all frames, so that their differences in brightness stay visible.
    white, peak = max(crops.max(), 1e-6), max(measurements.max(), 1e-6)

    figure = new_figure(4.1, least=6)
    upper, lower = figure.subfigures(2, 1, height_ratios=[1.5, 2.4], squeeze=False)[:, 0]
    steps = upper.subplots(1, 5)
    _show(steps[0], crops[0] / white, "Eye crop")
    _show(steps[1], padded / white, "Zero padding")
    _show(steps[2], np.sqrt(arrays["psf"] / arrays["psf"].max()), "PSF (root scale)")
    _show(steps[3], convolved / peak, "Convolution")
    steps[3].add_patch(Rectangle((left - 0.5, top - 0.5), width, height, fill=False, ec="C1"))
    _show(steps[4], measurements[0] / peak, f"Noise ({details['noise']:g})")

    pairs = lower.subplots(2, len(crops), squeeze=False)
    for column, (crop, measurement) in enumerate(zip(crops, measurements, strict=True)):
        _show(pairs[0, column], crop / white, f"Example {column + 1}")
        _show(pairs[1, column], measurement / peak)
    pairs[0, 0].set_ylabel("L0 crop")
    pairs[1, 0].set_ylabel("L1 measurement")
    return figure


def _show(panel: Axes, image: Array, title: str = "") -> None:
    pixels = np.moveaxis(image, 0, -1) if image.ndim == 3 else image
    panel.imshow(np.clip(pixels, 0, 1), cmap="gray", vmin=0, vmax=1, interpolation="bilinear")
    panel.set(title=title, xticks=[], yticks=[], frame_on=False, anchor="N")
