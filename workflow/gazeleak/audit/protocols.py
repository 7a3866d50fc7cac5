"""Protocols: how a gallery's samples divide into enrolment and evaluation."""

from collections.abc import Callable, Sequence
from contextlib import suppress
from dataclasses import dataclass
from functools import partial
from typing import Any

import numpy as np
import pandas as pd

from gazeleak import draws
from gazeleak.audit.rotation import MIN_ENROLLED, MIN_SEGMENTS, ROTATIONS, TWO, rotate
from gazeleak.audit.samples import MOMENT, in_time_order, overlap, person_codes, units
from gazeleak.io.errors import UnsupportedError

MIN_BLOCK_SAMPLES = 8  # two per quarter
SEGMENTS_HELD_OUT = 0.1  # for validation, and as many for evaluation
MIN_TILES = 3  # two to enrol, so that early stopping can take one

# One person's frames in time order, and a seed -> (enrolled, evaluated) per fold; or none.
Division = list[tuple[pd.DataFrame, pd.DataFrame]]


@dataclass(frozen=True)
class Fold:
    """Sample ids. An attacker fits on `training` and stops early on `validation`."""

    training: tuple[str, ...]
    validation: tuple[str, ...]
    evaluation: tuple[str, ...]

    @property
    def enrolment(self) -> tuple[str, ...]:
        return self.training + self.validation

    def scored_parts(self) -> list[tuple[str, tuple[str, ...]]]:
        return [("validation", self.validation), ("evaluation", self.evaluation)]


@dataclass(frozen=True)
class Protocol:
    divide: Callable[[pd.DataFrame, int], Division]
    needs: str
    seeded: bool = False


def block_samples(person: pd.DataFrame) -> pd.DataFrame:
    """The first recording long enough to quarter; all samples, if recordings are unknown."""
    candidates = [person] if person["recording"].isna().all() else units(person, "recording")
    return next((unit for unit in candidates if _frames(unit) >= MIN_BLOCK_SAMPLES), person[:0])


def _frames(samples: pd.DataFrame) -> int:
    return len(samples.drop_duplicates(MOMENT))


def _blocks(person: pd.DataFrame, seed: int) -> Division:
    samples = block_samples(person)
    quarter = len(samples) // 4
    return [(samples[:-quarter], samples[-quarter:])] if quarter else []


def _random(person: pd.DataFrame, seed: int) -> Division:
    """The frames of `blocks`, and as many on each side, but shuffled first."""
    samples = block_samples(person)
    order = np.argsort(draws.uniform_for(samples["sample_id"], seed, "random"))
    return _blocks(samples.iloc[order], seed)


def _max_gap(person: pd.DataFrame, seed: int) -> Division:
    return [(enrolled[: len(last)], last) for enrolled, last in _blocks(person, seed)]


def _leave_block_out(person: pd.DataFrame, seed: int) -> Division:
    samples = block_samples(person)
    # Counted from the end, so that the last fold is `blocks` itself.
    block = np.minimum(np.arange(len(samples))[::-1] // max(len(samples) // 4, 1), 3)
    return [(samples[block != i], samples[block == i]) for i in (3, 2, 1, 0) if len(samples)]


def _tiles(person: pd.DataFrame, seed: int) -> Division:
    """Of samples that are tiles, which `gazeleak.audit.tiles` makes. An odd one is enrolled."""
    block = block_samples(person)
    tiles = block if len(block) else person
    half = len(tiles) // 2
    return [(tiles[:-half], tiles[-half:])] if len(tiles) >= MIN_TILES else []


def _hold_out_last(level: str, person: pd.DataFrame, seed: int) -> Division:
    parts = list(units(person, level))
    if sum(len(part) for part in parts[:-1]) < MIN_ENROLLED:
        return []
    return [(pd.concat(parts[:-1]), parts[-1])]


QUARTERS = f"{MIN_BLOCK_SAMPLES} samples in one recording"
PROTOCOLS = {
    "blocks": Protocol(_blocks, QUARTERS),
    "random": Protocol(_random, QUARTERS, seeded=True),
    "max_gap": Protocol(_max_gap, QUARTERS),
    "leave_block_out": Protocol(_leave_block_out, QUARTERS),
    "tiles": Protocol(_tiles, f"{MIN_TILES} tiles in one recording"),
    "cross_recording": Protocol(partial(_hold_out_last, "recording"), TWO.format("recording")),
    "cross_session": Protocol(partial(_hold_out_last, "session"), TWO.format("session")),
}


def divide(name: str, samples: pd.DataFrame, seed: int = 0) -> Division:
    """A protocol's (enrolled, evaluated) per fold. People who cannot serve it are left out.

    It divides source frames, so samples of one moment, such as its two eyes, stay together.
    """
    protocol = PROTOCOLS[name]
    ordered = in_time_order(samples[["sample_id", *MOMENT]])
    ordered["moment"] = ordered.groupby(MOMENT, dropna=False, sort=False).ngroup()
    frames = units(ordered.drop_duplicates("moment"), "person")
    people = [parts for person in frames if (parts := protocol.divide(person, seed))]
    if len(people) < 2:
        raise UnsupportedError(f"fewer than two gallery people have {protocol.needs}")

    def side(fold: Sequence[tuple[pd.DataFrame, pd.DataFrame]], which: int) -> pd.DataFrame:
        return ordered[ordered["moment"].isin(pd.concat(part[which]["moment"] for part in fold))]

    return [(side(fold, 0), side(fold, 1)) for fold in zip(*people, strict=True)]


def evaluated_ids(name: str, samples: pd.DataFrame) -> pd.Series:
    """The samples that a protocol evaluates in any fold, or may under some seed."""
    if name in ROTATIONS:
        return pd.concat(evaluated for _, evaluated in rotate(name, samples, 0))["sample_id"]
    seeded = PROTOCOLS[name].seeded
    sides = [side for fold in divide(name, samples) for side in (fold if seeded else fold[1:])]
    return pd.concat(sides)["sample_id"]


def used_ids(names: Sequence[str], samples: pd.DataFrame) -> set[str]:
    """Enough of the samples for these protocols to divide them just as they divide all."""
    used: set[str] = set()
    for name in names:
        with suppress(UnsupportedError):
            # The frames that max_gap leaves out are what make its gap.
            for side in divide("blocks" if name == "max_gap" else name, samples)[0]:
                used.update(side["sample_id"])
    return used


def make_folds(
    name: str, samples: pd.DataFrame, seeds: Sequence[int], validation_fraction: float
) -> tuple[tuple[Fold, ...], ...]:
    """A protocol's folds for each seed.

    A seed chooses the validation samples and nothing else, except under `segments` and `random`.
    """
    if name == "segments":
        return tuple((_segments(samples, seed),) for seed in seeds)
    if name in ROTATIONS:
        divisions = [rotate(name, samples, seed) for seed in seeds]
    elif PROTOCOLS[name].seeded:
        divisions = [divide(name, samples, seed) for seed in seeds]
    else:
        divisions = [divide(name, samples)] * len(seeds)

    return tuple(
        tuple(with_validation(*sides, seed, validation_fraction) for sides in division)
        for seed, division in zip(seeds, divisions, strict=True)
    )


def with_validation(
    enrolled: pd.DataFrame, evaluated: pd.DataFrame, seed: int, fraction: float
) -> Fold:
    held_out = _validation_mask(enrolled, seed, fraction)
    sides = enrolled[~held_out], enrolled[held_out], evaluated
    return Fold(*(tuple(side["sample_id"].tolist()) for side in sides))


def _segments(samples: pd.DataFrame, seed: int) -> Fold:
    """A random 80/10/10 split of each person's samples, with at least one in every part."""
    training: list[str] = []
    validation: list[str] = []
    evaluation: list[str] = []
    people = [p for p in units(in_time_order(samples), "person") if len(p) >= MIN_SEGMENTS]
    if len(people) < 2:
        raise UnsupportedError(f"fewer than two people have {MIN_SEGMENTS} segments")
    for person in people:
        ids = sorted(person["sample_id"], key=lambda name: draws.digest(seed, "segments", name))
        held_out = max(1, round(SEGMENTS_HELD_OUT * len(ids)))
        evaluation += ids[:held_out]
        validation += ids[held_out : 2 * held_out]
        training += ids[2 * held_out :]
    return Fold(tuple(training), tuple(validation), tuple(evaluation))


def _validation_mask(enrolled: pd.DataFrame, seed: int, fraction: float) -> pd.Series:
    """A seeded share of the samples, spread over people in proportion."""
    ids = enrolled["sample_id"].tolist()
    draw = pd.Series(draws.uniform_for(ids, seed, "validation"), enrolled.index)
    by_person = draw.groupby(enrolled["person"])
    depth = (by_person.rank() - 0.5) / by_person.transform("size")
    rank = np.argsort(np.lexsort((draw, depth)))
    return pd.Series(rank < max(1, round(fraction * len(enrolled))), enrolled.index)


def class_shares(people: pd.Series, classes: Sequence[int]) -> list[float]:
    """The prior that an attacker learns from samples of these people."""
    return people.value_counts(normalize=True).reindex(list(classes), fill_value=0).tolist()


def describe_folds(gallery: pd.DataFrame, folds: Sequence[Fold]) -> dict[str, Any]:
    """Who takes part in one seed's folds, and what enrolment and evaluation share."""
    by_id = gallery.set_index("sample_id")
    codes = person_codes(gallery)
    enrolled = [by_id.loc[list(fold.enrolment)] for fold in folds]
    shared = [
        overlap(side, by_id.loc[list(fold.evaluation)])
        for side, fold in zip(enrolled, folds, strict=True)
    ]
    worst = {
        key: min((fold[key] for fold in shared), key=["yes", "unknown", "no"].index)
        for key in shared[0]
    }
    classes = sorted(codes[person] for person in enrolled[0]["person"].unique())
    return {
        "classes": classes,
        "n_gallery": len(codes),
        "prior": class_shares(by_id.loc[list(folds[0].training), "person"].map(codes), classes),
        "n_enrolled": len(enrolled[0]),
        **worst,
    }
