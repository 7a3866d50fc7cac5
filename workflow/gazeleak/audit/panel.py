"""The panel: every attacker on one surface, under each protocol and at each window.

`gazeleak audit`, the ladder, the budget and the defences all attack through it.
"""

from base64 import b64encode
from collections.abc import Collection, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field, replace
from typing import Any

import numpy as np
import pandas as pd

from gazeleak import draws
from gazeleak.audit import checks
from gazeleak.audit.attack_plan import AttackPlan
from gazeleak.audit.background import copying_people, thin
from gazeleak.audit.counting import LINKAGE, PARTS, Counter
from gazeleak.audit.enrolled import Enrolled
from gazeleak.audit.protocols import Fold
from gazeleak.audit.samples import LEVELS, among, in_time_order, order_note
from gazeleak.audit.scores import Scores, skipped_scores
from gazeleak.audit.target import Target
from gazeleak.audit.trial import Trial, samples_in
from gazeleak.audit.windowing import FEWEST_WITH_WHOLE, Windows, evaluation_windows, runs_of
from gazeleak.audit.windows import short_note
from gazeleak.config.attackers import panel_with
from gazeleak.config.protocols import is_rotated
from gazeleak.config.windows import Window, samples_in_window
from gazeleak.io.errors import UnsupportedError
from gazeleak.io.notes import named
from gazeleak.io.progress import progress

MOST_BACKGROUND = 30_000  # samples
MOST_DOUBLINGS = 8
CHECKERS = ["cosine", "screened", "forest"]  # tried on a planted signal, until one finds it
WIDE_CHECKERS, WIDE = ["screened", "cosine"], 512  # values, above which this order is the quicker


@dataclass(frozen=True)
class Request:
    """What to measure. Under each fixed protocol, `stored_apart` names probes to leave out."""

    protocols: Sequence[str]
    windows: Sequence[Window] = (1,)
    stored_apart: Mapping[str, Collection[str]] = field(default_factory=dict)
    parts: Collection[str] = tuple(PARTS)
    shorten: bool = False  # whether a window that is too long becomes the longest that fits
    only: Sequence[str] = ()  # attackers that screen in the panel's place; no verdict rests on them
    observed: bool = False  # under rotated protocols: verify too, and count doubling windows


@dataclass(frozen=True, eq=False)
class _Layout:
    """One protocol: its trial, what is said of it, and by size each fold's windows."""

    trial: Trial
    about: dict[str, Any]
    background: pd.DataFrame
    windows: dict[int, list[Windows]]
    longer: dict[int, list[Windows]] = field(default_factory=dict)  # for `Request.observed`


@dataclass(frozen=True)
class Tried:
    """One fold's counts by protocol, and the top-1 on a planted signal if there was one."""

    counters: dict[str, Counter]
    dimension: int
    found: float | None


class Panel:
    """`samples` are the gallery's and the background's, as their `role` says."""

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
        self.gallery = samples[samples["role"] == "gallery"]
        self.samples = _numbered(samples[among(samples["sample_id"], target.surface.ids)])
        self._ids = pd.Index(self.samples["sample_id"])
        self.reasons: dict[str, str] = {}
        self.folds: dict[Fold, dict[str, int]] = {}  # with its number in each protocol that has it
        self._layouts: dict[str, _Layout] = {}
        self._backgrounds: dict[tuple[int, ...], tuple[pd.DataFrame, list[str]]] = {}
        for protocol in request.protocols:
            try:
                present = samples_in(target.surface, self.gallery, protocol)
                trial = Trial(protocol, self.gallery, present, self.plan)
            except UnsupportedError as reason:
                self.reasons[protocol] = str(reason)
            else:
                self._layouts[protocol] = self._lay_out(protocol, trial, target)
                for _, number, fold in trial.attacks:
                    self.folds.setdefault(fold, {})[protocol] = number

    def described(self, protocol: str) -> Mapping[str, Any]:
        """Who takes part and with which windows, or the `reason` why nobody can."""
        if protocol in self.reasons:
            return {"reason": self.reasons[protocol]}
        return self._layouts[protocol].about

    def enrol(self, target: Target) -> dict[Fold, Enrolled]:
        """Every fold's attackers, to be kept and set on other targets."""
        return {fold: self._enrol(target, fold, users) for fold, users in self.folds.items()}

    def attack(
        self, target: Target, enrolled: Mapping[Fold, Enrolled] | None = None, checked: bool = True
    ) -> Iterator[tuple[str, Scores]]:
        """Each protocol's results as they are complete. A fold that several share is fitted once.

        Without `enrolled`, the attackers enrol on the target itself, one fold at a time.
        """
        kept = enrolled or {}
        tried = (self.try_fold(target, fold, kept.get(fold), checked) for fold in self.folds)
        return self.gather(target, tried)

    def try_fold(
        self, target: Target, fold: Fold, enrolled: Enrolled | None = None, checked: bool = True
    ) -> Tried:
        """One of `folds`, which needs nothing of the others."""
        users, found = self.folds[fold], None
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
        """`attack`, from what `try_fold` gave for each of `folds` in turn."""
        for protocol, reason in self.reasons.items():
            yield protocol, skipped_scores(reason)
        waiting = {name: len(layout.trial.attacks) for name, layout in self._layouts.items()}
        found: dict[str, float | None] = {}
        counters: dict[str, Counter] = {}
        for users, each in zip(
            self.folds.values(), progress(tried, "folds", len(self.folds)), strict=True
        ):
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

    def _side(self, trial: Trial, ids: Sequence[str]) -> pd.DataFrame:
        side = self.samples.iloc[np.sort(self._ids.get_indexer(pd.Index(ids)))]
        return side.assign(**{"class": trial.classes.loc[side["sample_id"]].to_numpy()})

    def _enrol(
        self, target: Target, fold: Fold, users: Collection[str], only: Sequence[str] = ()
    ) -> Enrolled:
        """`only` names the attackers, for a check that needs neither windows nor a background."""
        layouts = [self._layouts[name] for name in users]
        layout, plan = layouts[0], self.plan
        enrolled = self._side(layout.trial, fold.enrolment)
        enrolled["is_validation"] = enrolled.index.isin(
            self._ids.get_indexer(pd.Index(fold.validation))
        )
        levels = ["sitting"] * (layout.about["shared_session"] == "no")
        levels += ["run"] * (layout.about["shared_recording"] == "no")
        if only:
            plan = replace(plan, attackers=only, view=())
            return Enrolled(target, enrolled, layout.background[:0], levels, [1], plan)
        key = draws.digest(*sorted(fold.enrolment), "", *fold.evaluation)
        plan = replace(
            plan,
            attackers=[a for a in plan.attackers if not all(a in self._apart(n) for n in users)],
            checkpoint=lambda name: self.plan.checkpoint(f"{name}.{key}"),
        )
        background = layout.background[among(layout.background["sample_id"], target.surface.ids)]
        sizes = sorted({size for each in layouts for size in each.windows})
        return Enrolled(target, enrolled, background, levels, sizes, plan)

    def _count(
        self,
        attackers: Enrolled,
        target: Target,
        fold: Fold,
        users: Mapping[str, int],
        counters: Mapping[str, Counter],
    ) -> None:
        evaluated = self._side(self._layouts[next(iter(users))].trial, fold.evaluation)
        people = evaluated["class"].to_numpy()
        recordings = runs_of(evaluated["run"].to_numpy())
        draw = draws.uniform_for(evaluated["sample_id"].iloc[[r[0] for r in recordings]], LINKAGE)
        linked = Windows(np.empty((0, 1), int), [recordings[i] for i in np.argsort(draw)])
        by_recording = linked.means(len(evaluated))
        wanted = [
            (name, size, windows[number])
            for name, number in users.items()
            for size, windows in self._layouts[name].windows.items()
        ]
        longer = [
            (name, size, windows[number])
            for name, number in users.items()
            for size, windows in self._layouts[name].longer.items()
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

    def _lay_out(self, protocol: str, trial: Trial, target: Target) -> _Layout:
        if (key := tuple(trial.about["classes"])) not in self._backgrounds:
            self._backgrounds[key] = self._background(trial, target)
        background, notes = self._backgrounds[key]
        level = {"cross_session": "session", "cross_recording": "recording"}.get(protocol)
        notes = [*notes, *order_note(self.gallery, level)] if level else notes
        usable = self.samples[self.samples["role"] == "gallery"]
        sides = [self._side(trial, fold.evaluation) for fold in trial.folds[0]]
        about = {**trial.about, "notes": notes, "windows": [], "n_samples": len(usable)}
        about |= {"n_present": usable["person"].nunique()}
        # Equal for two runs that evaluate the same samples, which can then be paired by person.
        about |= {
            "evaluated": draws.digest(*sorted(i for f in trial.folds[0] for i in f.evaluation))
        }
        about |= {"n_background": background["person"].nunique()}
        layout = _Layout(trial, about, background, {})
        for asked in dict.fromkeys([1, *self.request.windows]):
            described: dict[str, Any] = {"asked": asked}
            try:
                described |= self._windows(layout, asked, sides, usable, is_rotated(protocol))
            except UnsupportedError as reason:
                described["reason"] = str(reason)
            about["windows"].append(described)
        if self.request.observed and is_rotated(protocol):
            about["seconds_each"] = _seconds_each(usable)
            for size in (2**power for power in range(1, MOST_DOUBLINGS + 1)):
                windows, lacking = evaluation_windows(sides, size, "run", covering=True)
                if 1 - lacking / len(about["classes"]) < FEWEST_WITH_WHOLE:
                    break
                if size not in layout.windows:
                    layout.longer[size] = windows
        return layout

    def _windows(
        self,
        layout: _Layout,
        asked: Window,
        sides: Sequence[pd.DataFrame],
        usable: pd.DataFrame,
        covering: bool,
    ) -> dict[str, Any]:
        """Add a requested window to the layout, and describe it."""
        size, notes = samples_in_window(asked, _seconds_each(usable))
        n_people, pooled = len(layout.about["classes"]), False
        windows, lacking = evaluation_windows(sides, size, "run", covering)
        if 1 - lacking / n_people < FEWEST_WITH_WHOLE:
            reason = f"most people have fewer than {size} evaluation samples in one recording"
            counts = pd.concat(side.groupby("class").size() for side in sides)
            size, pooled = min(size, int(counts.quantile(0.5, interpolation="lower"))), True
            if not self.request.shorten or size == 1:
                raise UnsupportedError(reason)
            windows, lacking = evaluation_windows(sides, size, "class", covering)
            notes.append(f"Since {reason}, the window is {size}, from any of their recordings.")
        for earlier in layout.about["windows"]:
            if earlier.get("size") == size:
                return {**earlier, "asked": asked, "window_notes": notes}
        if lacking:
            notes.append(short_note(lacking, size))
        layout.windows[size] = windows
        covered = pd.concat(s.iloc[w.whole.ravel()] for s, w in zip(sides, windows, strict=True))
        flags = among(usable["sample_id"].sort_values(), covered["sample_id"])
        return {
            **{"size": size, "pooled": pooled, "window_notes": notes},
            "covered_samples": b64encode(np.packbits(flags).tobytes()).decode(),
            "covered_people": [layout.about["classes"][i] for i in covered["class"].unique()],
        }

    def _background(self, trial: Trial, target: Target) -> tuple[pd.DataFrame, list[str]]:
        """Everyone who is not in the trial, but for those who are in it under another name."""
        takes_part = among(self.samples["sample_id"], trial.classes.index)
        others, notes = self.samples[~takes_part], []
        if copying := copying_people(target.surface, self.samples[takes_part], others):
            others = others[~others["person"].isin(copying)]
            notes.append(
                f"The background loses {len(copying)} of its people, since they have copies of "
                f"the gallery's recordings: {named(copying)}."
            )
        others = thin(others[others.duplicated("person", keep=False)], MOST_BACKGROUND)
        return others.assign(**{"class": pd.factorize(others["person"])[0]}), notes

    def _described(
        self, protocol: str, target: Target, dimension: int, found: float | None
    ) -> dict[str, Any]:
        layout, surface = self._layouts[protocol], target.surface
        about = {**layout.about, "dimension": surface.metadata.get("vocabulary", dimension)}
        about |= {
            key: surface.metadata[key] for key in ("note", "doubt") if key in surface.metadata
        }
        if found is not None:
            about |= {"copies": checks.count_copies(surface, layout.trial.folds[0]), "found": found}
        return about

    def _planted(self, protocol: str, target: Target, fold: Fold) -> float:
        """The top-1 on whichever planted signal is found least, by the attacker that does best."""
        trial, least = self._layouts[protocol].trial, 1.0
        evaluated = self._side(trial, fold.evaluation)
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


def _seconds_each(samples: pd.DataFrame) -> float | None:
    return float((samples["end"] - samples["start"]).median()) if "end" in samples else None


def _numbered(samples: pd.DataFrame) -> pd.DataFrame:
    """In time order, with a rising number for each `run` (a recording) and each `sitting`."""
    ordered = in_time_order(samples)
    runs, sessions = (
        ordered.groupby(list(LEVELS[:depth]), dropna=False, sort=False).ngroup() for depth in (3, 2)
    )
    firsts = runs.groupby(sessions).transform("min")
    return ordered.assign(run=runs, sitting=firsts.where(ordered["session"].notna(), runs))
