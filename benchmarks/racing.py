"""What the benchmarks share: the clock, the result, and where the real data are."""

import math
import os
import time
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path
from typing import TypeVar

from gazeleak.config.home import HOME

A = TypeVar("A")
B = TypeVar("B")


class MissingError(Exception):
    """Data or a package that a benchmark needs."""


@dataclass(frozen=True)
class Conditions:
    threads: int
    repeats: int
    precision: str


@dataclass(frozen=True)
class Result:
    baseline: float  # seconds
    ours: float
    agrees: bool
    evidence: str

    def describe(self, target: float) -> str:
        ratio = self.baseline / self.ours
        return (
            f"{ratio:.2f}x, {'reaching' if ratio >= target else 'SHORT of'} {target}x "
            f"({self.baseline:.3g} s against our {self.ours:.3g} s). "
            f"The answers {'agree' if self.agrees else 'DIFFER'}: {self.evidence}."
        )


def race(
    baseline: Callable[[], A], ours: Callable[[], B], conditions: Conditions
) -> tuple[tuple[float, float], A, B]:
    """The best time of each, and their answers. They take turns, so that both meet any other load.

    On one thread the clock is the processor's, which other programs disturb less.
    """
    clock = time.process_time if conditions.threads == 1 else time.perf_counter
    best = math.inf, math.inf
    for _ in range(conditions.repeats):
        start, expected, between, answer, end = clock(), baseline(), clock(), ours(), clock()
        best = min(best[0], between - start), min(best[1], end - between)
    return best, expected, answer


def real_data(name: str) -> Path:
    path = Path(os.environ.get("GAZELEAK_DATA", HOME.parent / "shared" / "data")).resolve() / name
    if not path.exists():
        raise MissingError(f"there is no {path}. Set GAZELEAK_DATA to the folder of real data.")
    return path
