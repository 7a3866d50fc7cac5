"""Both ways to attack a defended surface: enrolled on clean data, and retrained on defended."""

from collections.abc import Collection, Iterable, Mapping, Sequence
from dataclasses import replace
from typing import Any

import numpy as np
import pandas as pd

from gazeleak.audit.attack import FittedAttack, fit_attack
from gazeleak.audit.attack_plan import AttackPlan
from gazeleak.audit.counting import as_counted
from gazeleak.audit.enrolled import Enrolled
from gazeleak.audit.layout import Request
from gazeleak.audit.panel import Panel
from gazeleak.audit.protocols import Fold
from gazeleak.audit.scores import Scores, join_scores
from gazeleak.audit.target import Target
from gazeleak.audit.trial import Trial, samples_in
from gazeleak.config.attackers import STRONGEST, probes_among
from gazeleak.config.protocols import is_rotated
from gazeleak.io.errors import UnsupportedError

CLEAN, SAME = "clean", "same"  # what an attacker enrolled on
PREFERRED = "cross_session"
OF_ATTACK = ["dimension", "found", "copies"]  # what the panel says that differs from point to point

Attacked = dict[str, list[Scores]]  # by protocol


def choose_protocols(
    protocols: Sequence[str], spare: Collection[str], gallery: pd.DataFrame, plan: AttackPlan
) -> list[str]:
    """The `spare` ones give way where most of the gallery can be followed across sessions."""
    try:
        crossed = Trial(PREFERRED, gallery, gallery, plan).about if PREFERRED in protocols else None
    except UnsupportedError:
        crossed = None
    if crossed and 2 * len(crossed["classes"]) > crossed["n_gallery"]:
        return [name for name in protocols if name == PREFERRED or name not in spare]
    return list(protocols)


class Adversary:
    """The attackers of one surface, which they `read`. They enrol on the clean one only once.

    As in the ladder, the plan's probes train with every seed under the single splits, and the
    panel does all else.
    """

    def __init__(
        self, reads: str, clean: Target, samples: pd.DataFrame, request: Request, plan: AttackPlan
    ) -> None:
        probes = [name for name in probes_among(plan.attackers) if name != STRONGEST]
        single = [name for name in request.protocols if not is_rotated(name)]
        request = replace(request, stored_apart=dict.fromkeys(single, probes))
        self.reads, self.panel = reads, Panel(clean, samples, request, plan)
        self._plan, gallery = replace(plan, attackers=probes), self.panel.layout.gallery
        self.trials = {
            name: Trial(name, gallery, samples_in(clean.surface, gallery, name), plan)
            for name in single
            if name not in self.panel.layout.reasons
        }
        self._on_clean = self.panel.enrol(clean), self._fit_probes(clean)
        self.undefended = self._attack(clean, *self._on_clean, SAME)

    def attack(self, defended: Target, as_clean: Target | None) -> Attacked:
        """`as_clean` is the defended surface in the clean one's form, if it has such a form."""
        first = self._attack(as_clean, *self._on_clean, CLEAN) if as_clean else {}
        return merged([first, self._attack(defended, None, self._fit_probes(defended), SAME)])

    def counted(self, protocol: str, parts: Sequence[Scores], **columns: Any) -> Scores:
        """Scores of single samples under a single split, in the form of the panel's results."""
        scores = join_scores(parts, self.trials[protocol].about)
        counted = as_counted(scores, self.panel.layout.described(protocol)["windows"])
        return replace(counted, rows=counted.rows.assign(reads=self.reads, **columns))

    def _fit_probes(self, target: Target) -> dict[str, list[FittedAttack]]:
        return {
            name: [
                fit_attack(target.surface, trial.classes, fold, seed, self._plan)
                for seed, _, fold in trial.attacks
            ]
            for name, trial in self.trials.items()
        }

    def _attack(
        self,
        target: Target,
        enrolled: Mapping[Fold, Enrolled] | None,
        probes: Mapping[str, Sequence[FittedAttack]],
        way: str,
    ) -> Attacked:
        attacked: Attacked = {}
        for protocol, scores in self.panel.attack(target, enrolled, checked=way == SAME):
            if not scores.reason:
                about = {key: scores.metadata.get(key, np.nan) for key in OF_ATTACK}
                rows = scores.rows.assign(enrolled_on=way, reads=self.reads, **about)
                attacked[protocol] = [replace(scores, rows=rows)]
        for protocol, trial in self.trials.items():
            parts = []
            for attack, fitted in zip(trial.attacks, probes[protocol], strict=True):
                features = fitted.features(target.surface.take(attack[2].evaluation))
                for name in fitted.models:
                    parts.append(trial.scores(fitted.score_features(name, features), name, attack))
            size = target.surface.metadata.get("vocabulary", fitted.dimension)
            attacked[protocol].insert(
                0, self.counted(protocol, parts, enrolled_on=way, dimension=size)
            )
        return attacked


def merged(parts: Iterable[Mapping[str, Sequence[Scores]]]) -> Attacked:
    whole: Attacked = {}
    for part in parts:
        for protocol, scores in part.items():
            whole.setdefault(protocol, []).extend(scores)
    return whole
