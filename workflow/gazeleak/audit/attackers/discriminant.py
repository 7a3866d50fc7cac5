"""The space in which people differ most for how little each varies, and matching within it."""

from dataclasses import dataclass, replace

import numpy as np
from scipy.linalg import cho_factor, cho_solve

from gazeleak.arrays import FloatArray, IntArray
from gazeleak.audit.attackers.known import person_means

SHRINKAGES = (0.6, 0.2, 0.03, 0.001, 0.00001)  # of the covariance within people, towards a sphere
LARGEST_MATRIX = 4096  # if both samples and values are more, the covariance is of so many samples
FLOOR = 0.1  # of the values' mean deviation, added to each
STEADYING = 0.1  # of a value's whole deviation, added to its deviation within people


@dataclass(frozen=True)
class Space:
    """Directions along which each person varies by 1, and people's means by `variances`."""

    centre: FloatArray
    axes: FloatArray  # (d, k), with the most telling first
    variances: FloatArray

    def __call__(self, features: FloatArray) -> FloatArray:
        return np.asarray((features - self.centre) @ self.axes, dtype=np.float32)

    def weighted(self, weights: FloatArray) -> "Space":
        return replace(self, axes=(self.axes * weights).astype(self.axes.dtype))


class Scatter:
    """How labelled samples vary within people and between them: linear discriminant analysis."""

    def __init__(self, features: FloatArray, people: IntArray) -> None:
        means = person_means(features, people)
        within = features - means[people]
        deviations = within.std(axis=0) + STEADYING * features.std(axis=0)
        # A value that is all but constant here may vary later, and must not drown the rest.
        varies = np.ptp(features, axis=0) > 0
        deviations += FLOOR * (deviations[varies].mean() if varies.any() else 1)
        self.scale = varies / deviations.astype(np.float64)
        self.centre = means.mean(axis=0)
        self.means = (means - self.centre) * self.scale
        self.n_people = len(means)
        if len(means) > means.shape[1]:  # a triangle has the same scatter in fewer rows
            self.means = np.linalg.qr(self.means, mode="r")
        if min(within.shape) > LARGEST_MATRIX:
            within = within[np.linspace(0, len(within) - 1, LARGEST_MATRIX).astype(int)]
        rows = within * (self.scale / np.sqrt(len(within)))
        # With fewer samples than values, the samples' own products are the smaller matrix.
        self.rows = rows if len(rows) < rows.shape[1] else None
        self.products = rows.T @ rows if self.rows is None else rows @ rows.T
        self.size = max(np.trace(self.products) / rows.shape[1], 1e-6)

    def space(self, shrinkage: float) -> Space:
        ridge = self.size * shrinkage / (1 - shrinkage)
        matrix = self.products.copy()
        matrix[np.diag_indices_from(matrix)] += ridge
        factor = cho_factor(matrix.T, overwrite_a=True, check_finite=False)
        if self.rows is None:
            solved = cho_solve(factor, self.means.T, check_finite=False)
        else:  # by Woodbury's identity
            inner = cho_solve(factor, self.rows @ self.means.T, check_finite=False)
            solved = (self.means.T - self.rows.T @ inner) / ridge
        solved /= 1 - shrinkage
        squares, turns = (part[..., ::-1] for part in np.linalg.eigh(self.means @ solved))
        count = max(1, min(int(np.sum(squares > 1e-10 * squares[0])), len(self.scale)))
        squares = squares[:count].clip(min=1e-12)
        axes = self.scale[:, None] * (solved @ turns[:, :count]) / np.sqrt(squares)
        return Space(self.centre, axes.astype(np.float32), squares / self.n_people)


class Templates:
    """Each person's mean direction from the centre, which a sample is matched with by cosine."""

    def __init__(self, points: FloatArray, people: IntArray) -> None:
        means = person_means(points, people)
        # In a few dimensions a direction says too little, so all points are lifted into one more.
        self.lift = np.sqrt(2 * np.square(means, dtype=np.float64).mean()) + 1e-12
        self.directions = self.unit(means)

    def unit(self, points: FloatArray) -> FloatArray:
        lifted = np.column_stack([points, np.full(len(points), self.lift)])
        return np.asarray(lifted / np.linalg.norm(lifted, axis=1, keepdims=True), dtype=np.float32)

    def __call__(self, points: FloatArray) -> FloatArray:
        return self.unit(points) @ self.directions.T


class Matcher:
    """From features (n, d) to their cosines (n, people) with the templates, in a space."""

    def __init__(self, space: Space, features: FloatArray, people: IntArray) -> None:
        self.space, self.templates = space, Templates(space(features), people)

    def __call__(self, features: FloatArray) -> FloatArray:
        return self.templates(self.space(features))


def match(features: FloatArray, people: IntArray, shrinkage: float) -> Matcher:
    return Matcher(Scatter(features, people).space(shrinkage), features, people)
