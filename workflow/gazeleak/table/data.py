"""What is audited, whether it came from a file or from arrays."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike

from gazeleak import draws
from gazeleak.arrays import Array, IntArray
from gazeleak.audit.samples import LEVELS, MOMENT, lookalikes, refuse_partly_known
from gazeleak.audit.views import MOST_CATEGORIES, Step
from gazeleak.io.errors import bad_input
from gazeleak.io.numbers import without_sentinels
from gazeleak.io.sheets import MAX_COLUMNS
from gazeleak.io.surfaces import Surface

MOST_VALUES = 250_000_000


@dataclass(frozen=True)
class Data:
    samples: pd.DataFrame  # person, session, recording, frame; from a file, perhaps more
    values: Array  # (n, d)
    tokens: int = 0  # how many of the first columns hold the codes of tokens
    columns: Mapping[str, Sequence[str]] = field(default_factory=dict)  # the file's, by their use
    notes: Sequence[str] = ()


@dataclass(frozen=True)
class Prepared:
    gallery: pd.DataFrame
    surface: Surface
    view: list[Step]
    notes: list[str]


def encode_tokens(tokens: Sequence[Any]) -> IntArray:
    return np.unique(np.array([str(token) for token in tokens]), return_inverse=True)[1]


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
    if categorical:
        codes = np.column_stack([encode_tokens(column.tolist()) for column in given.T])
        return Data(samples, codes, tokens=given.shape[1])
    if given.dtype.kind not in "biuf" or np.isinf(given).any():
        raise bad_input(
            "values", "they are not all finite numbers or NaN", "For tokens, say categorical=True"
        )
    floats = given if given.dtype.kind == "f" else given.astype(np.float64)
    return Data(samples, without_sentinels(floats))


def with_gaps(values: Array) -> Array:
    """The values, and then a column for each pattern of missing ones."""
    gaps = np.isnan(values)
    return (
        np.hstack([values, np.unique(gaps[:, gaps.any(axis=0)], axis=1)]) if gaps.any() else values
    )


def check_size(values: Array, tokens: int, place: str | Path) -> None:
    """Of what the attackers are given, in which each category is a column."""
    categories = [min(len(np.unique(column)), MOST_CATEGORIES) for column in values[:, :tokens].T]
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
    notes = [*data.notes, *lookalikes(gallery["person"])]
    if data.tokens < values.shape[1] and gallery.duplicated().any():  # tokens repeat by nature
        is_copy = gallery.assign(row=[row.tobytes() for row in values]).duplicated().to_numpy()
        if is_copy.any():
            notes.append(
                f"{is_copy.sum()} rows are copies of others, time and all, and count once."
            )
            gallery, values = gallery[~is_copy].reset_index(drop=True), values[~is_copy]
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
    if data.tokens == values.shape[1] == 1:
        about = {"kind": "token", "vocabulary": int(values.max()) + 1}
        return Prepared(gallery, Surface(ids, values[:, 0].astype(int), about), [], notes)
    view = [Step("categories", (data.tokens,))] if data.tokens else []
    if (gaps := np.isnan(values)).any():
        notes.append(
            f"{gaps.sum():,} values are missing. Attackers see the mean there, and are told so, "
            "since gaps can identify too. A lone -32768 or 1e8 counts as missing."
        )
        values = with_gaps(values)
        view.append(Step("impute"))
    about = {"kind": "vector", "repeats": data.tokens == values.shape[1]}
    return Prepared(gallery, Surface(ids, values, about), view, notes)
