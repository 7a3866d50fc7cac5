"""A track's samples in the order of their stamps, however its rows were ordered."""

from collections import Counter

import numpy as np
from scipy.ndimage import median_filter

from gazeleak.arrays import BoolArray, FloatArray, IntArray
from gazeleak.streams.geometry import present
from gazeleak.streams.readers.corpus import Track

NEIGHBOURHOOD = 31  # samples
FAR = 100  # steps of the clock
SHUFFLED = 0.1  # with more backward steps than this share, the rows' order means nothing


def in_order(track: Track) -> tuple[Track, Counter[str]]:
    """The track on a strictly rising clock, and how many samples that cost, by cause."""
    steps = np.diff(track.time)
    if len(steps) and np.all(steps > 0) and not strays(track.time).any():
        return track, Counter()
    rows = np.flatnonzero(~np.isnan(track.time))
    lost = Counter(no_time=len(track.time) - len(rows))
    _, first, stamps = np.unique(track.time[rows], return_index=True, return_inverse=True)
    lost["repeated"] = len(rows) - len(first)
    arrival = np.argsort(first)
    time = track.time[rows[first[arrival]]]
    is_shuffled = int(np.sum(np.diff(time) < 0)) > max(2, SHUFFLED * len(time))
    values = _one_per_stamp(track.values[rows], stamps, is_shuffled)[arrival]
    kept = np.arange(len(time))
    if not is_shuffled and not is_dealt(time):
        kept = kept[~strays(time)]
        kept = kept[~_revisited(time[kept])]
    lost["out_of_order"] = len(first) - len(kept)
    kept = kept[np.argsort(time[kept])]
    return Track(time[kept], values[kept]), lost


def _one_per_stamp(values: FloatArray, stamps: IntArray, is_shuffled: bool) -> FloatArray:
    """The first that is known, or in a shuffled file their mean.

    Any other choice would hop between two eyes, and invent saccades.
    """
    known = present(values)
    order = np.lexsort([~known, stamps])
    firsts = values[order[np.unique(stamps[order], return_index=True)[1]]]
    if not is_shuffled or len(firsts) == len(values):
        return firsts
    signs = np.sign(np.sum(values * firsts[stamps], axis=1, keepdims=True))  # q and -q are one
    sums = np.zeros_like(firsts)
    np.add.at(sums, stamps[known], (signs * values)[known])
    lengths = np.linalg.norm(sums, axis=1, keepdims=True)
    return np.asarray(sums / np.where(lengths > 0, lengths, np.nan))


def is_dealt(time: FloatArray) -> bool:
    """Whether its rising stretches fill each other's gaps, as in a file sorted by some label."""
    steps = np.diff(time)
    if not np.any(steps < 0) or not np.any(steps > 0):
        return False
    order = np.argsort(time, kind="stable")
    stretches = np.append(0, np.cumsum(steps < 0))[order]
    handovers = np.diff(time[order])[np.diff(stretches) != 0]
    if len(handovers) <= stretches.max():
        return False
    period = np.quantile(steps[steps > 0], 0.25)
    short = np.quantile(handovers, 0.25, method="lower")
    long = np.quantile(handovers, 0.75, method="higher")
    return bool(short > 0.6 * period and long < 2.5 * period)


def strays(time: FloatArray) -> BoolArray:
    """Single stamps that are not between their neighbours, and a few together that are far off."""
    if len(time) < 3:
        return np.zeros(len(time), dtype=bool)
    # On a rising clock, gaps and all, each stamp is the median of those around it.
    steps, doubtful = np.diff(time), np.arange(len(time))
    if len(time) > 2 * NEIGHBOURHOOD and (steps >= 0).all():  # so only its ends can differ
        doubtful = np.r_[:NEIGHBOURHOOD, len(time) - NEIGHBOURHOOD : len(time)]
    offset = np.abs(time[doubtful] - median_filter(time[doubtful], NEIGHBOURHOOD, mode="mirror"))
    wild = np.zeros(len(time), dtype=bool)
    wild[doubtful] = offset > FAR * np.median(np.sort(np.abs(steps)))
    before, here, after = time[:-2], time[1:-1], time[2:]
    wild[1:-1] |= (before < after) & ((here < before) | (here > after))
    return wild


def _revisited(time: FloatArray) -> BoolArray:
    """Samples in a span that the clock had covered before it stepped back.

    Sorting them in would interleave two stretches of the recording, and invent saccades.
    """
    revisited = np.zeros(len(time), dtype=bool)
    starts = np.flatnonzero(np.diff(time) < 0) + 1
    for first, end in zip(np.append(0, starts), starts, strict=False):
        revisited[end:] |= (time[end:] >= time[first]) & (time[end:] <= time[end - 1])
    return revisited
