"""The papers' probes under a fixed split, with every seed and each sample's scores kept."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from pkgutil import resolve_name
from typing import Any

import numpy as np
import pandas as pd
import torch
from torch import nn

from gazeleak.arrays import Array, FloatArray, IntArray
from gazeleak.audit import checks
from gazeleak.audit.attack_plan import AttackPlan
from gazeleak.audit.attackers.enrolment import Enrolment
from gazeleak.audit.attackers.repeats import distinct_rows
from gazeleak.audit.attackers.whitened import Discriminant
from gazeleak.audit.inner_folds import selection_fold, without_strangers
from gazeleak.audit.protocols import Fold, class_shares
from gazeleak.audit.scores import OPEN_SET, SELECTION, Scores, drain_scores, skipped_scores
from gazeleak.audit.tiles import tile
from gazeleak.audit.trial import Trial, samples_in
from gazeleak.audit.views import Transform, fit_view
from gazeleak.config.attackers import ATTACKERS, PACKAGE, STRONGEST
from gazeleak.io.errors import UnsupportedError
from gazeleak.io.progress import progress
from gazeleak.io.surface_files import Surface

MATCHERS = {"template"}  # their scores are similarities, and not probabilities
ROWS_AT_ONCE = 2048  # scored; attackers work in float64, on a value per person

Division = tuple[bool, tuple[tuple[Fold, ...], ...]]  # whether of tiles, and each seed's folds


@dataclass(frozen=True)
class FittedAttack:
    """A view and the attackers that were fitted on it."""

    view: Transform
    models: Mapping[str, nn.Module]
    dimension: int
    device: str | torch.device

    def features(self, values: Array) -> torch.Tensor:
        return torch.from_numpy(self.view(values)).to(self.device)

    def score(self, attacker: str, values: Array) -> FloatArray:
        """Log probabilities (n, classes), or a matcher's similarities."""
        return self.score_features(attacker, self.features(values))

    @torch.no_grad()
    def score_features(self, attacker: str, features: torch.Tensor) -> FloatArray:
        if repeated := distinct_rows(features):
            firsts, which = repeated
            return np.asarray(self.score_features(attacker, features[firsts])[which.cpu().numpy()])
        model = self.models[attacker]
        scores = np.empty((len(features), model(features[:1]).shape[1]), np.float32)
        for start in range(0, len(features), ROWS_AT_ONCE):
            output = model(features[start : start + ROWS_AT_ONCE])
            output = output if attacker in MATCHERS else output.log_softmax(dim=1)
            scores[start : start + ROWS_AT_ONCE] = output.cpu().numpy()
        if not np.isfinite(scores).all():
            raise FloatingPointError(f"the {attacker} attacker's scores are not finite")
        return scores


def fit_attack(
    surface: Surface, classes: pd.Series, fold: Fold, seed: int, plan: AttackPlan
) -> FittedAttack:
    """Fit on a fold's enrolment. `classes` gives each sample id its class, counted from 0."""
    values, count = surface.take(fold.enrolment), len(fold.training)
    view = fit_view(plan.view, surface.metadata, values[:count])
    features, labels = view(values), classes.loc[list(fold.enrolment)].to_numpy()
    if not (models := fit_probes(features, labels, count, seed, plan)):
        raise UnsupportedError("the surface is too wide for the chosen attackers")
    return FittedAttack(view, models, features.shape[1], plan.device)


def fit_probes(
    features: FloatArray, labels: IntArray, count: int, seed: int, plan: AttackPlan
) -> dict[str, nn.Module]:
    """The first `count` rows train, and the rest validate. A probe may decline a surface."""
    rows, people = (
        torch.from_numpy(features).to(plan.device),
        torch.tensor(labels, device=plan.device),
    )
    sides = rows[:count], people[:count], rows[count:], people[count:]
    enrolment = Enrolment(*sides, int(labels.max()) + 1, seed, plan.precision)
    models = {
        name: resolve_name(f"{PACKAGE}.{ATTACKERS[name].probe}")(
            enrolment, getattr(plan.settings, name)
        )
        for name in plan.attackers
        if name != STRONGEST
    }
    return {name: model for name, model in models.items() if model is not None}


def attack_surface(
    surface: Surface, gallery: pd.DataFrame, protocols: Sequence[str], plan: AttackPlan
) -> dict[str, Scores]:
    """Every planned attack under each protocol. Protocols that divide alike share their fits."""
    return dict(attack_in_turn(surface, gallery, protocols, plan))


def attack_in_turn(
    surface: Surface, gallery: pd.DataFrame, protocols: Sequence[str], plan: AttackPlan
) -> Iterator[tuple[str, Scores]]:
    """`attack_surface`, one protocol at a time. It keeps only what a later one shares."""
    divided: dict[str, tuple[Surface, Trial, Division]] = {}
    reasons: dict[str, str] = {}
    for name in protocols:
        try:
            divided[name] = _divide(surface, gallery, name, plan)
        except UnsupportedError as unsupported:
            reasons[name] = str(unsupported)
    done: dict[Division, Scores] = {}
    for name in dict.fromkeys(protocols):
        if name in reasons:
            yield name, skipped_scores(reasons[name])
            continue
        attacked, trial, division = divided.pop(name)
        if division not in done:
            try:
                done[division] = _Attacks(attacked, gallery, trial, plan).run(name)
            except UnsupportedError as unsupported:
                yield name, skipped_scores(str(unsupported))
                continue
        is_shared = any(later == division for *_, later in divided.values())
        yield name, done[division] if is_shared else done.pop(division)


def _divide(
    surface: Surface, gallery: pd.DataFrame, protocol: str, plan: AttackPlan
) -> tuple[Surface, Trial, Division]:
    present, is_tiled = samples_in(surface, gallery, protocol), protocol == "tiles"
    attacked, samples = tile(surface, present, plan.window) if is_tiled else (surface, present)
    trial = Trial(protocol, gallery, samples, plan)
    return attacked, trial, (is_tiled, trial.folds)


class _Attacks:
    """The probes' attacks on one surface in one trial."""

    def __init__(
        self, surface: Surface, gallery: pd.DataFrame, trial: Trial, plan: AttackPlan
    ) -> None:
        self.surface, self.gallery, self.trial, self.plan = surface, gallery, trial, plan
        self.folds, self.classes, self.described = trial.folds, trial.classes, dict(trial.about)

    def run(self, protocol: str) -> Scores:
        checked = self._checks() if self.plan.checked else {}  # before scores fill the memory
        parts: list[Scores] = []
        chosen_for = set()
        for seed, number, fold in progress(self.trial.attacks, "probes"):
            fitted = fit_attack(self.surface, self.classes, fold, seed, self.plan)
            parts += self._scored(fitted, fold.scored_parts(), seed, number)
            if STRONGEST in self.plan.attackers and fold.evaluation not in chosen_for:
                chosen_for.add(fold.evaluation)
                parts += self._selection(fitted, fold, protocol, seed, number)
        about = {
            **self.described,
            "dimension": self.surface.metadata.get("vocabulary", fitted.dimension),
        }
        if "whitened" in fitted.models:
            parts += self._open_set()
        return drain_scores(parts, about | checked)

    def _scored(
        self, fitted: FittedAttack, parts: Sequence[tuple[str, Sequence[str]]], seed: int, fold: int
    ) -> Iterator[Scores]:
        sides = [
            (fitted.features(self.surface.take(ids)), self.trial.rows(ids, "", seed, fold, part))
            for part, ids in parts
        ]
        for attacker in fitted.models:
            for features, rows in sides:
                values = fitted.score_features(attacker, features)
                yield Scores(rows.assign(attacker=attacker), values, {})

    def _selection(
        self, whole: FittedAttack, fold: Fold, protocol: str, seed: int, number: int
    ) -> Iterator[Scores]:
        """Where enrolment is too small to hold out a block, early stopping's samples must do."""
        fraction = self.plan.settings.validation_fraction
        inner = selection_fold(self.gallery, fold, protocol, seed, fraction)
        if inner is None:
            return self._scored(whole, [(SELECTION, fold.validation)], seed, number)
        fitted_on, everyone = self.classes.loc[list(inner.training)], self.described["classes"]
        self.described["selection_prior"] = class_shares(fitted_on, range(len(everyone)))
        plan = replace(self.plan, attackers=list(whole.models))
        fitted = fit_attack(self.surface, self.classes, inner, seed, plan)
        return self._scored(fitted, [(SELECTION, inner.evaluation)], seed, number)

    def _open_set(self) -> Iterator[Scores]:
        """By whitened distance, since a probability among the enrolled cannot tell a stranger."""
        seed = self.plan.seeds[0]
        if split := without_strangers(self.folds[0][-1], self.classes, seed):
            fold, known = split
            classes = self.classes.map({old: new for new, old in enumerate(known)}).dropna()
            plan = replace(self.plan, attackers=["whitened"])
            fitted = fit_attack(self.surface, classes.astype(int), fold, seed, plan)
            model = fitted.models["whitened"]
            assert isinstance(model, Discriminant)
            features = fitted.features(self.surface.take(fold.evaluation))
            values = np.full((len(features), len(self.described["classes"])), -np.inf, np.float32)
            for start in range(0, len(features), ROWS_AT_ONCE):
                rows = slice(start, start + ROWS_AT_ONCE)
                values[rows, known] = -model.distances(features[rows]).cpu().numpy()
            yield Scores(
                self.trial.rows(fold.evaluation, "whitened", seed, 0, OPEN_SET), values, {}
            )

    def _checks(self) -> dict[str, Any]:
        """A planted signal is prepared as the real values are, but no view reshapes it."""
        fold, seed = self.folds[0][0], self.plan.seeds[0]
        imputing = [step for step in self.plan.view if step.name == "impute"]
        planted = checks.plant(self.surface, self.classes, fold, seed)
        fitted = fit_attack(planted, self.classes, fold, seed, replace(self.plan, view=imputing))
        features = fitted.features(planted.take(fold.evaluation))
        truth = self.classes.loc[list(fold.evaluation)]
        found = {
            attacker: (fitted.score_features(attacker, features).argmax(axis=1) == truth).mean()
            for attacker in fitted.models
        }
        return {
            "copies": checks.count_copies(self.surface, self.folds[0]),
            "planted": {attacker: float(rate) for attacker, rate in found.items()},
        }
