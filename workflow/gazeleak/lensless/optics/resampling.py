"""Resizing as a matrix, so that a chain of resizes costs no more than one."""

from functools import cache

import numpy as np

from gazeleak.arrays import FloatArray


@cache
def bilinear(source: int, target: int, antialias: bool = True) -> FloatArray:
    """The matrix (target, source) of torch's bilinear resize, with `align_corners=False`."""
    step = source / target
    centres = (np.arange(target)[:, None] + 0.5) * step
    reach = max(step, 1.0) if antialias else 1.0
    weights = np.maximum(1 - np.abs(np.arange(source) + 0.5 - centres) / reach, 0)
    matrix: FloatArray = (weights / weights.sum(axis=1, keepdims=True)).astype(np.float32)
    return matrix


def resize(image: FloatArray, height: int, width: int) -> FloatArray:
    """Resize (..., h, w), with antialiasing."""
    if image.shape[-2:] == (height, width):
        return image
    return bilinear(image.shape[-2], height) @ image @ bilinear(image.shape[-1], width).T
