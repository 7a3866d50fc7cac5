"""A defence of released streams, and the classifiers that meet it."""

from collections.abc import Mapping, Sequence

import numpy as np
import pandas as pd
from scipy.spatial.transform import Rotation

from gazeleak import angles
from gazeleak.arrays import Array, FloatArray
from gazeleak.audit.scores import Scores
from gazeleak.audit.statistics.metrics import top_k_credit
from gazeleak.defences.sweeps import UTILITY_COLUMNS
from gazeleak.defences.traces import Filter
from gazeleak.streams import geometry
from gazeleak.streams.cleaning.resampling import EYE, HEAD
from gazeleak.streams.models.classifier import Classifier
from gazeleak.streams.models.networks import Backbone, build_head
from gazeleak.streams.models.tasks import Setup, weights_key
from gazeleak.training.weights import load_weights, under

ORDER = "YXZ"  # yaw, pitch, roll


def trace_of(segment: FloatArray, has_head: bool) -> FloatArray:
    """The eye's yaw and pitch, and then the head's yaw, pitch and roll, in degrees."""
    trace = np.column_stack(angles.to_angles(segment[:, EYE].astype(np.float64)))
    if has_head:
        head, known = np.full((len(segment), 3), np.nan), geometry.present(segment[:, HEAD])
        if known.any():
            turns = Rotation.from_quat(segment[known, HEAD]).as_euler(ORDER, degrees=True)
            head[known] = np.unwrap(turns, period=360, axis=0)
        trace = np.column_stack([trace, head])
    return trace


def defend(
    segment: FloatArray, has_head: bool, function: Filter, strength: float, rng: np.random.Generator
) -> FloatArray:
    """The function sees the segment's `trace_of`.

    The head is defended too, or it would go on telling people apart whatever was done to gaze.
    """
    changed, defended = function(trace_of(segment, has_head), strength, rng), segment.copy()
    defended[:, EYE] = angles.to_vectors(changed[:, 0], changed[:, 1])
    if has_head:
        matrices = geometry.euler_to_matrices(changed[:, 2:] % 360, ORDER)
        defended[:, HEAD] = geometry.to_quaternions(matrices)
    return defended


def load_classifiers(
    setup: Setup, weights: Mapping[str, Array], n_classes: int, fold: int
) -> dict[int, Classifier]:
    """The main run's for one fold, by seed."""
    classifiers = {}
    for seed in setup.seeds:
        backbone = Backbone(setup.layout, setup.settings)
        head = build_head(setup.settings, n_classes)
        for name, part in (("backbone", backbone), ("head", head)):
            load_weights(part, under(f"{weights_key(seed, fold)}.{name}", weights))
            part.to(setup.device).eval()
        classifiers[seed] = Classifier(backbone, head, [])
    return classifiers


def accuracy_by_person(actions: Scores, protocols: Sequence[str]) -> pd.DataFrame:
    """A defence's utility. Actions are tested under `segments`, whatever the attack's protocol."""
    if actions.reason:
        return pd.DataFrame(columns=UTILITY_COLUMNS)
    tested = actions.where(actions.rows["part"] == "evaluation")
    each, labels = np.arange(len(tested.rows)), tested.rows["label"].to_numpy()
    commonest = np.broadcast_to(actions.metadata["training_counts"], tested.values.shape)
    hits, blind = (top_k_credit(values, 1)[each, labels] for values in (tested.values, commonest))
    by_person = (
        tested.rows.assign(hit=hits, blind=blind)
        .groupby("person", as_index=False)
        .agg(value=("hit", "mean"), baseline=("blind", "mean"), weight=("hit", "size"))
    )
    return pd.concat([by_person.assign(protocol=protocol) for protocol in protocols])
