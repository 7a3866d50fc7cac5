"""The stages of `portable` as defences of a trace (steps, angles) in degrees, NaN where unknown."""

import math
from collections.abc import Callable
from functools import partial

import numpy as np

from gazeleak.arrays import FloatArray
from gazeleak.config.filters import stage_of
from gazeleak.defences import portable

Filter = Callable[[FloatArray, float, np.random.Generator], FloatArray]
EYE_ANGLES = 2  # any further ones are the head's


def filter_trace(
    name: str, trace: FloatArray, strength: float, rng: np.random.Generator, rate: float = 1.0
) -> FloatArray:
    """One stage, started afresh, on steps that are evenly spaced at `rate`."""
    chain = portable.Filter(rng.bytes(32), chain=stage_of(name, strength))
    parts = []
    for stages, part in zip((chain.eye, chain.head), np.hsplit(trace, [EYE_ANGLES]), strict=True):
        points = [None if math.isnan(sum(point)) else point for point in part.tolist()]
        for stage in stages:
            points = [stage(step / rate, point) for step, point in enumerate(points)]
        parts.append(np.array([point or [math.nan] * part.shape[1] for point in points], float))
    return np.hstack(parts)


gaussian = partial(filter_trace, "gaussian")
laplace = partial(filter_trace, "laplace")
spatial = partial(filter_trace, "spatial")
temporal = partial(filter_trace, "temporal")
smoothing = partial(filter_trace, "smoothing")
dead_zone = partial(filter_trace, "dead_zone")
resynthesis = partial(filter_trace, "resynthesis")
clock = partial(filter_trace, "clock")
