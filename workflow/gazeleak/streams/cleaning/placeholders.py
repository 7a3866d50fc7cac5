"""Lost tracking that a tracker wrote as a value that looks valid. All take samples in order."""

import numpy as np

from gazeleak.arrays import BoolArray, FloatArray, IntArray

JUMP = 5  # typical steps
MOST_HELD = 0.3  # of all samples
LIVELY = 2  # the median length of a run, in a file whose values hardly repeat


def frozen(
    time: FloatArray, values: FloatArray, seconds: float, tolerance: float = 1e-12
) -> BoolArray:
    """Which samples lie in a run of one value that lasts this long. No living eye is so still."""
    starts, lengths = _runs(values, tolerance)
    return np.repeat(time[starts + lengths - 1] - time[starts] >= seconds, lengths)


def held(time: FloatArray, values: FloatArray, seconds: float) -> BoolArray:
    """Which samples repeat the last tracked one for this long, where values otherwise move on.

    Coarse values repeat by nature, and come back later too. Where a filter has snapped gaze to its
    fixations, most samples repeat.
    """
    starts, lengths = _runs(values)
    is_fine = len(_distinct(values[starts])[0]) >= 0.9 * len(starts)
    if not len(starts) or np.median(lengths) > LIVELY or not is_fine:
        return np.zeros(len(values), dtype=bool)
    repeats = frozen(time, values, seconds) & np.repeat(lengths > 2 * LIVELY, lengths)
    repeats[starts] = False
    return repeats & bool(repeats.mean() < MOST_HELD)


def stand_ins(values: FloatArray) -> BoolArray:
    """Which samples hold a default, such as straight ahead, however briefly.

    It is the commonest value, or lies exactly on an axis. Unlike a real one, it is reached and
    left by jumps.
    """
    starts, lengths = _runs(values)
    found = np.zeros(len(starts), dtype=bool)
    if len(starts) > 2:
        steps = np.linalg.norm(np.diff(values[starts], axis=0), axis=1)
        distinct, which = _distinct(values[starts])
        counts = np.bincount(which, lengths)
        on_axis = np.flatnonzero(np.sum(np.abs(distinct) > 1e-12, axis=1) == 1).tolist()
        for candidate in [*on_axis, *([counts.argmax()] if counts.max() > LIVELY else [])]:
            runs = which == candidate
            touches = runs[:-1] | runs[1:]
            if not touches.all():
                jump = np.quantile(steps[touches], 0.5, method="lower")
                found |= runs & (jump > JUMP * np.median(steps[~touches]))
    return np.repeat(found, lengths)


def _distinct(values: FloatArray) -> tuple[FloatArray, IntArray]:
    """The distinct rows, and each row's place among them. NumPy's `unique` is slow on rows."""
    order, places = np.lexsort(values.T[::-1]), np.empty(len(values), int)
    starts, lengths = _runs(values[order], tolerance=0)
    places[order] = np.repeat(np.arange(len(starts)), lengths)
    return values[order[starts]], places


def _runs(values: FloatArray, tolerance: float = 1e-12) -> tuple[IntArray, IntArray]:
    """Where each run of one value starts, and its length."""
    changes = ~(np.abs(np.diff(values, axis=0)).max(axis=1) <= tolerance)
    starts = np.flatnonzero(np.append(True, changes)[: len(values)])
    return starts, np.diff(starts, append=len(values))
