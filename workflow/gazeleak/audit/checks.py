"""Checks on an audit itself: copies across the split, and a signal that must be found."""

from collections.abc import Iterator, Sequence

import numpy as np
import pandas as pd

from gazeleak import draws
from gazeleak.arrays import Array
from gazeleak.audit.preparation import Bulk
from gazeleak.audit.protocols import Fold
from gazeleak.io.surface_files import Surface

PLANTED_WIDTH = 16  # at least; fewer values could not set a large gallery apart
PLANTED_SIZE = 2.0  # the spread between people, in standard deviations of each value
FOUND = 0.8  # the top-1 at which a planted signal counts as found


def count_copies(surface: Surface, folds: Sequence[Fold]) -> int:
    """Evaluation samples that equal an enrolled one of their fold. Tokens repeat by nature."""
    if surface.metadata["kind"] == "token" or surface.metadata.get("repeats"):
        return 0
    copies = 0
    for fold in folds:
        enrolled = {hash(row.tobytes()) for row in surface.take(fold.enrolment)}
        copies += sum(hash(row.tobytes()) in enrolled for row in surface.take(fold.evaluation))
    return copies


def plant(surface: Surface, classes: pd.Series, fold: Fold, seed: int) -> Surface:
    """A surface in which each person is plain to see, and which is as hard to prepare as the real.

    Its rows are enrolment's, shuffled, with their units, strays and gaps. Each person then gets an
    offset of their own in every amount, and in a token of their own.
    """
    ids = pd.Index([*fold.enrolment, *fold.evaluation])
    people, rng = classes.loc[ids].to_numpy(), draws.generator(seed, "planted")
    if surface.metadata["kind"] == "token":
        return Surface(ids, people, surface.metadata)
    tokens, amounts = _shuffled(surface, fold, len(ids), rng)
    tokens[:, :1] = people[:, None]
    padding = rng.standard_normal((len(ids), max(PLANTED_WIDTH - amounts.shape[1], 0)))
    amounts = np.hstack([amounts, padding], dtype=amounts.dtype)
    bulk = Bulk.of(amounts)
    offsets = (
        PLANTED_SIZE
        * _spread(amounts, bulk)
        * rng.standard_normal((people.max() + 1, amounts.shape[1]))
    )
    amounts += np.where(bulk.strays(amounts), 0, offsets.astype(amounts.dtype)[people])
    return Surface(ids, np.hstack([tokens, amounts]), surface.metadata)


def plantings(surface: Surface, classes: pd.Series, fold: Fold, seed: int) -> Iterator[Surface]:
    """`plant`'s surface; and if strays outweigh a column's bulk, one with the signal there alone.

    A column that its strays flatten would go unnoticed beside others that carry the signal too.
    """
    everywhere = plant(surface, classes, fold, seed)
    yield everywhere
    if surface.metadata["kind"] == "token":
        return
    people, rng = classes.loc[everywhere.ids].to_numpy(), draws.generator(seed, "planted")
    tokens, amounts = _shuffled(surface, fold, len(people), rng)
    bulk = Bulk.of(amounts)
    strays, gaps = bulk.strays(amounts), np.isnan(amounts)
    # The signal can only be found in the rows that still hold it.
    is_dirty = strays.any(axis=0) & ((strays | gaps).mean(axis=0) < (1 - FOUND) / 2)
    if is_dirty.any():
        reach = np.nanmax(np.abs(amounts[:, is_dirty] - bulk.centre[is_dirty]), axis=0)
        column = np.flatnonzero(is_dirty)[np.argmax(np.log(reach) - np.log(bulk.spread[is_dirty]))]
        places = rng.permutation(people.max() + 1)[people]
        levels = bulk.centre[column] + bulk.spread[column] * (4 * places / places.max() - 2)
        amounts[:, column] = np.where((strays | gaps)[:, column], amounts[:, column], levels)
        yield Surface(everywhere.ids, np.hstack([tokens, amounts]), surface.metadata)


def _shuffled(surface: Surface, fold: Fold, count: int, rng: np.random.Generator) -> list[Array]:
    """Tokens and amounts of `count` rows. Every enrolled row is among them, and so every stray."""
    enrolled = surface.take(fold.enrolment)
    rows = enrolled[rng.permutation(count) % len(enrolled)]
    rows = rows.astype(np.result_type(rows, np.float32))
    return np.hsplit(rows, [surface.metadata.get("tokens", 0)])


def _spread(amounts: Array, bulk: Bulk) -> Array:
    """Of the bulk; in a column of a few values their range, and in a constant one its size."""
    known = np.nan_to_num(amounts)
    few = np.where((extent := np.ptp(known, axis=0)) > 0, extent, np.abs(known[0]) + 1)
    return np.where(np.isfinite(bulk.spread), bulk.spread, few)
