"""Which samples form the panel's windows. Windows form after splitting, within one recording."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd
from scipy import sparse

from gazeleak.arrays import IntArray

FEWEST_WITH_WHOLE = 0.5  # of the people, or the window cannot be judged


@dataclass(frozen=True)
class Windows:
    """Row numbers: of the `whole` windows (n, size), and of each of the `short` ones."""

    whole: IntArray
    short: Sequence[IntArray] = ()

    @property
    def firsts(self) -> IntArray:
        return np.append(self.whole[:, 0], [rows[0] for rows in self.short]).astype(int)

    def means(self, count: int) -> Any:
        """A sparse matrix (windows, count) whose product with rows of scores gives their means."""
        sizes = np.append(np.full(*self.whole.shape), list(map(len, self.short))).astype(int)
        rows = np.concatenate([self.whole.ravel(), *self.short])
        shares = np.repeat(1 / sizes, sizes).astype(np.float32)
        return sparse.csr_array((shares, rows, np.append(0, sizes.cumsum())), (len(sizes), count))


def runs_of(keys: IntArray) -> list[IntArray]:
    """The row numbers of each run of one key."""
    return np.split(np.arange(len(keys)), np.flatnonzero(np.diff(keys)) + 1)


def slide(runs: IntArray, size: int, stride: int, covering: bool = True) -> IntArray:
    """Whole windows (n, size) within each run of one number in `runs`.

    If `covering`, one more window ends where each run ends, so that no row is left over.
    """
    if size == 1:
        return np.arange(len(runs))[:, None]
    starts = [np.empty(0, int)]
    for rows in runs_of(runs):
        possible = rows[: max(len(rows) - size + 1, 0)]
        starts.append(np.union1d(possible[::stride], possible[-1:] if covering else possible[:0]))
    return np.asarray(np.concatenate(starts)[:, None] + np.arange(size))


def evaluation_windows(
    folds: Sequence[pd.DataFrame], size: int, run: str, covering: bool
) -> tuple[list[Windows], int]:
    """For each fold's evaluated samples, and how many people have no whole window in any.

    `run` names the column that a window stays within. Those people keep their shorter runs.
    """
    wholes = [slide(fold[run].to_numpy(), size, size, covering) for fold in folds]
    people = [fold["class"].to_numpy() for fold in folds]
    with_whole = [own[whole[:, 0]] for own, whole in zip(people, wholes, strict=True)]
    lacking = np.setdiff1d(np.concatenate(people), np.concatenate(with_whole))
    windows = [
        Windows(whole, [r for r in runs_of(fold[run].to_numpy()) if own[r[0]] in lacking])
        if len(lacking)
        else Windows(whole)
        for fold, own, whole in zip(folds, people, wholes, strict=True)
    ]
    return windows, len(lacking)


def held_out(enrolled: pd.DataFrame, levels: Sequence[str], least: int) -> pd.Series:
    """Which enrolled samples to rehearse on, as like the protocol's evaluation as they allow.

    For each person, that is their last unit at the first of `levels` at which they have two; or
    else the last quarter of each recording. Both sides have a run of `least` samples.
    """
    people, runs = enrolled["class"], enrolled.groupby("run")["class"]
    size, left = runs.transform("size"), runs.cumcount(ascending=False)
    tail = (size // 4).clip(lower=least)
    chosen = (left < tail) & (size - tail >= max(least, 2))
    for level in reversed(levels):
        is_last = enrolled[level] == enrolled.groupby("class")[level].transform("max")
        has_last, has_other = (
            (side & (size >= least)).groupby(people).transform("sum")
            for side in (is_last, ~is_last)
        )
        chosen = chosen.mask((has_last >= least) & (has_other >= max(least, 2)), is_last)
    return chosen
