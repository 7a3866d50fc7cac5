"""The first half of cleaning: which of a file's samples can be trusted."""

from collections import Counter

import numpy as np
from scipy.ndimage import median_filter

from gazeleak.arrays import BoolArray, FloatArray
from gazeleak.config.schema.streams import Cleaning
from gazeleak.streams import geometry, placeholders
from gazeleak.streams.corpus import Track
from gazeleak.streams.geometry import present

NEIGHBOURHOOD = 31  # samples
FAR = 100  # steps of the clock
SHUFFLED = 0.1  # with more backward steps than this share, the rows' order means nothing


def in_order(track: Track) -> tuple[Track, Counter[str]]:
    """The track on a strictly rising clock, and how many samples that cost, by cause."""
    rows = np.flatnonzero(~np.isnan(track.time))
    lost = Counter(no_time=len(track.time) - len(rows))
    # Of samples with one stamp, the rows' order must not decide which stays. NaN sorts last.
    rows = rows[np.lexsort(track.values[rows].T)]
    _, kept = np.unique(track.time[rows], return_index=True)
    first = np.unique(track.time[np.sort(rows)], return_index=True)[1]
    lost["repeated"] = len(rows) - len(first)
    rows = rows[kept[np.argsort(first)]]
    if np.sum(np.diff(track.time[rows]) < 0) <= max(2, SHUFFLED * len(rows)):
        rows = rows[~strays(track.time[rows])]
        rows = rows[~_revisited(track.time[rows])]
    lost["out_of_order"] = len(first) - len(rows)
    rows = rows[np.argsort(track.time[rows])]
    return Track(track.time[rows], track.values[rows]), lost


def trusted_gaze(gaze: Track, settings: Cleaning) -> tuple[Track, Counter[str]]:
    """The samples that hold gaze and are not frozen, from a track in order."""
    valid = present(gaze.values)
    time, values = gaze.time[valid], gaze.values[valid]
    moving = ~(
        placeholders.frozen(time, values, settings.frozen)
        | placeholders.held(time, values, settings.max_gap)
        | placeholders.stand_ins(values)
    )
    lost = Counter(invalid=int(np.sum(~valid)), frozen=int(np.sum(~moving)))
    return Track(time[moving], values[moving]), lost


def trusted_head(head: Track | None) -> Track | None:
    """The samples that hold a pose, in order and without flips of sign; None if there are none."""
    if head is None:
        return None
    head, _ = in_order(head)
    valid = np.flatnonzero(present(head.values))
    if not len(valid):
        return None
    valid = valid[~placeholders.stand_ins(geometry.to_matrices(head.values[valid])[:, :, 2])]
    quaternions = head.values[valid]
    # q and -q are one rotation, but halfway between them is none.
    flips = np.sum(quaternions[1:] * quaternions[:-1], axis=1) < 0
    signs = np.cumprod(np.where(np.append(False, flips), -1, 1))
    return Track(head.time[valid], quaternions * signs[:, None])


def strays(time: FloatArray) -> BoolArray:
    """Single stamps that are not between their neighbours, and a few together that are far off."""
    if len(time) < 3:
        return np.zeros(len(time), dtype=bool)
    # On a rising clock, gaps and all, each stamp is the median of those around it.
    offset = np.abs(time - median_filter(time, NEIGHBOURHOOD, mode="mirror"))
    wild: BoolArray = offset > FAR * np.median(np.abs(np.diff(time)))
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
