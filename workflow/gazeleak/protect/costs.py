"""What a filter costs whoever uses the gaze."""

from collections.abc import Sequence

import numpy as np
from sklearn.ensemble import ExtraTreesClassifier
from sklearn.model_selection import GroupKFold, cross_val_predict

from gazeleak import angles
from gazeleak.arrays import FloatArray, IntArray
from gazeleak.audit.pooling import pool
from gazeleak.config.schema.root import Config
from gazeleak.protect.logs import Log, Logs
from gazeleak.streams.cleaning.index import Index
from gazeleak.streams.representations import engineered, raw
from gazeleak.streams.representations.motion import Motion

COSTS = [
    *["mean_error", "p95_error", "head_error", "withheld", "delay"],
    *["fixation_f1", "saccade_f1", "target_agreement", "action_accuracy"],
]
TARGET = 3.0  # degrees: the side of the squares that someone may be looking at
SAME_SACCADE = 0.1  # seconds by which a detected saccade may start early or late
ACTION_FOLDS = 5


def gaze_costs(clean: Sequence[Log], filtered: Sequence[Log]) -> dict[str, float]:
    """Each output is set against the input of the same moment, so a delay counts as error."""
    before, after = (np.concatenate([log.rows for log in side]) for side in (clean, filtered))
    has_gaze = ~np.isnan(before[:, 1])
    is_both = has_gaze & ~np.isnan(after[:, 1])
    first, second = before[is_both, 1:3], after[is_both, 1:3]
    errors = angles.angle_between(angles.to_vectors(*first.T), angles.to_vectors(*second.T))
    # The chance that both lie in one square, wherever the grid of squares happens to lie.
    together = (1 - np.abs(first - second) / TARGET).clip(min=0).prod(axis=1)
    costs = {
        "mean_error": float(errors.mean()),
        "p95_error": float(np.quantile(errors, 0.95)),
        "withheld": float(1 - is_both.sum() / has_gaze.sum()),
        "target_agreement": float(together.sum() / has_gaze.sum()),
    }
    if before.shape[1] > 3:
        poses = angles.normalise(before[:, 3:]) * angles.normalise(after[:, 3:])
        turns = 2 * np.arccos(np.abs(poses.sum(axis=1)).clip(max=1))
        costs["head_error"] = float(np.degrees(np.nanmean(turns)))
    return costs


def costs_of(clean: Logs, filtered: Logs, config: Config) -> dict[str, float]:
    before, after = (_motions(logs.index, config) for logs in (clean, filtered))
    (true_fixations, true_saccades), (fixations, saccades) = (
        _events(side, config.streams.engineered.saccade_speed) for side in (before, after)
    )
    slack = SAME_SACCADE * config.streams.cleaning.rate
    return {
        **gaze_costs(list(clean.files.values()), list(filtered.files.values())),
        "fixation_f1": fixation_f1(true_fixations, fixations),
        "saccade_f1": saccade_f1(true_saccades[:, 0], saccades[:, 0], slack),
        "action_accuracy": _action_accuracy(filtered.index, after, config),
    }


def fixation_f1(true: IntArray, found: IntArray) -> float:
    """Spans (n, 2) in order. Two match if each holds the other's middle."""
    if not len(true) or not len(found):
        return 0.0 if len(true) + len(found) else np.nan
    holder = found[(np.searchsorted(found[:, 0], true.mean(axis=1), side="right") - 1).clip(min=0)]

    def holds(spans: IntArray, others: IntArray) -> FloatArray:
        return np.asarray(
            (spans[:, 0] <= others.mean(axis=1)) & (others.mean(axis=1) < spans[:, 1])
        )

    return float(2 * np.sum(holds(holder, true) * holds(true, holder)) / (len(true) + len(found)))


def saccade_f1(true: IntArray, found: IntArray, slack: float) -> float:
    """Starts in order. Each found saccade can stand for one true saccade within `slack` steps."""
    matched = place = 0
    for start in true.tolist():
        while place < len(found) and found[place] < start - slack:
            place += 1
        if place < len(found) and found[place] <= start + slack:
            matched, place = matched + 1, place + 1
    return 2 * matched / (len(true) + len(found)) if len(true) + len(found) else np.nan


def _motions(index: Index, config: Config) -> list[Motion]:
    return [
        Motion.of(each, index.has_head, config.streams.cleaning.rate) for each in index.segments
    ]


def _events(motions: Sequence[Motion], threshold: float) -> tuple[IntArray, IntArray]:
    """Fixations and saccades by the study's own velocity threshold, over all segments in a row."""
    rate = motions[0].rate
    gap = np.full((round(2 * SAME_SACCADE * rate) + 1, 3), np.nan)
    world = np.concatenate([part for motion in motions for part in (motion.world, gap)])
    speed = angles.angle_between(world[:-1], world[1:]) * rate
    still = engineered.runs(speed <= threshold)
    is_long = np.diff(still)[:, 0] >= engineered.MIN_FIXATION * rate
    return still[is_long], engineered.runs(speed > threshold)


def _action_accuracy(index: Index, motions: Sequence[Motion], config: Config) -> float:
    """A forest on each segment's statistics, trained on filtered data and tested on new people."""
    labelled = index.samples.reset_index(drop=True).dropna(subset="action")
    folds = min(ACTION_FOLDS, labelled["person"].nunique())
    if labelled["action"].nunique() < 2 or folds < 2:
        return np.nan
    settings = dict(config.streams.engineered)
    features = [
        np.append(pool(engineered.represent(m, settings), True), pool(raw.represent(m, {}), False))
        for m in (motions[row] for row in labelled.index)
    ]
    actions, forest = labelled["action"].to_numpy(str), ExtraTreesClassifier(random_state=0)
    named = cross_val_predict(
        forest, np.nan_to_num(features), actions, groups=labelled["person"], cv=GroupKFold(folds)
    )
    return float(np.mean(named == actions))
