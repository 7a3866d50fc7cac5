"""Can a trait be inferred for people whom the attacker never saw?

People are divided into folds, so knowing who someone is cannot help. The test gives the people each
other's traits and trains every attacker again. That is quick, since a ridge regression's answers
are one fixed matrix times the training people's traits.
"""

from collections.abc import Iterator
from typing import Any

import numpy as np
import pandas as pd
from sklearn.utils.extmath import randomized_svd

from gazeleak import draws
from gazeleak.arrays import Array, FloatArray, IntArray
from gazeleak.audit.attackers.known import person_means
from gazeleak.audit.preparation import Preparation
from gazeleak.audit.samples import LEVELS, in_time_order
from gazeleak.audit.statistics.intervals import TAIL, TIE, over_people
from gazeleak.audit.windowing import evaluation_windows
from gazeleak.config.attackers import HIGHEST
from gazeleak.config.schema.audit import Statistics
from gazeleak.io.surface_files import Surface
from gazeleak.questions.traits import Trait

COLUMNS = [
    *["attribute", "attacker", "metric", "value", "low", "high", "chance", "p_value"],
    *["n_people", "window", "chosen"],
]
FOLDS, SHUFFLES = 5, 999
MOST_WINDOWS, MOST_EACH, FEWEST_EACH = 4000, 60, 4
COMPONENTS, FREQUENCIES = 256, 512
VALUES_AT_ONCE = 20_000_000


class Inference:
    """The attackers of one set of people's traits. Rows are windows, ordered by person."""

    def __init__(
        self, surface: Surface, samples: pd.DataFrame, names: pd.Index, window: int
    ) -> None:
        ordered = in_time_order(samples[samples["person"].isin(names)])
        ordered["class"] = names.get_indexer(pd.Index(ordered["person"]))
        ordered["run"] = ordered.groupby(list(LEVELS), dropna=False, sort=False).ngroup()
        (windows,), _ = evaluation_windows([ordered], window, "run", covering=False)
        whose = pd.Series(ordered["class"].to_numpy()[windows.firsts])
        most = min(MOST_EACH, max(FEWEST_EACH, MOST_WINDOWS // len(names)))
        slots = whose.groupby(whose).cumcount() * most // whose.groupby(whose).transform("size")
        kept = whose[~pd.concat([whose, slots], axis=1).duplicated()].sort_values(kind="stable")
        means = windows.means(len(ordered))[kept.index.to_numpy()]
        rows = np.unique(means.indices)
        self.people: IntArray = np.array(kept, np.int64)
        values = surface.take(ordered["sample_id"].iloc[rows]).reshape(len(rows), -1)
        tokens = 1 if surface.metadata["kind"] == "token" else surface.metadata.get("tokens", 0)

        order = np.argsort([draws.digest("attribute", str(name)) for name in names]).argsort()
        self._folds = []
        for fold in range(FOLDS):
            is_known = order % FOLDS != fold
            preparation = Preparation(values[is_known[ordered["class"].to_numpy()[rows]]], tokens)
            features = preparation(values).clip(-8, 8)
            self._folds.append(_Fold(features, means[:, rows], self.people, is_known))

    def answers(self, targets: FloatArray) -> Iterator[tuple[str, FloatArray]]:
        """From targets (people, tries, outputs), each attacker's (windows, tries, outputs)."""
        for name in ("linear", "whitened", "kernel", "screened"):
            answers = np.empty((len(self.people), *targets.shape[1:]), np.float32)
            for fold in self._folds:
                answers[fold.is_tried] = fold.answer(name, targets[fold.is_known])
            yield name, answers


class _Fold:
    def __init__(self, features: FloatArray, means: Any, people: IntArray, is_known: Array) -> None:
        self.is_known, self.is_tried = is_known, ~is_known[people]
        self._people = np.unique(people[~self.is_tried], return_inverse=True)[1]
        plain, squares = means @ features, means @ np.square(features)
        rng = draws.generator("frequencies")
        turns = rng.standard_normal((features.shape[1], FREQUENCIES), np.float32)
        waves = np.cos(features @ turns / np.sqrt(len(turns)) + rng.uniform(0, 7, FREQUENCIES))
        linear, self._columns = self._reduced(plain), self._standard(np.hstack([plain, squares]))
        self._maps = {
            "linear": self._ridge(linear, 1.0),
            "whitened": self._ridge(linear, 0.001),
            "kernel": self._ridge(self._reduced(np.hstack([squares, means @ waves])), 0.1),
        }

    def answer(self, name: str, targets: FloatArray) -> FloatArray:
        """How far above or below the known people's mean each tried window's target is."""
        flat = (targets - targets.mean(axis=0)).reshape(len(targets), -1)
        if name in self._maps:
            answers = self._maps[name] @ flat
        else:  # the one column whose means follow the target most closely
            centres = person_means(self._columns[~self.is_tried], self._people)
            sizes, products = np.square(centres).sum(axis=0) + 1e-9, flat.T @ centres
            best = (np.square(products) / sizes).argmax(axis=1)
            slopes = products[np.arange(len(best)), best] / sizes[best]
            answers = self._columns[self.is_tried][:, best] * slopes
        return np.asarray(answers).reshape(-1, *targets.shape[1:])

    def _standard(self, features: FloatArray) -> FloatArray:
        known = features[~self.is_tried]
        centre = person_means(known, self._people).mean(axis=0)
        return np.asarray((features - centre) / (known.std(axis=0) + 1e-3), np.float32)

    def _reduced(self, features: FloatArray) -> FloatArray:
        standard = self._standard(features)
        if standard.shape[1] <= COMPONENTS:
            return standard
        axes = randomized_svd(standard[~self.is_tried], COMPONENTS, n_iter=1, random_state=0)[2]
        return np.asarray(standard @ axes.T)

    def _ridge(self, features: FloatArray, share: float) -> FloatArray:
        """The matrix (tried windows, known people), with every known person counting alike."""
        known = features[~self.is_tried].astype(np.float64)
        products = known.T @ (known / np.bincount(self._people)[self._people, None])
        products += (share * np.trace(products) / len(products) + 1e-9) * np.eye(len(products))
        weights = np.linalg.solve(products, person_means(known, self._people).T)
        return np.asarray(features[self.is_tried] @ weights, np.float32)


def attribute_rows(
    surface: Surface, samples: pd.DataFrame, trait: Trait, window: int, settings: Statistics
) -> Iterator[dict[str, Any]]:
    """A row for each attacker, and one for `highest`, whose figures allow for the choice."""
    inference, count = Inference(surface, samples, trait.values.index, window), len(trait.values)
    truth: Array = (
        pd.factorize(trait.values)[0] if trait.is_category else trait.values.to_numpy(float)
    )
    rng = draws.generator(settings.seed, "shuffled traits")
    tries = np.column_stack([truth, *(rng.permutation(truth) for _ in range(SHUFFLES))])
    measure = _Categories(inference, truth) if trait.is_category else _Amounts(inference, truth)
    scores: dict[str, list[FloatArray]] = {}
    firsts: dict[str, FloatArray] = {}
    batches = 1 + len(inference.people) * tries.shape[1] * measure.outputs // VALUES_AT_ONCE
    for some in np.array_split(tries, batches, axis=1):
        for name, answers in inference.answers(measure.targets(some)):
            scores.setdefault(name, []).append(measure.score(answers, some))
            firsts.setdefault(name, answers[:, :1].copy())
    values = {name: np.concatenate(parts) for name, parts in scores.items()}
    about = {"attribute": trait.name, "n_people": count, "window": window}
    about |= {"metric": measure.metric, "chance": measure.chance}

    def row(name: str, own: FloatArray, low: float, high: float) -> dict[str, Any]:
        figures = {
            "value": own[0],
            "low": low,
            "high": high,
            "p_value": np.mean(own >= own[0] - TIE),
        }
        return {**about, "attacker": name, **figures}

    for name, own in values.items():
        yield row(name, own, *measure.interval(firsts[name], settings, TAIL))
    ends = np.array(
        [measure.interval(each, settings, TAIL / len(values)) for each in firsts.values()]
    )
    best = max(values, key=lambda name: values[name][0])
    yield row(HIGHEST, np.max(list(values.values()), axis=0), *ends.max(axis=0)) | {"chosen": best}


class _Categories:
    """Balanced accuracy: each category counts alike, and within it each person."""

    metric = "balanced"

    def __init__(self, inference: Inference, truth: IntArray) -> None:
        self.people, self.truth, self.counts = inference.people, truth, np.bincount(truth)
        self.outputs, self.chance = len(self.counts), 1 / len(self.counts)

    def targets(self, tries: IntArray) -> FloatArray:
        """Over each category's size, so that the largest answer is the best balanced guess."""
        return np.asarray((np.eye(self.outputs) / self.counts).astype(np.float32)[tries])

    def score(self, answers: FloatArray, tries: IntArray) -> FloatArray:
        return np.asarray(
            (self._hits(answers, tries) / self.counts[tries]).sum(axis=0) / self.outputs
        )

    def interval(
        self, answers: FloatArray, settings: Statistics, tail: float
    ) -> tuple[float, float]:
        hits = self._hits(answers, self.truth[:, None])[:, 0]
        return over_people(hits, 1 / self.counts[self.truth], settings, low_tail=tail)

    def _hits(self, answers: FloatArray, tries: IntArray) -> FloatArray:
        return person_means(
            (answers.argmax(axis=2) == tries[self.people]).astype(float), self.people
        )


class _Amounts:
    """The correlation of the answers with the amounts, in which each person counts alike."""

    metric, chance, outputs = "correlation", 0.0, 1

    def __init__(self, inference: Inference, truth: FloatArray) -> None:
        self.people, self.centre, self.size = inference.people, truth.mean(), truth.std()
        self.truth = truth

    def targets(self, tries: FloatArray) -> FloatArray:
        return np.asarray((tries[:, :, None] - self.centre) / self.size, np.float32)

    def score(self, answers: FloatArray, tries: FloatArray) -> FloatArray:
        return self._correlations(answers, tries, np.full((1, len(tries)), 1 / len(tries))).ravel()

    def interval(
        self, answers: FloatArray, settings: Statistics, tail: float
    ) -> tuple[float, float]:
        weights = draws.generator(settings.seed, "people").dirichlet(
            np.ones(len(self.truth)), settings.draws
        )
        low, high = np.quantile(
            self._correlations(answers, self.truth[:, None], weights), [tail, 1 - TAIL]
        )
        return float(low), float(high)

    def _correlations(
        self, answers: FloatArray, tries: FloatArray, weights: FloatArray
    ) -> FloatArray:
        """(weightings, tries)"""
        x, y = answers[:, :, 0].astype(np.float64), (tries - self.centre) / self.size
        mean, square = person_means(x, self.people), person_means(x * x, self.people)
        covariance = weights @ (mean * y) - (weights @ mean) * (weights @ y)
        spreads = (weights @ square - (weights @ mean) ** 2) * (weights @ y**2 - (weights @ y) ** 2)
        return np.asarray(covariance / np.sqrt(spreads.clip(min=1e-18)))
