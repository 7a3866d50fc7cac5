"""The study's table of samples."""

from collections.abc import Iterator
from pathlib import Path

import numpy as np
import pandas as pd

from gazeleak.arrays import Array, BoolArray, IntArray
from gazeleak.io.errors import UnsupportedError
from gazeleak.io.images import read_pages, to_sixteen_bits

NO_GAZE = "the frames have no gaze labels"
ROLES = ("train", "validation", "gallery")
GAZE = ["gaze_x", "gaze_y", "gaze_z"]
COLUMNS = [
    *["sample_id", "person", "session", "recording", "frame", "role"],
    *[*GAZE, "yaw", "pitch", "path", "page", "eye"],
    *["bits", "capture", "capture_page", "capture_bits"],
]


def labelled(samples: pd.DataFrame) -> BoolArray:
    """Which samples have a true gaze."""
    return samples["gaze_z"].notna().to_numpy()


def rows_of(samples: pd.DataFrame, role: str, need_gaze: bool = False) -> IntArray:
    """The row numbers of one role's samples."""
    chosen = (samples["role"] == role).to_numpy()
    return np.flatnonzero(chosen & labelled(samples) if need_gaze else chosen)


def training_rows(samples: pd.DataFrame, need_gaze: bool) -> tuple[IntArray, IntArray]:
    """The rows that a model may train on, and those it is validated on."""
    if need_gaze and not labelled(samples).any():
        raise UnsupportedError(NO_GAZE)
    train, validation = (rows_of(samples, role, need_gaze) for role in ("train", "validation"))
    for role, rows in (("train", train), ("validation", validation)):
        if len(rows) < 2:
            frames = "frames with gaze labels" if need_gaze else "frames"
            raise UnsupportedError(f"the people with the role '{role}' have too few {frames}")
    return train, validation


def captures(samples: pd.DataFrame) -> pd.DataFrame:
    """The samples with their real captures in the place of their frames."""
    renamed = {"capture": "path", "capture_page": "page", "capture_bits": "bits"}
    return samples.assign(**{new: samples.get(old) for old, new in renamed.items()})


def read_frames(samples: pd.DataFrame, root: Path) -> Iterator[Array]:
    """The samples' source frames, with white at the top of their type."""
    pages = [None if pd.isna(page) else int(page) for page in samples["page"]]
    stored = read_pages(zip((root / path for path in samples["path"]), pages, strict=True))
    return map(to_sixteen_bits, stored, samples["bits"].fillna(16).astype(int))
