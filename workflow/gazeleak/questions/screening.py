"""Two fast attackers whose scores can be worked out with, or without, any group of columns.

One is linear discriminant analysis, which sees leaks that take several columns together. The other
adds up each column's own distribution, which sees tokens, spreads and odd shapes.
"""

from collections.abc import Iterator, Sequence
from typing import Any

import numpy as np
import pandas as pd
from scipy.special import gammaln

from gazeleak.arrays import Array, FloatArray, IntArray
from gazeleak.audit.attackers.densities import fit_density
from gazeleak.audit.attackers.known import best_first, between_share, person_means
from gazeleak.audit.preparation import Preparation
from gazeleak.audit.rotation import rotate
from gazeleak.audit.samples import LEVELS
from gazeleak.audit.windowing import evaluation_windows
from gazeleak.io.surface_files import Surface

MOST_COLUMNS = 1024  # that are modelled; of a wider surface, those that look most telling
MOST_WINDOWS = 1500  # of a fold
SHRINKAGE = 0.05


class Screen:
    """Both attackers, fitted on every fold of a rotated protocol."""

    def __init__(
        self, surface: Surface, samples: pd.DataFrame, tokens: int, protocol: str, window: int
    ) -> None:
        divisions = rotate(protocol, samples, 0)
        people = pd.Index(divisions[0][0]["person"].unique())

        def labelled(side: pd.DataFrame) -> pd.DataFrame:
            runs = side.groupby(list(LEVELS), dropna=False, sort=False).ngroup()
            return side.assign(run=runs, **{"class": people.get_indexer(pd.Index(side["person"]))})

        sides = [(labelled(enrolled), labelled(evaluated)) for enrolled, evaluated in divisions]
        windows, _ = evaluation_windows([side for _, side in sides], window, "run", covering=True)
        self._folds = []
        for (enrolled, evaluated), each in zip(sides, windows, strict=True):
            if len(each.firsts):
                means = each.means(len(evaluated))[:: -(-len(each.firsts) // MOST_WINDOWS)]
                rows = np.unique(means.indices)
                truth = evaluated["class"].to_numpy()[means.indices[means.indptr[:-1]]]
                known, tried = (
                    surface.take(s["sample_id"]) for s in (enrolled, evaluated.iloc[rows])
                )
                labels = enrolled["class"].to_numpy()
                self._folds.append(_Fold(known, labels, tried, means[:, rows], truth, tokens))

    def alone(self, columns: Sequence[int]) -> tuple[float, float]:
        """The better attacker's top-1, and its mean log rank, of which less is better."""
        return self._best([list(fold.alone(columns)) for fold in self._folds])

    def without(self, columns: Sequence[int]) -> tuple[float, float]:
        return self._best([list(fold.without(columns)) for fold in self._folds])

    def _best(self, by_fold: Sequence[Sequence[FloatArray]]) -> tuple[float, float]:
        figures = []
        for scores in zip(*by_fold, strict=True):
            hits, ranks = [], []
            for own, fold in zip(scores, self._folds, strict=True):
                true = own[np.arange(len(own)), fold.truth][:, None]
                ahead, tied = (
                    (own > true + 1e-5).sum(axis=1),
                    (np.abs(own - true) <= 1e-5).sum(axis=1),
                )
                hits.append((ahead == 0) / tied)
                # A tie counts as each of its ranks in turn, or saying nothing would look worse.
                ranks.append((gammaln(ahead + tied + 1) - gammaln(ahead + 1)) / tied)
            figures.append((np.concatenate(hits).mean(), np.concatenate(ranks).mean()))
        return float(max(hit for hit, _ in figures)), float(min(rank for _, rank in figures))


class _Fold:
    """`means` is a sparse matrix that averages the `tried` rows over each window."""

    def __init__(
        self, known: Array, people: IntArray, tried: Array, means: Any, truth: IntArray, tokens: int
    ) -> None:
        self.truth, self._means, self._tried, width = truth, means, tried, known.shape[1]
        preparation = Preparation(known[:, tokens:], 0)
        features, seen = (
            preparation(side[:, tokens:])[:, : width - tokens] for side in (known, tried)
        )
        merits = np.maximum(between_share(features, people), between_share(features**2, people))
        kept = np.sort(best_first(merits, MOST_COLUMNS))
        self._places = {tokens + int(column): place for place, column in enumerate(kept)}

        features = features[:, kept].astype(np.float64)
        self._centres, self._points = person_means(features, people), means @ seen[:, kept]
        within = features - self._centres[people]
        self._covariance = within.T @ within / len(within) + SHRINKAGE * np.eye(len(kept))
        self._precision = np.linalg.inv(self._covariance)
        self._turned = self._points @ self._precision, self._centres @ self._precision
        self._linear = _discriminant(self._points, self._centres, self._precision)

        modelled = [*range(tokens), *self._places]
        self._densities = {c: fit_density(known[:, c], people, c < tokens) for c in modelled}
        self._telling = {c for c, density in self._densities.items() if density.gain > 0}
        self._summed = self._evidence(self._telling)

    def alone(self, columns: Sequence[int]) -> Iterator[FloatArray]:
        own = self._among(columns)
        inverse = np.linalg.inv(self._covariance[np.ix_(own, own)])
        yield _discriminant(self._points[:, own], self._centres[:, own], inverse)
        yield self._evidence(set(columns) & self._telling or set(columns) & set(self._densities))

    def without(self, columns: Sequence[int]) -> Iterator[FloatArray]:
        """Leaving columns out of a discriminant is an exact, small update of its scores."""
        own, (points, centres) = self._among(columns), self._turned
        inverse = np.linalg.inv(self._precision[np.ix_(own, own)])
        yield self._linear - _discriminant(points[:, own], centres[:, own], inverse)
        yield self._summed - self._evidence(set(columns) & self._telling)

    def _among(self, columns: Sequence[int]) -> IntArray:
        return np.array([self._places[c] for c in columns if c in self._places], int)

    def _evidence(self, columns: set[int]) -> FloatArray:
        total = np.zeros((len(self._tried), len(self._centres)))
        for column in sorted(columns):
            self._densities[column].add_to(total, self._tried[:, column])
        return np.asarray(self._means @ total)


def _discriminant(points: FloatArray, centres: FloatArray, precision: FloatArray) -> FloatArray:
    weights = centres @ precision
    return np.asarray(points @ weights.T - 0.5 * np.sum(weights * centres, axis=1))
