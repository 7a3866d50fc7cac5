"""An attack: a view, a fold, an attacker and a seed."""

from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from typing import Any

import numpy as np
import pandas as pd
import torch
from torch import nn

from gazeleak.arrays import Array, FloatArray
from gazeleak.audit import checks
from gazeleak.audit.attackers.enrolment import Enrolment
from gazeleak.audit.attackers.forest import fit_forest
from gazeleak.audit.attackers.knn import fit_knn
from gazeleak.audit.attackers.linear import fit_linear
from gazeleak.audit.attackers.mlp import fit_mlp
from gazeleak.audit.attackers.template import fit_templates
from gazeleak.audit.attackers.whitened import Discriminant, fit_whitened
from gazeleak.audit.inner_folds import selection_fold, without_strangers
from gazeleak.audit.protocols import Fold, class_shares, describe_folds, make_folds
from gazeleak.audit.samples import person_codes, recording_numbers
from gazeleak.audit.scores import (
    OPEN_SET,
    SELECTION,
    STRONGEST,
    Scores,
    drain_scores,
    score_rows,
    skipped_scores,
)
from gazeleak.audit.tiles import tile
from gazeleak.audit.views import Step, Transform, fit_view
from gazeleak.config.schema.audit import Attackers
from gazeleak.io.errors import UnsupportedError
from gazeleak.io.progress import progress
from gazeleak.io.surfaces import Surface

# One that does not suit a surface returns None.
ATTACKERS: dict[str, Callable[[Enrolment, Any], nn.Module | None]] = {
    "linear": fit_linear,
    "mlp": fit_mlp,
    "knn": fit_knn,
    "whitened": fit_whitened,
    "forest": fit_forest,
    "template": fit_templates,
}
MATCHERS = {"template"}  # their scores are similarities, and not probabilities
ROWS_AT_ONCE = 2048  # scored; attackers work in float64, on a value per person

Division = tuple[bool, tuple[tuple[Fold, ...], ...]]  # whether of tiles, and each seed's folds


@dataclass(frozen=True)
class Plan:
    """Which attacks to make on a surface. `strongest` chooses among the other attackers."""

    attackers: Sequence[str]
    seeds: Sequence[int]
    settings: Attackers
    view: Sequence[Step] = ()
    device: str | torch.device = "cpu"
    split_seed: int | None = None  # if given, every seed attacks this seed's folds
    window: int = 1  # frames per tile, under `tiles`
    checked: bool = False  # whether to look for copies, and to plant a signal
    precision: str = "float32"  # the config's key of that name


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
    surface: Surface, classes: pd.Series, fold: Fold, seed: int, plan: Plan
) -> FittedAttack:
    """Fit on a fold's enrolment. `classes` gives each sample id its class, counted from 0."""
    values, count = surface.take(fold.enrolment), len(fold.training)
    view = fit_view(plan.view, surface.metadata["kind"], values[:count])
    features = torch.from_numpy(view(values)).to(plan.device)
    labels = torch.tensor(classes.loc[list(fold.enrolment)].to_numpy(), device=plan.device)
    sides = features[:count], labels[:count], features[count:], labels[count:]
    enrolment = Enrolment(*sides, int(labels.max()) + 1, seed, plan.precision)
    models = {
        name: model
        for name in plan.attackers
        if name != STRONGEST
        and (model := ATTACKERS[name](enrolment, getattr(plan.settings, name))) is not None
    }
    if not models:
        raise UnsupportedError("the surface is too wide for the chosen attackers")
    return FittedAttack(view, models, enrolment.features.shape[1], plan.device)


def attack_surface(
    surface: Surface, gallery: pd.DataFrame, protocols: Sequence[str], plan: Plan
) -> dict[str, Scores]:
    """Every planned attack under each protocol. Protocols that divide alike share their fits."""
    return dict(attack_in_turn(surface, gallery, protocols, plan))


def attack_in_turn(
    surface: Surface, gallery: pd.DataFrame, protocols: Sequence[str], plan: Plan
) -> Iterator[tuple[str, Scores]]:
    """The same, one protocol at a time. It keeps only the scores that a later one shares."""
    divided: dict[str, tuple[Surface, Division]] = {}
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
        attacked, division = divided.pop(name)
        if division not in done:
            try:
                done[division] = _Attacks(attacked, gallery, division[1], plan).run(name)
            except UnsupportedError as unsupported:
                yield name, skipped_scores(str(unsupported))
                continue
        is_shared = any(later == division for _, later in divided.values())
        yield name, done[division] if is_shared else done.pop(division)


def _divide(
    surface: Surface, gallery: pd.DataFrame, protocol: str, plan: Plan
) -> tuple[Surface, Division]:
    if surface.reason:
        raise UnsupportedError(surface.reason)
    if surface.metadata.get("valid_under", protocol) != protocol:
        raise UnsupportedError("its encoder was trained on another protocol's split")
    present = gallery[gallery["sample_id"].isin(surface.ids)]
    is_tiled = protocol == "tiles"
    attacked, samples = tile(surface, present, plan.window) if is_tiled else (surface, present)
    seeds = plan.seeds if plan.split_seed is None else [plan.split_seed] * len(plan.seeds)
    folds = make_folds(protocol, samples, seeds, plan.settings.validation_fraction)
    return attacked, (is_tiled, folds)


class _Attacks:
    """Those on one surface and one protocol's folds, of which each seed has a sequence."""

    def __init__(
        self, surface: Surface, gallery: pd.DataFrame, folds: Sequence[Sequence[Fold]], plan: Plan
    ) -> None:
        self.surface, self.gallery, self.folds, self.plan = surface, gallery, folds, plan
        by_id = gallery.set_index("sample_id")
        self.codes = by_id["person"].map(person_codes(gallery))
        self.recordings = recording_numbers(gallery)
        self.described = describe_folds(gallery, folds[0])
        classes = self.codes.map({code: i for i, code in enumerate(self.described["classes"])})
        self.classes = classes.dropna().astype(int)

    def run(self, protocol: str) -> Scores:
        attacks = [
            (seed, number, fold)
            for seed, seed_folds in zip(self.plan.seeds, self.folds, strict=True)
            for number, fold in enumerate(seed_folds)
        ]
        checked = self._checks() if self.plan.checked else {}  # before scores fill the memory
        parts: list[Scores] = []
        chosen_for = set()
        for seed, number, fold in progress(attacks, "probes"):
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

    def _rows(self, ids: Sequence[str], *key: Any) -> pd.DataFrame:
        rows = score_rows(self.codes.loc[list(ids)], *key)
        return rows.assign(recording=self.recordings.loc[list(ids)].to_numpy())

    def _scored(
        self, fitted: FittedAttack, parts: Sequence[tuple[str, Sequence[str]]], seed: int, fold: int
    ) -> Iterator[Scores]:
        sides = [
            (fitted.features(self.surface.take(ids)), self._rows(ids, "", seed, fold, part))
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
        fitted_on = self.codes.loc[list(inner.training)]
        self.described["selection_prior"] = class_shares(fitted_on, self.described["classes"])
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
            yield Scores(self._rows(fold.evaluation, "whitened", seed, 0, OPEN_SET), values, {})

    def _checks(self) -> dict[str, Any]:
        """The planted surface has no meaning for a view to work on, so it is attacked as it is."""
        fold, seed = self.folds[0][0], self.plan.seeds[0]
        planted = checks.plant(self.surface, self.classes, fold, seed)
        fitted = fit_attack(planted, self.classes, fold, seed, replace(self.plan, view=()))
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
