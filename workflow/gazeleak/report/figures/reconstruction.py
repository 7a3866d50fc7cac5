"""A few gallery frames: the crop, its measurement, and what an attacker recovers."""

import numpy as np
from matplotlib.figure import Figure

from gazeleak.report.canvas import new_figure, not_available
from gazeleak.report.sources import Sources
from gazeleak.report.wording import METHODS


def draw(sources: Sources) -> Figure:
    scenes, details = sources.examples("reconstruction")
    if details["reason"]:
        return not_available(details["reason"])
    examples, _ = sources.examples("forward_model")
    rows = {
        **({"The eye": examples["crops"]} if details["has_crops"] else {}),
        "What the\nsensor records": np.moveaxis(examples["measurements"], 1, -1),
        **{f"Recovered:\n{METHODS[name]}": scenes[name] for name in METHODS if name in scenes},
    }
    count, height, width = examples["crops"].shape
    figure = new_figure(0.4 + len(rows) * min(1.5 * height / width, 1.8), least=6)
    panels = figure.subplots(len(rows), count, squeeze=False)
    for row, (label, images) in zip(panels, rows.items(), strict=True):
        white = max(np.quantile(images, 0.998), 1e-6)
        for panel, image in zip(row, images, strict=True):
            panel.imshow(np.clip(image / white, 0, 1), cmap="gray", vmin=0, vmax=1)
            panel.set(xticks=[], yticks=[], frame_on=False)
        row[0].set_ylabel(label, rotation=0, ha="right", va="center")
    return figure
