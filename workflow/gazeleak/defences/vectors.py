"""Defences of vectors (n, d). Whatever they fit, they fit on people outside the gallery."""

from collections.abc import Sequence

import numpy as np
import pandas as pd

from gazeleak import draws
from gazeleak.arrays import Array, FloatArray

RANK = 1e-10  # of the largest variance; a direction with less holds only rounding


def add_noise(
    values: FloatArray, training: FloatArray, ids: Sequence[str], deviations: float, seed: int
) -> FloatArray:
    """Gaussian, in units of each value's deviation among the training samples."""
    noise = [
        draws.generator(seed, "defence", name).standard_normal(values.shape[1]) for name in ids
    ]
    return np.asarray(values + deviations * training.std(axis=0) * np.array(noise))


def rotate(values: FloatArray, degrees: float, seed: int) -> FloatArray:
    """By this angle in each of d / 2 random planes. It hides nothing from whoever learns it."""
    width = values.shape[1]
    basis = np.linalg.qr(draws.generator(seed, "rotation").standard_normal((width, width))).Q
    first, second = basis[:, 0 : width - 1 : 2], basis[:, 1::2]
    cosine, sine = np.cos(np.radians(degrees)) - 1, np.sin(np.radians(degrees))
    x, y = values @ first, values @ second
    return np.asarray(
        values + (cosine * x - sine * y) @ first.T + (sine * x + cosine * y) @ second.T
    )


def erase(values: FloatArray, training: FloatArray, people: Array, directions: int) -> FloatArray:
    """Remove the directions in which the training people's means differ most, once whitened.

    With all of them gone, those people's means are equal. Other people's need not be.
    """
    mean = training.mean(axis=0, dtype=np.float64)
    _, spread, axes = np.linalg.svd(training - mean, full_matrices=False)
    kept = spread**2 > RANK * spread[0] ** 2
    whiten, restore = axes[kept].T / spread[kept], spread[kept, None] * axes[kept]
    by_person = pd.DataFrame((training - mean) @ whiten).groupby(people)
    means = by_person.mean().to_numpy() * np.sqrt(by_person.size().to_numpy())[:, None]
    erased = np.linalg.svd(means, full_matrices=False).Vh[: min(directions, len(means) - 1)]
    return np.asarray(values - (values - mean) @ (whiten @ erased.T) @ (erased @ restore))


def lift(values: FloatArray, training: FloatArray, clean_training: FloatArray) -> FloatArray:
    """The least-squares guess of the clean vectors, for an attacker who expects their width."""
    mean, clean_mean = training.mean(axis=0), clean_training.mean(axis=0)
    weights = np.linalg.lstsq(training - mean, clean_training - clean_mean, rcond=1e-6)[0]
    return np.asarray(clean_mean + (values - mean) @ weights)
