"""A clean segment as the things that move, and its division into windows."""

from dataclasses import dataclass

import numpy as np

from gazeleak.arrays import FloatArray
from gazeleak.streams import geometry
from gazeleak.streams.cleaning.resampling import EYE, HEAD


@dataclass(frozen=True)
class Motion:
    """NaN where unknown. Without head pose, `head` is None and `world` is `eye`."""

    eye: FloatArray  # (steps, 3), in the head's frame
    head: FloatArray | None  # (steps, 3, 3)
    world: FloatArray  # (steps, 3), the gaze that results
    rate: float

    @classmethod
    def of(cls, segment: FloatArray, has_head: bool, rate: float) -> "Motion":
        eye = segment[:, EYE].astype(np.float64)
        if not has_head:
            return cls(eye, None, eye, rate)
        head = geometry.to_matrices(segment[:, HEAD])
        return cls(eye, head, geometry.rotate(head, eye), rate)

    def windows(self, seconds: float) -> list[slice]:
        """Windows that do not overlap. What is left over is one more if it is half a window."""
        steps = max(1, round(seconds * self.rate))
        count = max(1, int(len(self.eye) / steps + 0.5))
        return [
            slice(start, min(start + steps, len(self.eye)))
            for start in range(0, count * steps, steps)
        ]
