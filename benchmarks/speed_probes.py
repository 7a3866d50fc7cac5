"""The linear probe and five MLPs on real eyes, beside scikit-learn's.

Of each person 200 frames enrol, which leaves 2,700 to fit on, and the other 200 are evaluated.
Both sides get the same folds, sizes, penalties and stopping rule, and float32.
"""

import copy
import math
import warnings
from typing import Any

import numpy as np
import pandas as pd
from sklearn.decomposition import PCA
from sklearn.exceptions import ConvergenceWarning
from sklearn.linear_model import LogisticRegression
from sklearn.neural_network import MLPClassifier
from sklearn.preprocessing import StandardScaler

from gazeleak import angles, draws
from gazeleak.arrays import Array, FloatArray
from gazeleak.audit.attack import fit_attack
from gazeleak.audit.attack_plan import AttackPlan
from gazeleak.audit.attackers import mlp
from gazeleak.audit.protocols import Fold, with_validation
from gazeleak.config.load import load_config
from gazeleak.io.surface_files import Surface
from gazeleak.lensless.optics.camera import Camera
from gazeleak.lensless.optics.psf import make_psf, sensor_size
from gazeleak.lensless.surfaces.preprocess import to_tensor
from iris_crops import iris_crops
from racing import Conditions, Result, race

CONFIG = load_config({})
ENROLLED, SEEDS = 200, range(5)
FITS = [("linear", 0), *(("mlp", seed) for seed in SEEDS)]


def pixels(conditions: Conditions) -> Result:
    samples, crops = iris_crops()
    return _compare(samples, _flattened(crops), conditions)


def lensless(conditions: Conditions) -> Result:
    """Enlarged crops span few dimensions. Their noisy measurements span all 3,072."""
    samples, values = _measured()
    return _compare(samples, values, conditions)


def components(conditions: Conditions) -> Result:
    """The measurements' leading principal components."""
    samples, values = _measured()
    axes = PCA(192, random_state=0).fit(values[samples["frame"] < ENROLLED])
    return _compare(samples, axes.transform(values), conditions)


def gaze(conditions: Conditions) -> Result:
    samples, _ = iris_crops()
    vectors = angles.to_vectors(samples["yaw"].to_numpy(), samples["pitch"].to_numpy())
    return _compare(samples, vectors, conditions)


def _flattened(images: list[FloatArray]) -> FloatArray:
    return np.stack([to_tensor(image, 32, CONFIG.lensless.tensors).ravel() for image in images])


def _measured() -> tuple[pd.DataFrame, FloatArray]:
    (samples, crops), optics = iris_crops(), CONFIG.lensless.optics
    sensor = sensor_size((crops[0].shape[1], crops[0].shape[0]), optics)
    camera = Camera(make_psf(optics, sensor), sensor, optics.noise)
    return samples, _flattened([camera.measure(c, draws.generator(i)) for i, c in enumerate(crops)])


def _compare(samples: pd.DataFrame, values: FloatArray, conditions: Conditions) -> Result:
    surface = Surface(pd.Index(samples["sample_id"]), values.astype(np.float32), {"kind": "vector"})
    classes = pd.Series(pd.factorize(samples["person"])[0], surface.ids)
    sides = samples[samples["frame"] < ENROLLED], samples[samples["frame"] >= ENROLLED]
    folds = [with_validation(*sides, s, CONFIG.attackers.validation_fraction) for s in SEEDS]

    def ours(attacker: str, seed: int) -> Array:
        plan = AttackPlan([attacker], [seed], CONFIG.attackers, precision=conditions.precision)
        fitted = fit_attack(surface, classes, folds[seed], seed, plan)
        return np.asarray(fitted.score(attacker, surface.take(folds[seed].evaluation)).argmax(1))

    # Fit by fit, so that the two sides take turns often.
    times, hits = np.zeros(2), []
    for attacker, seed in FITS:
        best, *named = race(
            lambda: _scikit_learn(surface, classes, folds[seed], attacker, seed),  # noqa: B023
            lambda: ours(attacker, seed),  # noqa: B023
            conditions,
        )
        times += best
        hits.append(np.mean(np.array(named) == classes[list(folds[seed].evaluation)].to_numpy(), 1))
    top1 = {"linear": hits[0], "MLPs": np.mean(hits[1:], axis=0)}
    evidence = ", ".join(
        f"{k} {theirs:.1%} against our {own:.1%}" for k, (theirs, own) in top1.items()
    )
    agrees = all(own >= theirs - 0.01 for theirs, own in top1.values())
    return Result(times[0], times[1], agrees, evidence)


def _scikit_learn(
    surface: Surface, classes: pd.Series, fold: Fold, attacker: str, seed: int
) -> Array:
    scaler, settings = StandardScaler(), CONFIG.attackers.linear
    training = scaler.fit_transform(surface.take(fold.training)), classes[list(fold.training)].array
    if attacker == "linear":
        model = LogisticRegression(C=settings.c, max_iter=settings.max_iterations)
        with warnings.catch_warnings(action="ignore", category=ConvergenceWarning):
            model.fit(*training)  # on pixels it runs out of iterations
    else:
        validation = scaler.transform(surface.take(fold.validation))
        model = _early_stopped(*training, validation, classes[list(fold.validation)].array, seed)
    return np.asarray(model.predict(scaler.transform(surface.take(fold.evaluation))))


def _early_stopped(features: Array, labels: Any, held_out: Array, truth: Any, seed: int) -> Any:
    """Epoch by epoch, since scikit-learn's own early stopping follows another rule."""
    settings, labels, truth = CONFIG.attackers.mlp, np.asarray(labels), np.asarray(truth)
    model = MLPClassifier(
        (settings.hidden,),
        alpha=settings.l2,
        batch_size=settings.batch_size,
        learning_rate_init=settings.learning_rate,
        random_state=np.random.RandomState(seed),  # a number would give each epoch the same order
    )
    people, best, lowest_loss, waited = np.unique(labels), (-1.0, 0.0), math.inf, 0
    for _ in range(settings.max_epochs):
        shares = model.partial_fit(features, labels, classes=people).predict_proba(held_out)
        accuracy = np.mean(shares.argmax(axis=1) == truth)
        loss = -np.log(shares[np.arange(len(truth)), truth].clip(1e-30)).mean()
        waited = 0 if accuracy > best[0] else waited + 1
        if loss < lowest_loss - mlp.MIN_LOSS_GAIN:
            lowest_loss, waited = loss, 0
        if (accuracy, -loss) > best:
            best, kept = (accuracy, -loss), copy.deepcopy((model.coefs_, model.intercepts_))
        has_learnt = lowest_loss < mlp.LEARNT * math.log(len(people))
        if waited >= settings.patience and (has_learnt or loss > lowest_loss + mlp.OVERFITTING):
            break
    model.coefs_, model.intercepts_ = kept
    return model
