"""L-BFGS's two parts, for a convex objective: the direction, and the step along it."""

import math
from collections import deque
from collections.abc import Callable

import torch

HISTORY = 10
FLAT_ENOUGH = 0.5  # of the slope at the start of a step
MOST_TRIALS = 25

Inverse = Callable[[torch.Tensor], torch.Tensor]  # multiplies by a guess at the inverse Hessian


class Curvature:
    """The latest steps, with the change of gradient that each brought."""

    def __init__(self) -> None:
        self._pairs: deque[tuple[torch.Tensor, torch.Tensor, float]] = deque(maxlen=HISTORY)

    def add(self, step: torch.Tensor, change: torch.Tensor) -> None:
        if (product := float(step @ change)) > 1e-12:
            self._pairs.append((step, change, product))

    def direction(self, gradient: torch.Tensor, inverse: Inverse) -> torch.Tensor:
        """The two-loop recursion (Nocedal, 1980)."""
        direction, shares = -gradient, []
        if not self._pairs:
            direction = inverse(direction)
            return direction.div(max(-float(direction @ gradient), 1.0) ** 0.5)
        for step, change, product in reversed(self._pairs):
            shares.append(float(step @ direction) / product)
            direction.sub_(change, alpha=shares[-1])
        _, change, product = self._pairs[-1]
        direction = inverse(direction) * (product / float(change @ inverse(change)))
        for step, change, product in self._pairs:
            direction.add_(step, alpha=shares.pop() - float(change @ direction) / product)
        return direction


def line_search(
    objective: Callable[[torch.Tensor], tuple[float, torch.Tensor]],
    point: torch.Tensor,
    direction: torch.Tensor,
    start: float,
    gradient: torch.Tensor,
) -> tuple[torch.Tensor, float, torch.Tensor]:
    """A step that meets the strong Wolfe conditions, or none, and the value and gradient after it.

    `start` and `gradient` are what `objective` gives at `point`.
    """
    slope = float(gradient @ direction)
    length, low, high = 1.0, (0.0, slope), (math.inf, math.inf)
    for _ in range(MOST_TRIALS if slope < 0 else 0):
        value, after = objective(point + length * direction)
        tilt = float(after @ direction)
        # Convexity vouches for a fall that is too small for float32 to show.
        if abs(tilt) <= -FLAT_ENOUGH * slope and (tilt <= 0 or value < start):
            return length * direction, value, after
        low, high = ((length, tilt), high) if tilt < 0 else (low, (length, tilt))
        if high[0] == math.inf:
            length *= min(slope / min(slope - tilt, 1e-3 * slope), 8.0)
        else:
            root = low[1] / (low[1] - high[1]) if math.isfinite(high[1]) else 0.0
            length = low[0] + min(max(root, 0.1), 0.9) * (high[0] - low[0])
    return torch.zeros_like(point), start, gradient
