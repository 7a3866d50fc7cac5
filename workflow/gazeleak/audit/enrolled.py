"""The panel's attackers, enrolled on one fold."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace
from pkgutil import resolve_name

import numpy as np
import pandas as pd
import torch

from gazeleak import draws
from gazeleak.arrays import Array, FloatArray, IntArray
from gazeleak.audit.attack import FittedAttack, fit_probes
from gazeleak.audit.attack_plan import AttackPlan
from gazeleak.audit.attackers.channels import count_repeats
from gazeleak.audit.attackers.fusion import fusion_weights
from gazeleak.audit.attackers.known import Fitted, Known, Labelled, Scorer, Seen
from gazeleak.audit.attackers.repeats import distinct_rows
from gazeleak.audit.preparation import Preparation
from gazeleak.audit.target import Target
from gazeleak.audit.views import fit_steps, standardise
from gazeleak.audit.windowing import Windows, held_out, runs_of, slide
from gazeleak.config.attackers import FUSION, PACKAGE, attacker_info, probes_among

WIDEST_FOR_PROBES, COMPONENTS = 1024, 512  # on a wider surface they read principal components
MLP_SAMPLES = 400_000  # over all its epochs; on noise it would use every one, in every fold
IMAGE = 192  # values; a wider surface may be a grey image stored as three channels
MOST_WINDOWS, MOST_WINDOW_VALUES = 8000, 20_000_000  # beyond these, enrolled windows overlap less


class Enrolled:
    """`enrolled` and `background` are samples in time order, with the columns of `Layout.samples`.

    `enrolled` also says which `is_validation`, and `levels` are those of `held_out`.
    """

    def __init__(
        self,
        target: Target,
        enrolled: pd.DataFrame,
        background: pd.DataFrame,
        levels: Sequence[str],
        sizes: Sequence[int],
        plan: AttackPlan,
    ) -> None:
        values = _values(target, enrolled)
        self._view = fit_steps(plan.view, values)
        values = self._view(values)
        self._width = _distinct_width(values, target.tokens)
        self.preparation = Preparation(values[:, : self._width], target.tokens)
        own = self._labelled(target, enrolled)
        self.n_people, self.dimension = int(own.people.max()) + 1, values.shape[1]
        self._fit_probes(own, enrolled["is_validation"].to_numpy(), plan)

        others = self._labelled(target, background) if len(background) else None
        known = Known(own, self.n_people, self.preparation, plan, others)
        is_held = held_out(enrolled, levels, 1).to_numpy()
        if is_held.any():
            known = replace(
                known, rehearsal=replace(known, enrolled=own[~is_held]), held_out=own[is_held]
            )
        self._on_samples = _fit(known, "samples")
        self._on_windows: dict[int, dict[str, Scorer]] = {}
        self._enrolled_people: dict[int, IntArray] = {}
        self._weights: dict[int, dict[str, float]] = {}
        self._window_weights: dict[int, dict[str, float]] = {}
        for size in sizes:
            self._weigh(known, enrolled["run"].to_numpy()[is_held], size)
            self._fit_windows(known, enrolled, levels, size)
        self._on_samples = {name: Fitted(each.score) for name, each in self._on_samples.items()}

    def scores(
        self, target: Target, evaluated: pd.DataFrame, windows: Sequence[Windows]
    ) -> Iterator[tuple[str, int, FloatArray]]:
        """(attacker, which of `windows`, scores (windows, people)), with the whole windows first.

        An attacker of windows scores only whole ones, of the sizes that it was fitted for. Every
        attacker gets the samples or windows in a shuffled order, and nothing but their values.
        """
        seen = self._seen(target, evaluated)
        draw = draws.uniform_for(evaluated["sample_id"], "shuffled")
        order, means = np.argsort(draw), [each.means(len(seen)) for each in windows]
        shuffled, fused = (
            seen[order],
            [np.zeros((m.shape[0], self.n_people), np.float32) for m in means],
        )
        back = _first_equals(shuffled)[np.argsort(order)]
        for name, values in self._probe_scores(shuffled):
            values = values[back]
            for number, mean in enumerate(means):
                # A probe's scores hold the prior, which must count once and not once per sample.
                counts = np.diff(mean.indptr)[:, None].astype(np.float32)
                yield name, number, counts * (mean @ values) - (counts - 1) * self._log_prior
            del values  # a large gallery's scores must go before the next attacker's come
        for name, fitted in self._on_samples.items():
            values = _checked(name, fitted.score(shuffled))[back]
            for number, (each, mean) in enumerate(zip(windows, means, strict=True)):
                summed = mean @ values
                weights = self._weights.get(each.whole.shape[1], self._weights[1])
                fused[number] += weights.get(name, 0) * summed
                yield name, number, summed
            del values, summed
        for number, each in enumerate(windows):
            count, size = each.whole.shape
            for name, values in self._window_scores(seen, each.whole, draw):
                fused[number][:count] += self._window_weights[size].get(name, 0) * values
                yield name, number, values
            if self._fuses:
                yield FUSION, number, fused[number]

    def _window_scores(
        self, seen: Seen, whole: IntArray, draw: Array
    ) -> Iterator[tuple[str, FloatArray]]:
        count, size = whole.shape
        if not count or not self._on_windows.get(size):
            return
        order = np.argsort(draw[whole[:, 0]])
        shuffled = replace(seen, motion=None)[whole[order]]
        back = _first_equals(shuffled)[np.argsort(order)]
        for name, score in self._on_windows[size].items():
            some = _checked(name, score(shuffled))[back]
            values = np.repeat(some.min(axis=1, keepdims=True), self.n_people, axis=1)
            values[:, self._enrolled_people[size]] = some
            yield name, values

    def _seen(self, target: Target, samples: pd.DataFrame) -> Seen:
        values = self._view(_values(target, samples))[:, : self._width]
        rows = target.surface.ids.get_indexer(pd.Index(samples["sample_id"]))
        further = (None if part is None else part[rows] for part in (target.motion, target.traces))
        return Seen(values, self.preparation(values), *further)

    def _labelled(self, target: Target, samples: pd.DataFrame) -> Labelled:
        labels = samples["class"].to_numpy(), samples["sitting"].to_numpy()
        return Labelled(self._seen(target, samples), *labels)

    def _fit_probes(self, own: Labelled, is_validation: Array, plan: AttackPlan) -> None:
        self._fuses, self._axes = FUSION in plan.attackers, None
        names, features = probes_among(plan.attackers), own.seen.features
        if names and features.shape[1] > WIDEST_FOR_PROBES:
            torch.manual_seed(0)
            count = min(COMPONENTS, len(features))
            self._axes = torch.svd_lowrank(torch.from_numpy(features), count, niter=1)[2].numpy()
            features = features @ self._axes
        order, count = np.argsort(is_validation, kind="stable"), int(np.sum(~is_validation))
        shares = np.bincount(own.people[~is_validation]) / count
        self._log_prior = np.log(shares).astype(np.float32)
        mlp = plan.settings.mlp
        epochs = min(mlp.max_epochs, max(mlp.patience, MLP_SAMPLES // count))
        shorter = {"mlp": mlp.model_copy(update={"max_epochs": epochs})}
        plan = replace(plan, attackers=names, settings=plan.settings.model_copy(update=shorter))
        models = fit_probes(features[order], own.people[order], count, plan.seeds[0], plan)
        self._probes = FittedAttack(lambda given: given, models, features.shape[1], plan.device)

    def _probe_scores(self, seen: Seen) -> Iterator[tuple[str, FloatArray]]:
        features = seen.features if self._axes is None else seen.features @ self._axes
        for name in self._probes.models:
            yield name, self._probes.score(name, features)

    def _weigh(self, known: Known, runs: IntArray, size: int) -> None:
        """Fusion's weights for the attackers of samples, on the rehearsal's windows."""
        rehearsed = {n: f.rehearsed for n, f in self._on_samples.items() if f.rehearsed is not None}
        if known.held_out is None:
            self._weights[size] = {}
            return
        shorter = [rows for rows in runs_of(runs) if len(rows) < size]
        windows = Windows(slide(runs, size, size), shorter)
        means = windows.means(len(runs))
        scores = {name: means @ values for name, values in rehearsed.items()}
        self._weights[size] = fusion_weights(scores, known.held_out.people[windows.firsts])

    def _fit_windows(
        self, known: Known, enrolled: pd.DataFrame, levels: Sequence[str], size: int
    ) -> None:
        """The attackers of windows do not know people who have no whole window enrolled."""
        own, runs = known.enrolled, enrolled["run"].to_numpy()
        present = np.unique(own.people[slide(runs, size, size)[:, 0]])
        self._on_windows[size], self._window_weights[size] = {}, {}
        if len(present) < 2:
            return
        most = min(MOST_WINDOWS, MOST_WINDOW_VALUES // (size * own.seen.features.shape[1]) + 1)
        stride = min(size, max(1, size // 4, len(runs) // most))
        people = np.searchsorted(present, own.people)

        def windows(is_used: Array) -> Labelled:
            rows = np.flatnonzero(is_used)[slide(runs[is_used], size, stride)]
            seen = replace(own.seen, motion=None)[rows]
            return Labelled(seen, people[rows[:, 0]], own.sittings[rows[:, 0]])

        whole = Known(windows(np.ones(len(runs), bool)), len(present), self.preparation, known.plan)
        is_held = held_out(enrolled, levels, size).to_numpy()
        if size > 1 and is_held.any():
            rehearsal = replace(whole, enrolled=windows(~is_held))
            whole = replace(whole, rehearsal=rehearsal, held_out=windows(is_held))
        fitted = _fit(whole, "windows")
        self._enrolled_people[size] = present
        self._on_windows[size] = {name: each.score for name, each in fitted.items()}
        if whole.held_out is not None:
            rehearsed = {n: f.rehearsed for n, f in fitted.items() if f.rehearsed is not None}
            self._window_weights[size] = fusion_weights(rehearsed, whole.held_out.people)


def _fit(known: Known, kind: str) -> Mapping[str, Fitted]:
    """The plan's attackers of `samples` or of `windows`. One that does not suit gives None."""
    addresses = {name: getattr(attacker_info(name), kind) for name in known.plan.attackers}
    fitted = {n: resolve_name(f"{PACKAGE}.{a}")(known, n) for n, a in addresses.items() if a}
    return {name: each for name, each in fitted.items() if each is not None}


def _values(target: Target, samples: pd.DataFrame) -> Array:
    return target.surface.take(samples["sample_id"]).reshape(len(samples), -1)


def _distinct_width(values: Array, tokens: int) -> int:
    if tokens or values.shape[1] < IMAGE or np.isnan(values).any():
        return int(values.shape[1])
    return int(values.shape[1]) // count_repeats(torch.from_numpy(standardise(values)(values)))


def _first_equals(seen: Seen) -> IntArray:
    """For each sample, the first equal one, whose scores it takes so that rounding breaks no tie.

    Segments with traces keep their own scores, since equal values may hide unequal movement.
    """
    rows = seen.values.reshape(len(seen), -1)
    rows = np.ascontiguousarray(rows, np.result_type(rows, np.float32))
    if seen.traces is not None or not (repeated := distinct_rows(torch.from_numpy(rows))):
        return np.arange(len(seen))
    firsts, which = repeated
    return firsts[which].numpy()


def _checked(name: str, scores: FloatArray) -> FloatArray:
    if not np.isfinite(scores).all():
        raise FloatingPointError(f"the {name} attacker's scores are not finite")
    return scores
