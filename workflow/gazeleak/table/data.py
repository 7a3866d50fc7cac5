"""What is audited, whether it came from a file or from arrays."""

from collections.abc import Collection, Iterator, Mapping, Sequence
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike

from gazeleak import draws
from gazeleak.arrays import Array, IntArray
from gazeleak.audit.grouping import membership
from gazeleak.audit.preparation import Bulk
from gazeleak.audit.samples import LEVELS, MOMENT, lookalikes, refuse_partly_known
from gazeleak.audit.views import MOST_CATEGORIES, Step
from gazeleak.io.errors import bad_input
from gazeleak.io.notes import named
from gazeleak.io.numbers import without_sentinels
from gazeleak.io.sheets import MAX_COLUMNS
from gazeleak.io.surface_files import Surface

MOST_VALUES = 250_000_000
MOST_SINGLE = 0.9  # the share of rows that may have a token which no other row has
FEWEST_TO_JUDGE = 20  # rows, to say that a column is a clock, or that its tokens never repeat
FEW_PEOPLE, MANY_ROWS = 5, 100
STEADY_PEOPLE = 0.9  # the share of people in whom a column must never change, to count as constant


@dataclass(frozen=True)
class Data:
    samples: pd.DataFrame  # person, session, recording, frame; from a file, perhaps more
    values: Array  # (n, d)
    tokens: int = 0  # how many of the first columns hold the codes of tokens
    columns: Mapping[str, Sequence[str]] = field(default_factory=dict)  # the file's, by their use
    notes: Sequence[str] = ()
    names: Sequence[str] = ()  # of each column of the values
    spellings: Sequence[Array] = ()  # for each column of tokens, what its codes stand for
    restored: "Data | None" = None  # with the columns that were left out without the user's say
    traits: Mapping[str, pd.Series] = field(default_factory=dict)  # each row's, indexed by person

    def without(self, places: Collection[int]) -> "Data":
        kept = [place for place in range(self.values.shape[1]) if place not in places]
        spellings = [self.spellings[place] for place in kept if place < self.tokens]
        names, values = [self.names[place] for place in kept], self.values[:, kept]
        return replace(
            self,
            values=values,
            tokens=len(spellings),
            names=names,
            spellings=spellings,
            restored=None,
        )


@dataclass(frozen=True)
class Prepared:
    samples: pd.DataFrame  # the gallery's and the background's, as their `role` says
    surface: Surface
    view: list[Step]
    notes: list[str]


def encode_tokens(columns: Sequence[Sequence[Any]]) -> tuple[list[Array], list[IntArray]]:
    """For each column, its distinct tokens as text, and each row's place among them."""
    coded = [np.unique(np.array(list(map(str, c))), return_inverse=True) for c in columns]
    return [spellings for spellings, _ in coded], [codes for _, codes in coded]


def from_arrays(
    values: ArrayLike, labels: Mapping[str, ArrayLike | None], categorical: bool
) -> Data:
    try:
        given = np.asarray(values)
    except ValueError:
        raise bad_input("values", "its rows differ in length", "Give each as many values") from None
    if given.ndim == 0 or given.size == 0:
        raise bad_input("values", "it is empty", "Give a row per sample")
    given = given.reshape(len(given), -1)
    samples = pd.DataFrame({"where": [f"row {row}" for row in range(len(given))]})
    for name, label in labels.items():
        column = np.full(len(given), None) if label is None else np.asarray(label, dtype=object)
        if column.shape != (len(given),):
            cause = f"it has the shape {column.shape}, and values has {len(given)} rows"
            raise bad_input(name, cause, "Give one for each sample")
        if name in ("person", "frame") and label is not None and pd.isna(column).any():
            raise bad_input(
                f"{name}, row {pd.isna(column).argmax()}", "it is missing", "Fill it in"
            )
        if name == "frame":
            order = pd.Series(np.arange(len(given)) if label is None else column).infer_objects()
            if order.dtype.kind not in "iufM":
                raise bad_input(name, "it is not numbers or dates", "Give each sample's order")
            samples[name] = order.rank(method="dense").astype(int)
        else:
            samples[name] = pd.array([None if pd.isna(v) else str(v) for v in column], dtype="str")
    refuse_partly_known(samples, LEVELS[1:])
    names = [f"column {number}" for number in range(given.shape[1])]
    if categorical:
        spellings, codes = encode_tokens(given.T.tolist())
        return Data(samples, np.column_stack(codes), len(codes), names=names, spellings=spellings)
    if given.dtype.kind not in "biuf" or np.isinf(given).any():
        raise bad_input(
            "values", "they are not all finite numbers or NaN", "For tokens, say categorical=True"
        )
    floats = given if given.dtype.kind == "f" else given.astype(np.float64)
    return Data(samples, without_sentinels(floats), names=names)


def with_gaps(values: Array) -> Array:
    """The values, and then a column for each pattern of missing ones."""
    gaps = np.isnan(values)
    return (
        np.hstack([values, np.unique(gaps[:, gaps.any(axis=0)], axis=1)]) if gaps.any() else values
    )


def check_size(values: Array, tokens: int, place: str | Path) -> None:
    """Refuse too many columns, of which each category is one, and tokens that never repeat."""
    counts = [np.unique(column, return_counts=True)[1] for column in values[:, :tokens].T]
    if any(np.sum(each == 1) > max(MOST_SINGLE * len(values), FEWEST_TO_JUDGE) for each in counts):
        cause = (
            "a column is marked as tokens, but they hardly ever repeat, so no attack can use them"
        )
        raise bad_input(
            place, cause, "Mark only tokens as categorical, and give amounts as numbers"
        )
    categories = [min(len(each), MOST_CATEGORIES) for each in counts]
    width = sum(categories) + values.shape[1] - tokens
    if width > MAX_COLUMNS or width * len(values) > MOST_VALUES:
        cause = (
            f"it has {len(values):,} samples of {width:,} values or categories; the limits are "
            f"{MAX_COLUMNS:,} of those, and {MOST_VALUES:,} in all"
        )
        raise bad_input(place, cause, "Take fewer columns or samples")


def prepare(data: Data) -> Prepared:
    """Ids follow a sample's labels and not its row, so the rows' order changes nothing."""
    gallery, values = data.samples[MOMENT].copy(), data.values
    notes = [*data.notes, *lookalikes(gallery["person"]), *_strays(data), *_of_people(data)]
    kept = np.ones(len(gallery), bool)
    if data.tokens < values.shape[1] and gallery.duplicated().any():  # tokens repeat by nature
        kept = ~gallery.assign(row=[row.tobytes() for row in values]).duplicated().to_numpy()
        if copies := np.sum(~kept):
            notes.append(f"{copies} rows are copies of others, time and all, and count once.")
            gallery, values = gallery[kept].reset_index(drop=True), values[kept]
    moments = gallery.groupby(MOMENT, dropna=False)
    twin = np.zeros(len(gallery), dtype=int)
    if repeats := len(gallery) - moments.ngroups:
        notes.append(
            f"{repeats} rows repeat another's place in time, and stay on its side of each split. "
            "If they are of other recordings, say so in a column."
        )
        contents = pd.Series([row.tobytes().hex() for row in values])
        twin = (
            contents.rank(method="dense")
            .groupby(moments.ngroup())
            .rank(method="first")
            .to_numpy(int)
        )
    gallery["frame"] = (
        gallery.groupby(list(LEVELS), dropna=False)["frame"].rank(method="dense").astype(int)
    )
    names = gallery.astype(object).where(gallery.notna(), None).itertuples(index=False)
    gallery["sample_id"] = [draws.digest(*n, i) for n, i in zip(names, twin.tolist(), strict=True)]
    ids = pd.Index(gallery["sample_id"])
    gallery["role"] = data.samples["role"].to_numpy()[kept] if "role" in data.samples else "gallery"
    if data.tokens == values.shape[1] == 1:
        own = values[gallery["role"] == "gallery"]
        about = {"kind": "token", "vocabulary": len(np.unique(own))}
        return Prepared(gallery, Surface(ids, values[:, 0].astype(int), about), [], notes)
    view = []
    if (gaps := np.isnan(values)).any():
        notes.append(
            f"{gaps.sum():,} values are missing. Attackers see a typical value there, and are told "
            "so, since gaps can identify too. A lone -32768 or 1e8 counts as missing."
        )
        values, view = with_gaps(values), [Step("impute")]
    about = {"kind": "vector", "tokens": data.tokens, "repeats": data.tokens == values.shape[1]}
    return Prepared(gallery, Surface(ids, values, about), view, notes)


def _strays(data: Data) -> list[str]:
    amounts = data.values[:, data.tokens :]
    counts = Bulk.of(amounts).strays(amounts).sum(axis=0)
    if not counts.any():
        return []
    where = named(
        dict.fromkeys(data.names[data.tokens + i] for i in np.flatnonzero(counts).tolist())
    )
    return [
        f"Stray values, {counts.sum():,} in all, lie far outside the rest of their column: "
        f"{where}. The attackers behind the verdict set them aside, so that a stray cannot hide "
        "what its column says."
    ]


def _of_people(data: Data) -> Iterator[str]:
    """Warnings: of columns that never change within a person, and of people who may be groups."""
    people = pd.factorize(data.samples["person"])[0]
    counts = np.bincount(people)
    if len(counts) <= FEW_PEOPLE and np.median(counts) >= MANY_ROWS:
        yield (
            f"There are only {len(counts)} people, with many rows each. If they are really groups, "
            "such as genders, these rates mostly show that individuals are recognised. Name the "
            "individuals with --person, and the group with --attribute."
        )
    steady, weights = [], membership(people)
    for start in range(0, data.values.shape[1] * (counts.max() > 2), 256):
        block = data.values[:, start : start + 256]
        highs = np.array(
            [
                np.fmax.reduce(block[rows])
                for rows in np.split(weights.indices, weights.indptr[1:-1])
            ]
        )
        is_steady = weights @ (block < highs[people]) == 0
        is_steady = (is_steady & ~np.isnan(highs)).mean(axis=0) >= STEADY_PEOPLE
        # A rare flag is constant in most people too, but the same constant.
        differs = (highs != np.sort(highs, axis=0)[len(highs) // 2]).mean(
            axis=0
        ) > 1 - STEADY_PEOPLE
        steady += [data.names[start + int(i)] for i in np.flatnonzero(is_steady & differs)]
    if steady:
        yield (
            "These columns are constant for each person, as an age is: "
            f"{named(dict.fromkeys(steady))}. "
            "They name people by themselves. If they are not released, --exclude them; to see "
            "whether the rest gives one away, name it with --attribute."
        )
