"""MPIIGaze's MATLAB files, each of which holds one person's day."""

from dataclasses import dataclass
from pathlib import Path

import numpy as np

from gazeleak.arrays import Array, FloatArray
from gazeleak.io.arrays import check_matlab_size
from gazeleak.io.errors import bad_input, decoding

EYES = ("left", "right")
MAGIC = b"MATL"


@dataclass(frozen=True)
class Eye:
    images: Array  # (n, h, w)
    gaze: FloatArray  # (n, 3), in the data set's own axes


def read_day(path: Path) -> dict[str, Eye]:
    """Nothing is squeezed, or a day of one frame would lose its first axis."""
    from scipy.io import loadmat  # slow to import, and most jobs that read images never need it

    with decoding(path, "it is not a MATLAB file with data.left and data.right", "Copy it again"):
        check_matlab_size(path)
        data = loadmat(path, variable_names=["data"])["data"]
        fields = {eye: data[eye][0, 0] for eye in EYES}
        day = {
            eye: Eye(_stack(field["image"][0, 0], 3), _stack(field["gaze"][0, 0], 2))
            for eye, field in fields.items()
        }
    count = len(day["left"].images)
    for name, eye in day.items():
        if len(eye.images) != count or eye.gaze.shape != (count, 3) or eye.images.dtype != np.uint8:
            cause = f"data.{name} does not have an 8-bit image and a gaze vector for each frame"
            raise bad_input(path, cause, "Copy it again")
        if not (np.abs(np.linalg.norm(eye.gaze, axis=1) - 1) < 0.05).all():
            raise bad_input(
                path, f"data.{name}.gaze holds other than unit vectors", "Copy it again"
            )
    return day


def page_of(frame: int, eye: str) -> int:
    return 2 * frame + EYES.index(eye)


def day_pages(path: Path) -> Array:
    """The images by page number, with right eyes mirrored."""
    day = read_day(path)
    both = np.stack([day["left"].images, day["right"].images[..., ::-1]], axis=1)
    return both.reshape(-1, *both.shape[2:])


def _stack(values: Array, axes: int) -> Array:
    if values.dtype.kind not in "uif" or values.ndim not in (axes - 1, axes):
        raise ValueError(f"an array has the shape {values.shape}")
    return values if values.ndim == axes else values[None]
