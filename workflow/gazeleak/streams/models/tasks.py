"""The study's two tasks on one representation: naming the action, and naming the person."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, replace
from typing import Any

import numpy as np
import pandas as pd
import torch

from gazeleak.arrays import Array, FloatArray
from gazeleak.audit.protocols import Fold, describe_folds
from gazeleak.audit.retrieval import average_precision_at_r, overlap_within
from gazeleak.audit.samples import person_codes, recording_numbers
from gazeleak.audit.scores import Scores, join_scores, score_rows
from gazeleak.config.schema.streams import Encoders
from gazeleak.io.errors import UnsupportedError
from gazeleak.io.ordering import natural_key
from gazeleak.streams.models.classifier import Classifier, Lesson, fit_classifier
from gazeleak.training.resume import Checkpoint
from gazeleak.training.weights import prefixed

ATTACKER = "supcon"


@dataclass(frozen=True)
class Setup:
    samples: pd.DataFrame
    sequences: Mapping[str, FloatArray]  # by sample id
    layout: Mapping[str, Any]
    settings: Encoders
    seeds: Sequence[int]
    device: torch.device
    checkpoint: Callable[[str], Checkpoint | None] = lambda _: None
    precision: str = "float32"

    def segments(self, ids: Sequence[str]) -> list[FloatArray]:
        return [self.sequences[name] for name in ids]

    def within(self, name: str) -> "Setup":
        """For one of several trainings, each of which needs checkpoints of its own."""
        return replace(self, checkpoint=lambda phase: self.checkpoint(f"{name}.{phase}"))


@dataclass(frozen=True)
class Outcome:
    scores: Scores
    classifiers: Sequence[Mapping[int, Classifier]]  # by fold, and then by seed

    def stored(self, name: str) -> tuple[dict[str, Array], dict[str, Any]]:
        """The weights of every seed and fold, and the first fold's details."""
        weights: dict[str, Array] = {}
        for number, classifiers in enumerate(self.classifiers):
            for seed, classifier in classifiers.items():
                weights |= prefixed(weights_key(seed, number), classifier.weights())
        curves = [curve for model in self.classifiers[0].values() for curve in model.curves]
        counts = next(iter(self.classifiers[0].values())).parameter_counts()
        return weights, {"model": name, "curves": curves, "parameters": counts}


def weights_key(seed: int, fold: int) -> str:
    return f"{seed}_fold{fold}" if fold else str(seed)


def identify_people(setup: Setup, *folds: Fold) -> Outcome:
    """The attacker `supcon`: for each fold, identity encoders trained on its enrolment alone."""
    outcomes = []
    for number, fold in enumerate(folds):
        outcomes.append(_identify(setup.within(f"fold{number}") if number else setup, fold))
    parts = [replace(o.scores, rows=o.scores.rows.assign(fold=n)) for n, o in enumerate(outcomes)]
    scores = join_scores(parts, {**parts[0].metadata, **describe_folds(setup.samples, folds)})
    return Outcome(scores, [outcome.classifiers[0] for outcome in outcomes])


def _identify(setup: Setup, fold: Fold) -> Outcome:
    described = describe_folds(setup.samples, [fold])
    by_id = setup.samples.set_index("sample_id")
    codes = person_codes(setup.samples)
    labels = (
        by_id["person"].map(codes).map({code: i for i, code in enumerate(described["classes"])})
    )
    parts, classifiers = _fit_and_score(
        setup, fold, labels, len(described["classes"]), stop_early=True
    )
    metadata = {
        **described,
        "dimension": int(np.prod(setup.layout["shape"])),
        "within_evaluation": overlap_within(by_id.loc[list(fold.evaluation)]),
    }
    actions = by_id["action"]
    if set(actions[list(fold.evaluation)].dropna()) - set(actions[list(fold.enrolment)]):
        metadata["note"] = (
            "Evaluation holds actions that enrolment lacks, so a low rate may come from the change "
            "of action as much as from the change of recording."
        )
    scored, recordings = [], recording_numbers(setup.samples)
    for scores, embeddings in parts:
        is_evaluation = scores.rows["part"].iloc[0] == "evaluation"
        people = scores.rows["person"].to_numpy()
        precision = average_precision_at_r(embeddings, people) if is_evaluation else np.nan
        numbers = recordings.loc[scores.rows["sample_id"]].to_numpy()
        rows = scores.rows.assign(ap_at_r=precision, recording=numbers)
        scored.append(Scores(rows, scores.values, {}))
    return Outcome(join_scores(scored, metadata), [classifiers])


def recognise_actions(setup: Setup, fold: Fold) -> Outcome:
    """Pretrain an encoder and then fit its head, on the fold's segments that have an action."""
    actions = setup.samples.set_index("sample_id")["action"].dropna()
    names = sorted(actions.unique(), key=natural_key)
    if not names:
        raise UnsupportedError("the segments have no action labels")
    parts = fold.training, fold.validation, fold.evaluation
    fold = Fold(*(tuple(name for name in part if name in actions.index) for part in parts))
    if actions.loc[list(fold.training)].nunique() < 2 or not (fold.validation and fold.evaluation):
        raise UnsupportedError("too few segments have action labels, or all have the same one")
    labels = actions.map({name: i for i, name in enumerate(names)})
    results, classifiers = _fit_and_score(setup, fold, labels, len(names), stop_early=False)
    scored = [
        Scores(s.rows.assign(label=labels.loc[s.rows["sample_id"]].to_numpy()), s.values, {})
        for s, _ in results
    ]
    described = describe_folds(setup.samples, [fold])
    counts = np.bincount(labels.loc[list(fold.training)], minlength=len(names))
    metadata = {**described, "classes": names, "training_counts": counts.tolist()}
    return Outcome(join_scores(scored, metadata), [classifiers])


def _fit_and_score(
    setup: Setup, fold: Fold, labels: pd.Series, n_classes: int, stop_early: bool
) -> tuple[list[tuple[Scores, FloatArray]], dict[int, Classifier]]:
    """Scores and embeddings of each seed's validation and evaluation segments."""
    lesson = Lesson(
        segments=setup.segments(fold.enrolment),
        labels=labels.loc[list(fold.enrolment)].to_numpy(np.int64),
        n_training=len(fold.training),
        n_classes=n_classes,
        layout=setup.layout,
        stop_early=stop_early,
    )
    people = setup.samples.set_index("sample_id")["person"].map(person_codes(setup.samples))
    results, classifiers, precision = [], {}, setup.precision
    for seed in setup.seeds:
        classifiers[seed] = fit_classifier(
            lesson, setup.settings, seed, setup.device, setup.checkpoint, precision
        )
        # If that seed was resumed, the rest follow it, as they do in its threads.
        precision = classifiers[seed].backbone.precision
        for part, ids in fold.scored_parts():
            embeddings, values = classifiers[seed].apply(setup.segments(ids))
            rows = score_rows(people.loc[list(ids)], ATTACKER, seed, 0, part)
            results.append((Scores(rows, values, {}), embeddings))
    return results, classifiers
