"""The panel: every attacker on one surface, under each protocol and at each window.

`gazeleak audit`, the ladder, the budget and the defences all attack through it.
"""

from collections.abc import Collection, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from typing import Any

import numpy as np
import pandas as pd

from gazeleak import draws
from gazeleak.audit import checks
from gazeleak.audit.attack_plan import AttackPlan
from gazeleak.audit.counting import LINKAGE, Counter
from gazeleak.audit.enrolled import Enrolled
from gazeleak.audit.layout import Layout, Request
from gazeleak.audit.protocols import Fold
from gazeleak.audit.samples import among
from gazeleak.audit.scores import Scores, skipped_scores
from gazeleak.audit.target import Target
from gazeleak.audit.windowing import Windows, runs_of
from gazeleak.config.attackers import panel_with
from gazeleak.config.protocols import is_rotated
from gazeleak.io.progress import progress

CHECKERS = ["cosine", "screened", "forest"]  # tried on a planted signal, until one finds it
WIDE_CHECKERS, WIDE = ["screened", "cosine"], 512  # values, above which this order is the quicker


@dataclass(frozen=True)
class Tried:
    """One fold's counts by protocol, and the top-1 on a planted signal if there was one."""

    counters: dict[str, Counter]
    dimension: int
    found: float | None


class Panel:
    """The attackers of a target, on the folds of its `Layout`."""

    def __init__(
        self, target: Target, samples: pd.DataFrame, request: Request, plan: AttackPlan
    ) -> None:
        self.request = request
        view = [step for step in plan.view if step.name != "impute"]  # a gap may identify too
        self.plan = replace(
            plan,
            attackers=request.only or panel_with(plan.attackers),
            seeds=plan.seeds[:1],
            view=view,
        )
        self.layout = Layout(target.surface, samples, request, plan)

    def enrol(self, target: Target) -> dict[Fold, Enrolled]:
        """Every fold's attackers, to be kept and set on other targets."""
        return {fold: self._enrol(target, fold, users) for fold, users in self.layout.folds.items()}

    def attack(
        self, target: Target, enrolled: Mapping[Fold, Enrolled] | None = None, checked: bool = True
    ) -> Iterator[tuple[str, Scores]]:
        """Each protocol's results as they are complete. A fold that several share is fitted once.

        Without `enrolled`, the attackers enrol on the target itself, one fold at a time.
        """
        kept = enrolled or {}
        tried = (self.try_fold(target, fold, kept.get(fold), checked) for fold in self.layout.folds)
        return self.gather(target, tried)

    def try_fold(
        self, target: Target, fold: Fold, enrolled: Enrolled | None = None, checked: bool = True
    ) -> Tried:
        """One of the layout's folds, which needs nothing of the others."""
        users, found = self.layout.folds[fold], None
        firsts = [name for name, number in users.items() if not number]
        if firsts and checked and self.plan.checked:
            found = self._planted(firsts[0], target, fold)
        attackers, request = enrolled or self._enrol(target, fold, users), self.request
        counters = {
            name: Counter(attackers.n_people, request.parts, request.observed and is_rotated(name))
            for name in users
        }
        self._count(attackers, target, fold, users, counters)
        return Tried(counters, attackers.dimension, found)

    def gather(self, target: Target, tried: Iterable[Tried]) -> Iterator[tuple[str, Scores]]:
        """`attack`, from what `try_fold` gave for each of the layout's folds in turn."""
        for protocol, reason in self.layout.reasons.items():
            yield protocol, skipped_scores(reason)
        waiting = {name: len(own.trial.attacks) for name, own in self.layout.protocols.items()}
        found: dict[str, float | None] = {}
        counters: dict[str, Counter] = {}
        folds = self.layout.folds
        for users, each in zip(folds.values(), progress(tried, "folds", len(folds)), strict=True):
            for name, number in users.items():
                if name in counters:
                    counters[name].absorb(each.counters.pop(name))
                else:
                    counters[name] = each.counters.pop(name)
                if not number:
                    found[name] = each.found
                waiting[name] -= 1
                if not waiting[name]:
                    about = self._described(name, target, each.dimension, found[name])
                    yield name, counters.pop(name).stored(about)

    def _apart(self, protocol: str) -> Collection[str]:
        return self.request.stored_apart.get(protocol, ())

    def _enrol(
        self, target: Target, fold: Fold, users: Collection[str], only: Sequence[str] = ()
    ) -> Enrolled:
        """`only` names the attackers, for a check that needs neither windows nor a background."""
        protocols = [self.layout.protocols[name] for name in users]
        first, plan = protocols[0], self.plan
        enrolled = self.layout.side(first.trial, fold.enrolment)
        enrolled["is_validation"] = enrolled.index.isin(self.layout.rows(fold.validation))
        levels = ["sitting"] * (first.about["shared_session"] == "no")
        levels += ["run"] * (first.about["shared_recording"] == "no")
        if only:
            plan = replace(plan, attackers=only, view=())
            return Enrolled(target, enrolled, first.background[:0], levels, [1], plan)
        key = draws.digest(*sorted(fold.enrolment), "", *fold.evaluation)
        plan = replace(
            plan,
            attackers=[a for a in plan.attackers if not all(a in self._apart(n) for n in users)],
            checkpoint=lambda name: self.plan.checkpoint(f"{name}.{key}"),
        )
        background = first.background[among(first.background["sample_id"], target.surface.ids)]
        sizes = sorted({size for each in protocols for size in each.windows})
        return Enrolled(target, enrolled, background, levels, sizes, plan)

    def _count(
        self,
        attackers: Enrolled,
        target: Target,
        fold: Fold,
        users: Mapping[str, int],
        counters: Mapping[str, Counter],
    ) -> None:
        protocols = self.layout.protocols
        evaluated = self.layout.side(protocols[next(iter(users))].trial, fold.evaluation)
        people = evaluated["class"].to_numpy()
        recordings = runs_of(evaluated["run"].to_numpy())
        draw = draws.uniform_for(evaluated["sample_id"].iloc[[r[0] for r in recordings]], LINKAGE)
        linked = Windows(np.empty((0, 1), int), [recordings[i] for i in np.argsort(draw)])
        by_recording = linked.means(len(evaluated))
        wanted = [
            (name, size, windows[number])
            for name, number in users.items()
            for size, windows in protocols[name].windows.items()
        ]
        longer = [
            (name, size, windows[number])
            for name, number in users.items()
            for size, windows in protocols[name].longer.items()
        ]
        every = [*wanted, *longer]
        for name, size, windows in every:
            counters[name].expect(size, people[windows.firsts])
            if size == 1:
                counters[name].expect(1, people[linked.firsts], for_linkage=True)
        for attacker, which, scores in attackers.scores(target, evaluated, [w for *_, w in every]):
            name, size, windows = every[which]
            if attacker in self._apart(name):
                continue
            counter = counters[name]
            if which >= len(wanted):
                counter.add_hits(size, attacker, scores, people[windows.firsts])
                continue
            counter.add(size, attacker, scores, people[windows.firsts])
            if size == 1 and LINKAGE in counter.parts:
                counter.link(attacker, by_recording @ scores, people[linked.firsts])

    def _described(
        self, protocol: str, target: Target, dimension: int, found: float | None
    ) -> dict[str, Any]:
        own, surface = self.layout.protocols[protocol], target.surface
        about = {**own.about, "dimension": surface.metadata.get("vocabulary", dimension)}
        about |= {
            key: surface.metadata[key] for key in ("note", "doubt") if key in surface.metadata
        }
        if found is not None:
            about |= {"copies": checks.count_copies(surface, own.trial.folds[0]), "found": found}
        return about

    def _planted(self, protocol: str, target: Target, fold: Fold) -> float:
        """The top-1 on whichever planted signal is found least, by the attacker that does best."""
        trial, least = self.layout.protocols[protocol].trial, 1.0
        evaluated = self.layout.side(trial, fold.evaluation)
        samples = [Windows(np.arange(len(evaluated))[:, None])]
        for surface in checks.plantings(target.surface, trial.classes, fold, self.plan.seeds[0]):
            found = 0.0
            for name in WIDE_CHECKERS if surface.values[0].size > WIDE else CHECKERS:
                if found < checks.FOUND:
                    attackers = self._enrol(Target(surface), fold, [protocol], only=[name])
                    for _, _, scores in attackers.scores(Target(surface), evaluated, samples):
                        found = max(found, (scores.argmax(axis=1) == evaluated["class"]).mean())
            least = min(least, float(found))
        return least
