"""Raw gaze and head, step by step, in EHTask's three groups: eye, head, and gaze in the world."""

from collections.abc import Mapping
from typing import Any

import numpy as np

from gazeleak.arrays import FloatArray
from gazeleak.streams.geometry import present
from gazeleak.streams.representations.motion import Motion

EYE = ["eye_x", "eye_y", "eye_z", "eye_valid"]
HEAD = ["head_x", "head_y", "head_z", "head_roll"]  # where it faces, and the height of its right
WORLD = ["world_x", "world_y", "world_z", "world_valid"]


def describe(has_head: bool, settings: Mapping[str, Any]) -> dict[str, Any]:
    """The layout of a step, which is stored with the surface and shapes its encoder."""
    channels = EYE + HEAD + WORLD if has_head else EYE
    layout = {
        "shape": [len(channels)],
        "channels": channels,
        "groups": len(channels) // 4,
        "pool": 2,
    }
    moving = [[0, 1], [4, 5, 6, 7], [8, 9]] if has_head else [[0, 1]]
    return layout | {"movement": {"groups": moving, "degrees": float(np.degrees(1))}}


def represent(motion: Motion, settings: Mapping[str, Any]) -> FloatArray:
    """(steps, width)"""
    columns = [motion.eye, present(motion.eye)]
    if motion.head is not None:
        columns += [motion.head[:, :, 2], motion.head[:, 1, 0], motion.world, present(motion.world)]
    return np.column_stack(columns)
