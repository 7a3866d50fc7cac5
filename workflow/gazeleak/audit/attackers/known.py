"""All that an attacker of the panel is given, and what it returns."""

from collections.abc import Callable, Hashable, Sequence
from dataclasses import dataclass, field
from typing import Any, TypeVar

import numpy as np

from gazeleak.arrays import Array, FloatArray, IntArray
from gazeleak.audit.attack_plan import AttackPlan
from gazeleak.audit.grouping import membership
from gazeleak.audit.preparation import Preparation

T = TypeVar("T")


@dataclass(frozen=True)
class Seen:
    """Samples with nothing to say whose they are: (n, d), or windows of them (n, window, d)."""

    values: Array  # as they were released; the first `Preparation.tokens` columns are tokens
    features: FloatArray  # the values, prepared
    motion: FloatArray | None = None  # of a stream's segment: what `convolutions` makes of it
    traces: Array | None = None  # of a stream's segment: an array (steps, channels) for each

    def __len__(self) -> int:
        return len(self.values)

    def __getitem__(self, rows: Any) -> "Seen":
        further = (None if part is None else part[rows] for part in (self.motion, self.traces))
        return Seen(self.values[rows], self.features[rows], *further)

    @property
    def richest(self) -> FloatArray:
        return self.features if self.motion is None else self.motion


Scorer = Callable[[Seen], FloatArray]  # (n, people); higher is more likely


@dataclass(frozen=True)
class Labelled:
    """Samples in time order, with their people counted from 0."""

    seen: Seen
    people: IntArray
    sittings: IntArray  # a number for each session, or for each recording if sessions are unknown

    def __getitem__(self, rows: Any) -> "Labelled":
        return Labelled(self.seen[rows], self.people[rows], self.sittings[rows])


@dataclass(frozen=True, eq=False)
class Known:
    """The enrolment, and the background people if there are any.

    `rehearsal` is most of the enrolment again. What is fitted on it can be tried on `held_out`,
    the rest, to choose between options. Both are None if the enrolment is too small to divide.
    """

    enrolled: Labelled
    n_people: int
    preparation: Preparation
    plan: AttackPlan
    background: Labelled | None = None
    rehearsal: "Known | None" = None
    held_out: Labelled | None = None
    _shared: dict[Hashable, Any] = field(default_factory=dict, init=False)

    def shared(self, work: Callable[["Known"], T]) -> T:
        """`work(self)`, done once for all the attackers that need it."""
        if work not in self._shared:
            self._shared[work] = work(self)
        result: T = self._shared[work]
        return result


@dataclass(frozen=True)
class Fitted:
    """An attacker, and its rehearsal's scores of held-out samples, by which fusion weighs it."""

    score: Scorer
    rehearsed: FloatArray | None = None


def rehearse(
    known: Known, prepare: Callable[[Known], Callable[[T], Scorer]], options: Sequence[T]
) -> tuple[T, FloatArray | None]:
    """The option that ranks the held-out people best, and its scores. The first wins a tie."""
    if known.rehearsal is None or known.held_out is None:
        return options[0], None
    fit, held_out = prepare(known.rehearsal), known.held_out
    tried = ((option, fit(option)(held_out.seen)) for option in options)
    return min(tried, key=lambda pair: mean_log_rank(pair[1], held_out.people))


def fit_best(
    known: Known, prepare: Callable[[Known], Callable[[T], Scorer]], options: Sequence[T]
) -> Fitted:
    """Fit the option that rehearses best. `prepare` does the work that all options share."""
    option, rehearsed = rehearse(known, prepare, options)
    return Fitted(prepare(known)(option), rehearsed)


def mean_log_rank(scores: FloatArray, people: IntArray) -> float:
    """Zero if everyone's own score is highest. Unlike top-1, it tells near misses from far ones."""
    own = scores[np.arange(len(people)), people][:, None]
    return float(np.log(((scores > own).sum(axis=1) + (scores >= own).sum(axis=1) + 1) / 2).mean())


def person_means(values: Array, people: IntArray) -> FloatArray:
    counts = np.bincount(people).clip(min=1)
    return np.asarray(membership(people) @ values / counts[:, None], dtype=values.dtype)


def between_share(values: FloatArray, people: IntArray) -> FloatArray:
    """For each column, the share of its variance that lies between people's means."""
    centred = values - values.mean(axis=0)
    between = np.bincount(people) @ np.square(person_means(centred, people))
    return np.asarray(between / (np.einsum("ij,ij->j", centred, centred) + 1e-12))


def best_first(merits: FloatArray, count: int) -> IntArray:
    return np.argsort(-merits, kind="stable")[:count]
