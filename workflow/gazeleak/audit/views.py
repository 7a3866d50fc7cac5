"""Views: unstored recipes over a surface, fitted inside an attack on its training samples."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from functools import reduce
from typing import Any

import numpy as np
import pandas as pd

from gazeleak.arrays import Array, FloatArray
from gazeleak.io.errors import UnsupportedError
from gazeleak.io.surface_files import Surface

Transform = Callable[[Array], FloatArray]
MOST_CATEGORIES = 4096
VALUES_AT_ONCE = 2**16
FARTHEST = 1e9  # deviations; an evaluated value beyond this would overflow within an attacker


@dataclass(frozen=True)
class Step:
    """A named recipe from `STEPS`, with its arguments."""

    name: str
    arguments: tuple[Any, ...] = ()


def standardise(training: Array) -> Transform:
    """Zero mean and unit variance per feature; constant features become zero."""
    high, low = training.max(axis=0), training.min(axis=0)
    # Measured in a power of two, values lose no digit, and no square overflows or vanishes.
    size = np.maximum(np.abs(high), np.abs(low), dtype=np.float64)
    unit = np.ldexp(1.0, -np.frexp(size)[1].clip(-1000, 1000))
    mean = training.mean(axis=0, dtype=np.float64) * unit
    squares = sum(
        np.square(training[rows] * unit - mean).sum(axis=0) for rows in _batches(training)
    )
    sd = np.sqrt(squares / len(training))
    scale = np.divide(1, sd, out=np.zeros_like(sd), where=high > low)

    def apply(values: Array) -> FloatArray:
        features = np.empty(values.shape, np.float32)
        with np.errstate(over="ignore"):
            for rows in _batches(values):
                centred = (values[rows] * unit - mean).clip(-FARTHEST, FARTHEST)
                features[rows] = (centred * scale).clip(-FARTHEST, FARTHEST)
        return features

    return apply


def _batches(values: Array) -> list[slice]:
    """Few enough rows that their copy in float64 stays in the processor's cache."""
    size = max(1, VALUES_AT_ONCE // max(1, values[:1].size))
    return [slice(start, start + size) for start in range(0, len(values), size)]


def impute(training: Array) -> Transform:
    """A missing value becomes its feature's mean."""
    if training.dtype.kind != "f":
        return lambda tokens: tokens
    counts = np.maximum(np.sum(~np.isnan(training), axis=0), 1)
    mean = np.nansum(training, axis=0, dtype=np.float64) / counts
    return lambda values: np.where(np.isnan(values), mean, values)


def one_hot(training: Array) -> Transform:
    """Tokens as categories. One that training never saw, or too rarely, becomes all zeros."""
    seen, counts = np.unique(training, return_counts=True)
    kept = seen[np.sort(np.argsort(-counts, kind="stable")[:MOST_CATEGORIES])]
    return lambda tokens: (tokens[:, None] == kept).astype(np.float32)


def categories(training: Array, count: int) -> Transform:
    """The first `count` values are tokens, and the others stay as they are."""
    encoders = [one_hot(column) for column in training[:, :count].T]
    return lambda values: np.hstack(
        [*(encode(values[:, i]) for i, encode in enumerate(encoders)), values[:, count:]]
    )


def pca(training: Array, components: int) -> Transform:
    """The projection on the leading principal axes."""
    if components > min(len(training) - 1, training.shape[1]):
        raise UnsupportedError(
            f"{len(training)} samples of {training.shape[1]} values "
            f"do not span {components} principal components"
        )
    mean = training.mean(axis=0, dtype=np.float64)
    axes = np.linalg.svd(training - mean, full_matrices=False).Vh[:components]
    return lambda values: (values - mean) @ axes.T


def residualise(training: Array, count: int, keep: bool) -> Transform:
    """What least squares on the last `count` values, with an intercept, leaves of the others.

    With `keep`, those last values follow the residuals.
    """
    scale = standardise(training[:, -count:])

    def design(values: Array) -> FloatArray:
        return np.column_stack([np.ones(len(values)), scale(values[:, -count:])])

    # The cut-off drops cues that repeat others to within the rounding of float32.
    weights = np.linalg.pinv(design(training), rcond=1e-6) @ training[:, :-count]
    # What is left of a constant value is round-off that follows the cues, and scaling would
    # hand it to the attacker at full strength.
    left = (training[:, :-count] - design(training) @ weights).std(axis=0)
    is_real = left > 1e-6 * np.abs(training[:, :-count]).max(axis=0)

    def apply(values: Array) -> FloatArray:
        residuals: FloatArray = (values[:, :-count] - design(values) @ weights) * is_real
        return np.column_stack([residuals, values[:, -count:]]) if keep else residuals

    return apply


STEPS: dict[str, Callable[..., Transform]] = {
    "standardise": standardise,
    "one_hot": one_hot,
    "categories": categories,
    "pca": pca,
    "impute": impute,
    "residualise": residualise,
}


def join(surfaces: Sequence[Surface]) -> Surface:
    """Their values side by side, for the samples that all have. Tokens become categories."""
    skipped = [surface for surface in surfaces if surface.reason]
    if skipped or len(surfaces) == 1:
        return (skipped or surfaces)[0]
    ids = reduce(pd.Index.intersection, (surface.ids for surface in surfaces))
    are_tokens = [surface.metadata["kind"] == "token" for surface in surfaces]
    parts = [
        one_hot(surface.values)(surface.take(ids)) if is_token else surface.take(ids)
        for surface, is_token in zip(surfaces, are_tokens, strict=True)
    ]
    note = " ".join(s.metadata["note"] for s in surfaces if "note" in s.metadata)
    notes = {"note": note} if note else {}
    limits = ("valid_under", "doubt")  # what holds for a part holds for the whole
    notes |= {key: s.metadata[key] for s in surfaces for key in limits if key in s.metadata}
    return Surface(ids, np.hstack(parts), {"kind": "vector", "repeats": all(are_tokens), **notes})


def fit_view(steps: Sequence[Step], about: Mapping[str, Any], training: Array) -> Transform:
    """The steps, and then whatever makes a probe's features. `about` describes the surface."""
    if about["kind"] == "token":
        return fit_steps([*steps, Step("one_hot")], training)
    spelt_out = [Step("categories", (about["tokens"],))] if about.get("tokens") else []
    return fit_steps([*spelt_out, *steps, Step("standardise")], training)


def fit_steps(steps: Sequence[Step], training: Array) -> Transform:
    fitted: list[Transform] = []
    for step in steps:
        training = fitted[-1](training) if fitted else training
        fitted.append(STEPS[step.name](training, *step.arguments))

    def apply(values: Array) -> FloatArray:
        for transform in fitted:
            values = transform(values)
        return values

    return apply
