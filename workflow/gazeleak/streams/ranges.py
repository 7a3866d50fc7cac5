"""Where the eye and the head point in clean segments, so that a wrong axis or unit shows."""

from collections.abc import Mapping
from pathlib import Path

import numpy as np

from gazeleak import angles
from gazeleak.arrays import FloatArray
from gazeleak.io.atomic import atomic_path
from gazeleak.io.errors import writing
from gazeleak.streams import geometry
from gazeleak.streams.cleaning.resampling import EYE, HEAD

MEANINGS = {"yaw": "right", "pitch": "up", "roll": "anticlockwise"}


def angles_of(steps: FloatArray) -> dict[str, FloatArray]:
    """The angles that a segment holds, in degrees, by their names."""
    head = geometry.to_matrices(steps[:, HEAD])
    roll = np.degrees(np.arctan2(head[:, 1, 0], head[:, 1, 1]))
    names = ["gaze yaw", "gaze pitch", "head yaw", "head pitch", "head roll"]
    values = [*angles.to_angles(steps[:, EYE]), *angles.to_angles(head[:, :, 2]), roll]
    return {name: v for name, v in zip(names, values, strict=True) if not np.isnan(v).all()}


def ranges_text(degrees: Mapping[str, FloatArray]) -> str:
    ends = {name: np.nanpercentile(values, [1, 99]) for name, values in degrees.items()}
    spans = ", ".join(f"{name} {low:z.1f} to {high:z.1f}" for name, (low, high) in ends.items())
    return f"98% of the angles lie in these ranges, in degrees right and up: {spans}"


def draw_angles(degrees: Mapping[str, FloatArray], rate: float, path: Path) -> None:
    from matplotlib.figure import Figure  # slow to import

    figure = Figure(figsize=(7, 3), layout="constrained")
    panel = figure.subplots()
    for name, values in degrees.items():
        part, angle = name.split()
        style = f"C{list(MEANINGS).index(angle)}{'-' if part == 'gaze' else '--'}"
        panel.plot(
            np.arange(len(values)) / rate, values, style, label=f"{name} ({MEANINGS[angle]})"
        )
    panel.set(xlabel="Seconds", ylabel="Degrees", title="The first segment, as it was read")
    figure.legend(loc="outside right center")
    with writing(path), atomic_path(path) as partial:
        figure.savefig(partial, dpi=150, format="pdf" if path.suffix == ".pdf" else "png")
