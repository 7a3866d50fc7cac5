"""Both ways to attack a defended surface: enrolled on clean data, and retrained on defended."""

from collections.abc import Collection, Iterator, Sequence
from dataclasses import replace
from typing import Any

import pandas as pd

from gazeleak.arrays import FloatArray
from gazeleak.audit.attack import FittedAttack, Plan, fit_attack
from gazeleak.audit.protocols import Fold, describe_folds, make_folds
from gazeleak.audit.samples import person_codes, recording_numbers
from gazeleak.audit.scores import STRONGEST, Scores, score_rows
from gazeleak.io.errors import UnsupportedError
from gazeleak.io.surfaces import Surface

CLEAN, SAME = "clean", "same"  # what an attacker enrolled on
PREFERRED = "cross_session"


class Trial:
    """One protocol on one gallery: the folds of the main run's attacks, and their bookkeeping."""

    def __init__(self, protocol: str, gallery: pd.DataFrame, present: pd.Index, plan: Plan) -> None:
        seeds = plan.seeds if plan.split_seed is None else [plan.split_seed] * len(plan.seeds)
        samples = gallery[gallery["sample_id"].isin(present)]
        folds = make_folds(protocol, samples, seeds, plan.settings.validation_fraction)
        self.attacks = [
            (seed, number, fold)
            for seed, seed_folds in zip(plan.seeds, folds, strict=True)
            for number, fold in enumerate(seed_folds)
        ]
        self.about: dict[str, Any] = describe_folds(gallery, folds[0])
        self._people = gallery.set_index("sample_id")["person"].map(person_codes(gallery))
        self._recordings = recording_numbers(gallery)
        numbers = {code: i for i, code in enumerate(self.about["classes"])}
        self.classes = self._people.map(numbers).dropna().astype(int)

    def scores(
        self, values: FloatArray, attacker: str, attack: tuple[int, int, Fold], **columns: Any
    ) -> Scores:
        """Of the fold's evaluation samples."""
        seed, number, fold = attack
        ids = list(fold.evaluation)
        rows = score_rows(self._people.loc[ids], attacker, seed, number, "evaluation")
        recordings = self._recordings.loc[ids].to_numpy()
        return Scores(rows.assign(recording=recordings, **columns), values, {})


def choose_trials(
    protocols: Sequence[str],
    spare: Collection[str],
    gallery: pd.DataFrame,
    present: pd.Index,
    plan: Plan,
) -> tuple[dict[str, Trial], dict[str, str]]:
    """Those that the data support, and why they cannot support the others.

    The `spare` ones give way where most of the gallery can be followed across sessions.
    """
    trials, reasons = {}, {}
    for protocol in protocols:
        try:
            trials[protocol] = Trial(protocol, gallery, present, plan)
        except UnsupportedError as reason:
            reasons[protocol] = str(reason)
    crossed = trials[PREFERRED].about if PREFERRED in trials else None
    if crossed and 2 * len(crossed["classes"]) > crossed["n_gallery"]:
        for protocol in set(spare) - {PREFERRED}:
            trials.pop(protocol, None)
            reasons.pop(protocol, None)
    return trials, reasons


class Probes:
    """The attackers of one surface in one trial. `further` ones train with the first seed alone."""

    def __init__(
        self, reads: str, clean: Surface, trial: Trial, plan: Plan, further: Sequence[str]
    ) -> None:
        self.reads, self.trial, self.plan = reads, trial, plan
        self.usual = [name for name in plan.attackers if name != STRONGEST]
        self.further = [name for name in dict.fromkeys(further) if name not in self.usual]
        self.on_clean = list(self._fit(clean))
        self.undefended = self._score(self.on_clean, clean, SAME)

    def attack(self, defended: Surface, as_clean: Surface | None) -> list[Scores]:
        """`as_clean` is the same in the clean surface's form, if it can be brought to it."""
        first = [] if as_clean is None else self._score(self.on_clean, as_clean, CLEAN)
        return first + self._score(list(self._fit(defended)), defended, SAME)

    def _fit(self, surface: Surface) -> Iterator[FittedAttack]:
        for seed, _, fold in self.trial.attacks:
            attackers = self.usual + (self.further if seed == self.plan.seeds[0] else [])
            plan = replace(self.plan, attackers=attackers)
            yield fit_attack(surface, self.trial.classes, fold, seed, plan)

    def _score(
        self, attacks: Sequence[FittedAttack], surface: Surface, enrolled_on: str
    ) -> list[Scores]:
        scored = []
        for attack, fitted in zip(self.trial.attacks, attacks, strict=True):
            features = fitted.features(surface.take(attack[2].evaluation))
            dimension = surface.metadata.get("vocabulary", fitted.dimension)
            key = {"enrolled_on": enrolled_on, "reads": self.reads, "dimension": dimension}
            for attacker in fitted.models:
                values = fitted.score_features(attacker, features)
                scored.append(self.trial.scores(values, attacker, attack, **key))
        return scored
