"""The first half of cleaning: which of a file's samples can be trusted."""

from collections import Counter

import numpy as np

from gazeleak import angles
from gazeleak.arrays import BoolArray
from gazeleak.config.schema.streams import Cleaning
from gazeleak.streams import geometry
from gazeleak.streams.cleaning.order import in_order
from gazeleak.streams.cleaning.placeholders import Runs
from gazeleak.streams.geometry import present
from gazeleak.streams.readers.corpus import Stream, Track

AHEAD = 3e-4  # radians: the rounding of four decimals


def trusted_gaze(stream: Stream, settings: Cleaning) -> tuple[Track, Counter[str]]:
    """The samples that hold gaze and are not frozen, from tracks in order."""
    valid = present(stream.gaze.values)
    time, values = stream.gaze.time[valid], stream.gaze.values.compress(valid, axis=0)
    runs = Runs(values)
    stuck = runs.frozen(time, settings.frozen)
    moving = Runs(values[~stuck]) if stuck.any() else runs
    stuck[~stuck] = moving.held(time[~stuck], settings.max_gap)
    stuck |= runs.stand_ins()
    if stream.head and stream.gaze_frame != "head":
        stuck |= _straight_ahead(Track(time, values), stream.gaze_frame, stream.head)
    lost = Counter(invalid=int(np.sum(~valid)), frozen=int(np.sum(stuck)))
    return Track(time[~stuck], values.compress(~stuck, axis=0)), lost


def _straight_ahead(gaze: Track, frame: str, head: Track) -> BoolArray:
    """Where the head's own direction stands in for gaze. In the world, that default moves."""
    poses = np.column_stack([np.interp(gaze.time, head.time, part) for part in head.values.T])
    eye = geometry.into_head_frame(
        gaze.values, frame, geometry.to_matrices(angles.normalise(poses))
    )
    is_ahead = np.hypot(eye[:, 0], eye[:, 1]) < AHEAD
    if not is_ahead.any():
        return is_ahead
    return is_ahead & Runs(np.where(is_ahead[:, None], [0.0, 0.0, 1.0], eye)).stand_ins()


def trusted_head(head: Track | None) -> Track | None:
    """The samples that hold a pose, in order and without flips of sign; None if there are none."""
    if head is None:
        return None
    head, _ = in_order(head)
    valid = np.flatnonzero(present(head.values))
    if not len(valid):
        return None
    valid = valid[~Runs(geometry.to_matrices(head.values[valid])[:, :, 2]).stand_ins()]
    return Track(head.time[valid], geometry.without_flips(head.values[valid]))
