"""Lost tracking that a tracker wrote as a value that looks valid. All take samples in order."""

import numpy as np

from gazeleak.arrays import BoolArray, FloatArray, across

JUMP = 5  # typical steps
MOST_HELD = 0.3  # of all samples
LIVELY = 2  # the median length of a run, in a file whose values hardly repeat


class Runs:
    """Where each run of one value starts, and its length."""

    def __init__(self, values: FloatArray, tolerance: float = 1e-12) -> None:
        changes = ~across(np.logical_and, np.abs(values[1:] - values[:-1]) <= tolerance)
        self.starts = np.concatenate([[True], changes])[: len(values)].nonzero()[0]
        self.ends = np.concatenate([self.starts[1:], [len(values)]])[: len(self.starts)]
        self.lengths, self._values = self.ends - self.starts, values

    def frozen(self, time: FloatArray, seconds: float) -> BoolArray:
        """Which samples lie in a run that lasts this long. No living eye is so still."""
        return self._of_samples(self._last(time, seconds))

    def held(self, time: FloatArray, seconds: float) -> BoolArray:
        """Which samples repeat the last tracked one for this long, where values otherwise move on.

        Coarse values repeat by nature, and come back later too. Where a filter has snapped gaze to
        its fixations, most samples repeat.
        """
        is_long = self._last(time, seconds) & (self.lengths > 2 * LIVELY)
        repeats = self._of_samples(is_long)
        repeats[self.starts] = False
        return repeats & bool(
            is_long.any()
            and repeats.mean() < MOST_HELD
            and np.median(self.lengths) <= LIVELY
            and len(np.unique(_keys(self._values[self.starts]))) >= 0.9 * len(self.starts)
        )

    def stand_ins(self) -> BoolArray:
        """Which samples hold a default, such as straight ahead, however briefly.

        It is the commonest value, or lies exactly on an axis. Unlike a real one, it is reached and
        left by jumps.
        """
        found = np.zeros(len(self.starts), dtype=bool)
        if len(found) <= 2:
            return self._of_samples(found)
        taken = self._values.take(self.starts, axis=0)
        keys, steps = _keys(taken), np.sqrt(across(np.add, np.square(taken[1:] - taken[:-1])))
        distinct, counts = np.unique(keys.repeat(self.lengths), return_counts=True, equal_nan=False)
        commonest = [distinct[counts.argmax()]] if counts.max() > LIVELY else []
        on_axis = keys[across(np.add, (np.abs(taken) > 1e-12).view(np.int8)) == 1]
        for candidate in {*on_axis.tolist(), *commonest}:
            runs = keys == candidate
            touches = runs[:-1] | runs[1:]
            if not touches.all():
                jump = np.quantile(steps[touches], 0.5, method="lower")
                found |= runs & (jump > JUMP * np.median(np.sort(steps[~touches])))
        return self._of_samples(found)

    def _last(self, time: FloatArray, seconds: float) -> BoolArray:
        is_long = np.zeros(len(self.starts), dtype=bool)
        several = np.flatnonzero(self.lengths > 1)
        is_long[several] = time[self.ends[several] - 1] - time[self.starts[several]] >= seconds
        return is_long

    def _of_samples(self, of_runs: BoolArray) -> BoolArray:
        return of_runs.repeat(self.lengths) if of_runs.any() else np.zeros(len(self._values), bool)


def _keys(values: FloatArray) -> FloatArray:
    """A number for each row, which rows share if they are equal. NumPy is slow to sort rows."""
    return np.asarray(sum(column * np.pi**power for power, column in enumerate(values.T)))
