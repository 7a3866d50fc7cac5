"""A map per window of where in the headset's view the eye rested."""

from collections.abc import Mapping
from typing import Any

import numpy as np

from gazeleak import angles
from gazeleak.arrays import FloatArray
from gazeleak.streams.geometry import present
from gazeleak.streams.representations.motion import Motion

BLUR = 0.75  # pixels


def describe(has_head: bool, settings: Mapping[str, Any]) -> dict[str, Any]:
    return {"shape": [settings["size"], settings["size"]], "extent": settings["extent"]}


def represent(motion: Motion, settings: Mapping[str, Any]) -> FloatArray:
    """(windows, size * size), top row first. A map sums to its window's share of valid gaze."""
    size, extent = settings["size"], settings["extent"]

    def spread(degrees: FloatArray) -> FloatArray:
        pixel = (np.clip(degrees, -extent, extent) + extent) / (2 * extent) * size - 0.5
        weights = np.exp(-0.5 * ((np.arange(size) - pixel[:, None]) / BLUR) ** 2)
        return np.asarray(weights / weights.sum(axis=1, keepdims=True))

    maps = []
    for window in motion.windows(settings["window"]):
        eye = motion.eye[window]
        yaw, pitch = angles.to_angles(eye[present(eye)])
        maps.append((spread(-pitch).T @ spread(yaw)).ravel() / len(eye))
    return np.stack(maps)
