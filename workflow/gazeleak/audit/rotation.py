"""Rotated protocols: every recording and session is evaluated in one fold, and enrolled in others.

Each function takes the gallery's frames in time order and gives every frame the number of the fold
that evaluates it, or NEVER.
"""

from collections.abc import Callable
from dataclasses import dataclass
from functools import partial

import numpy as np
import pandas as pd

from gazeleak import draws
from gazeleak.audit.samples import LEVELS, MOMENT, in_time_order
from gazeleak.io.errors import UnsupportedError

NEVER = -1
QUARTERS = 4
MOST_FOLDS = 5  # someone with more sessions or recordings has several evaluated in one fold
MIN_ENROLLED = 3
MIN_SEGMENTS = 3  # one each to train, validate and evaluate


@dataclass(frozen=True)
class Rotation:
    number: Callable[[pd.DataFrame, int], pd.Series]
    needs: str
    enrols_on: tuple[int, ...] = ()  # by fold, the only other fold to enrol on; else on all


def _quarters(frames: pd.DataFrame, seed: int) -> pd.Series:
    """Counted from the end of each recording. One too short to quarter is only ever enrolled."""
    recordings = frames.groupby(list(LEVELS), dropna=False)["moment"]
    size = recordings.transform("size")
    return (recordings.cumcount(ascending=False) * QUARTERS // size).where(size >= QUARTERS, NEVER)


def _shuffled(frames: pd.DataFrame, seed: int) -> pd.DataFrame:
    return frames.iloc[np.argsort(draws.uniform_for(frames["sample_id"], seed, "rotated"))]


def _random(frames: pd.DataFrame, seed: int) -> pd.Series:
    return _quarters(_shuffled(frames, seed), seed).reindex(frames.index)


def _segments(frames: pd.DataFrame, seed: int) -> pd.Series:
    people = _shuffled(frames, seed).groupby("person")["moment"]
    numbers = people.cumcount() % MOST_FOLDS
    return numbers.where(people.transform("size") >= MIN_SEGMENTS, NEVER).reindex(frames.index)


def _units(level: str, frames: pd.DataFrame, seed: int) -> pd.Series:
    """Counted from each person's last session or recording, which the fixed protocol evaluates."""
    keys, people = list(LEVELS[: LEVELS.index(level) + 1]), frames["person"]
    unit = frames.groupby(keys, dropna=False, sort=False).ngroup()
    numbers = (unit.groupby(people).transform("max") - unit) % MOST_FOLDS
    left = unit.groupby(people).transform("size") - unit.groupby([people, numbers]).transform(
        "size"
    )
    return numbers.where(frames[level].notna() & (left >= MIN_ENROLLED), NEVER)


IN_ONE_RECORDING = f"{QUARTERS} samples in one recording"
TWO = f"two known {{}}s and {MIN_ENROLLED} samples to enrol"
ROTATIONS = {
    "blocks_rotated": Rotation(_quarters, IN_ONE_RECORDING),
    "random_rotated": Rotation(_random, IN_ONE_RECORDING),
    "max_gap_rotated": Rotation(
        _quarters, f"{2 * QUARTERS} samples in one recording", (3, 3, 0, 0)
    ),
    "segments_rotated": Rotation(_segments, f"{MIN_SEGMENTS} segments"),
    "cross_recording_rotated": Rotation(partial(_units, "recording"), TWO.format("recording")),
    "cross_session_rotated": Rotation(partial(_units, "session"), TWO.format("session")),
}


def rotate(name: str, samples: pd.DataFrame, seed: int) -> list[tuple[pd.DataFrame, pd.DataFrame]]:
    """(enrolled, evaluated) per fold. Everyone who takes part is enrolled in every fold."""
    rotation, ordered = ROTATIONS[name], in_time_order(samples[["sample_id", *MOMENT]])
    ordered["moment"] = ordered.groupby(MOMENT, dropna=False, sort=False).ngroup()
    frames = ordered.drop_duplicates("moment")
    ordered["fold"] = rotation.number(frames, seed).to_numpy()[ordered["moment"]]
    takes_part = ordered.groupby("person")["fold"].transform("max") != NEVER
    for number in set(rotation.enrols_on):
        takes_part &= (ordered["fold"] == number).groupby(ordered["person"]).transform("sum") > 1
    ordered = ordered[takes_part]
    if ordered["person"].nunique() < 2:
        raise UnsupportedError(f"fewer than two gallery people have {rotation.needs}")
    folds = ordered["fold"]
    return [
        (
            ordered[folds == rotation.enrols_on[number] if rotation.enrols_on else folds != number],
            ordered[folds == number],
        )
        for number in sorted(set(folds) - {NEVER})
    ]
