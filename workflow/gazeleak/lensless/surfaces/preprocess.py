"""From a crop or a measurement to a tensor, the same way for both."""

from functools import cache

import numpy as np

from gazeleak.arrays import FloatArray
from gazeleak.config.schema.lensless import Resizing
from gazeleak.lensless.optics.resampling import bilinear

IMAGENET_MEAN = np.array([0.485, 0.456, 0.406], dtype=np.float32)[:, None, None]
IMAGENET_SD = np.array([0.229, 0.224, 0.225], dtype=np.float32)[:, None, None]


def to_tensor(image: FloatArray, size: int, settings: Resizing) -> FloatArray:
    """Resize, normalise as for ImageNet, and resize again to (3, size, size).

    `image` is grey (h, w) or RGB (3, h, w), with white at 1. Resizing is linear and keeps a
    constant image as it is, so the normalisation can come last and the two resizes become one.
    """
    down, across = (
        _both_resizes(side, settings.resize, size, settings.antialias) for side in image.shape[-2:]
    )
    return (down @ image @ across.T - IMAGENET_MEAN) / IMAGENET_SD


@cache
def _both_resizes(source: int, between: int, target: int, antialias: bool) -> FloatArray:
    return bilinear(between, target, antialias) @ bilinear(source, between, antialias)
