"""Folds that are cut from another: to choose the strongest attacker, and for the open set."""

import pandas as pd

from gazeleak import draws
from gazeleak.audit.protocols import Fold, with_validation
from gazeleak.audit.samples import MOMENT, among, in_time_order, units

FEWEST_TO_FIT = 2
STRANGERS = 1 / 3
FEWEST_PEOPLE = 6


def selection_fold(
    gallery: pd.DataFrame, fold: Fold, protocol: str, seed: int, fraction: float
) -> Fold | None:
    """A fold within enrolment, as like the protocol as the data allow; None if they allow none."""
    levels = {"cross_session": ["session", "recording"], "cross_recording": ["recording"]}
    enrolled = in_time_order(gallery[among(gallery["sample_id"], fold.enrolment)])
    held_out = [
        name
        for person in units(enrolled, "person")
        for name in _last_block(person, levels.get(protocol, []))
    ]
    is_held_out = among(enrolled["sample_id"], held_out)
    if not held_out:
        return None
    return with_validation(enrolled[~is_held_out], enrolled[is_held_out], seed, fraction)


def _last_block(person: pd.DataFrame, levels: list[str]) -> list[str]:
    for level in levels:
        parts = list(units(person, level))
        if parts and len(person) - len(parts[-1]) >= FEWEST_TO_FIT:
            return list(parts[-1]["sample_id"])
    moments = person.groupby(MOMENT, dropna=False, sort=False)
    kept = max(FEWEST_TO_FIT, moments.ngroups - max(1, moments.ngroups // 4))
    return list(person.loc[moments.ngroup() >= kept, "sample_id"])


def without_strangers(fold: Fold, classes: pd.Series, seed: int) -> tuple[Fold, list[int]] | None:
    """The fold with a third of its people evaluated but not enrolled, and the others' classes."""
    everyone = sorted(set(classes.loc[list(fold.enrolment)]))
    order = sorted(everyone, key=lambda number: draws.digest(seed, "strangers", int(number)))
    known = sorted(order[round(STRANGERS * len(order)) :])
    kept = set(classes.index[classes.isin(known)])
    training, validation = (
        tuple(name for name in ids if name in kept) for ids in (fold.training, fold.validation)
    )
    if len(everyone) < FEWEST_PEOPLE or not validation:
        return None
    return Fold(training, validation, fold.evaluation), known
