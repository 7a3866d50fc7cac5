"""The panel's results, counted by person as they come: a large gallery's scores would not fit.

They are stored as `Scores` with a row per attacker, window, `part` and person, and that person's
`count` of windows. For `top1`, `top5` and `linkage`, a row holds how often those windows named
each class. For `ranks`, it holds how often their own person came first, second and so on.
"""

from collections.abc import Collection, Iterable, Iterator, Mapping
from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd
from scipy.optimize import linear_sum_assignment

from gazeleak.arrays import FloatArray, IntArray
from gazeleak.audit.accepting import Accepts, most_telling
from gazeleak.audit.grouping import VALUES_AT_ONCE, membership
from gazeleak.audit.scores import Scores
from gazeleak.audit.selection import each_attacker
from gazeleak.audit.statistics.metrics import (
    METRICS,
    Tally,
    rank_counts,
    tally,
    top_k_credit,
    weigh,
)
from gazeleak.audit.windows import sum_windows

LINKAGE, RANKS = "linkage", "ranks"
PARTS = {"top1": 1, "top5": 5, RANKS: 1, LINKAGE: 1}  # with the guesses that each allows
PART_OF = {"balanced": "top1"}  # a metric that has no part of its own name


@dataclass(frozen=True)
class Counted:
    """One attacker under one protocol at one window: what its rows say, and a tally by metric."""

    about: Mapping[str, Any]
    tallies: Mapping[str, Tally]


class Counter:
    """Sums over the folds of one protocol. A window that an attacker did not score is a guess."""

    def __init__(self, n_people: int, parts: Collection[str], verifies: bool = False) -> None:
        self.n_people, self.verifies = n_people, verifies
        self._accepts: dict[tuple[int, str], Accepts] = {}
        self.parts = [part for part in parts if PARTS[part] < n_people]
        self._sums: dict[tuple[int, str, str], FloatArray] = {}  # by window, attacker and part
        self._totals: dict[tuple[int, bool], IntArray] = {}  # by window, and whether for linkage
        self._hits: dict[tuple[int, str], Any] = {}  # by window and attacker

    def expect(self, window: int, people: IntArray, for_linkage: bool = False) -> None:
        """Announce a fold's windows, or its recordings, by whose each is."""
        counts = np.bincount(people, minlength=self.n_people)
        self._totals[window, for_linkage] = self._totals.get((window, for_linkage), 0) + counts

    def add(self, window: int, attacker: str, scores: FloatArray, people: IntArray) -> None:
        people = people[: len(scores)]  # an attacker of windows scores only the whole ones
        if self.verifies and len(scores):
            self._accepts.setdefault((window, attacker), Accepts(self.n_people)).add(scores, people)
        step = max(1, VALUES_AT_ONCE // self.n_people)
        for start in range(0, len(scores), step):
            some, whose = scores[start : start + step], people[start : start + step]
            for part in (part for part in self.parts if part != LINKAGE):
                sums = self._sums_of(window, attacker, part)
                if part == RANKS:
                    sums += rank_counts(some, whose)
                else:
                    sums += membership(whose, self.n_people) @ top_k_credit(some, PARTS[part])

    def add_hits(self, window: int, attacker: str, scores: FloatArray, people: IntArray) -> None:
        """Count each person's hits alone, which is all that a point of a curve needs."""
        own = scores[np.arange(len(people)), people][:, None]
        credit = (scores.max(axis=1) == own[:, 0]) / (scores == own).sum(axis=1)
        hits = np.bincount(people, credit, self.n_people)
        self._hits[window, attacker] = self._hits.get((window, attacker), 0) + hits

    def link(self, attacker: str, scores: FloatArray, people: IntArray) -> None:
        """`scores` are of recordings, in a shuffled order. Each round has one of each person."""
        rounds = pd.Series(people).groupby(people).cumcount().to_numpy()
        for number in np.unique(rounds):
            rows, named = linear_sum_assignment(scores[rounds == number], maximize=True)
            self._sums_of(1, attacker, LINKAGE)[people[rounds == number][rows], named] += 1

    def absorb(self, other: "Counter") -> None:
        """Add a further fold's counts."""
        pairs: list[tuple[dict[Any, Any], dict[Any, Any]]] = [
            (self._sums, other._sums),
            (self._totals, other._totals),
            (self._hits, other._hits),
            (self._accepts, other._accepts),
        ]
        for own, theirs in pairs:
            for key, value in theirs.items():
                own[key] = own[key] + value if key in own else value

    def stored(self, about: Mapping[str, Any]) -> Scores:
        rows, values = [], []
        for (window, attacker, part), sums in self._sums.items():
            counts = self._totals[window, part == LINKAGE]
            guessed = np.rint(counts * PARTS[part] - sums.sum(axis=1)) / self.n_people
            sums += guessed[:, None]
            sums /= counts[:, None]
            values.append(sums)
            key = {"attacker": attacker, "window": window, "part": part}
            rows.append(pd.DataFrame({**key, "person": about["classes"], "count": counts}))
        longer: dict[int, dict[str, Any]] = {}
        for (size, attacker), hits in self._hits.items():
            empty = {"size": size, "counts": self._totals[size, False].tolist(), "hits": {}}
            longer.setdefault(size, empty)["hits"][attacker] = hits.round(4).tolist()
        figures = [
            {**figure, "window": window, "attacker": attacker}
            for (window, attacker), accepts in self._accepts.items()
            for figure in accepts.figures()
        ]
        further = {"longer": list(longer.values()), "verified": most_telling(figures)}
        about = {**about, **{key: value for key, value in further.items() if value}}
        return Scores(pd.concat(rows, ignore_index=True), np.concatenate(values), about)

    def _sums_of(self, *key: Any) -> FloatArray:
        if key not in self._sums:
            self._sums[key] = np.zeros((self.n_people, self.n_people))
        return self._sums[key]


def is_counted(scores: Scores) -> bool:
    return "windows" in scores.metadata


def counted_attacks(
    scores: Scores, window: Mapping[str, Any], metrics: Collection[str] = ("top1",)
) -> Iterator[Counted]:
    """Each attack among stored scores of either form, at one of the panel's `windows`."""
    if scores.reason:
        return
    about = {**scores.metadata, **window, "window": window["size"]}
    wanted = [m for m in metrics if m not in METRICS or METRICS[m].k < len(about["classes"])]
    if is_counted(scores):
        blocks = _blocks(scores, window["size"])
        for attacker in dict.fromkeys(attacker for attacker, _ in blocks):
            parts = {name: blocks.get((attacker, PART_OF.get(name, name))) for name in wanted}
            tallies = {
                name: weigh(*part, METRICS.get(name, METRICS["top1"]))
                for name, part in parts.items()
                if part
            }
            counts = {part: int(own[1].sum()) for (a, part), own in blocks.items() if a == attacker}
            named = {"n_evaluated": counts["top1"], "n_linked": counts.get(LINKAGE)}
            yield Counted({**about, "attacker": attacker, **named}, tallies)
        return
    if window["pooled"]:
        scores = Scores(scores.rows.assign(recording=1), scores.values, scores.metadata)
    summed = sum_windows(scores, window["size"])
    for own in [] if summed.reason else each_attacker(summed):
        tallies = {name: tally(own, METRICS[name]) for name in wanted if name in METRICS}
        count = len(own.rows) // own.rows["seed"].nunique()
        named = {"attacker": own.rows["attacker"].iloc[0], "n_evaluated": count}
        yield Counted({**about, **named}, tallies)


def as_counted(scores: Scores, windows: Iterable[Mapping[str, Any]]) -> Scores:
    """The top-1 of scores that are stored sample by sample, in the panel's form, by seed."""
    rows, values = [], []
    for window in {each["size"]: each for each in windows if "reason" not in each}.values():
        for attack in counted_attacks(scores, window):
            counted, about = attack.tallies["top1"], attack.about
            key = {"attacker": about["attacker"], "window": window["size"], "part": "top1"}
            counts = np.rint(counted.weights * about["n_evaluated"]).astype(int)
            own = pd.DataFrame({**key, "person": about["classes"], "count": counts})
            rows += [own] * len(counted.confusion)
            values += list(counted.confusion)
    return Scores(pd.concat(rows, ignore_index=True), np.concatenate(values), scores.metadata)


def _blocks(scores: Scores, window: int) -> dict[tuple[str, str], tuple[FloatArray, FloatArray]]:
    """By attacker and part, the shares (seeds, people, people) and each person's count."""
    size, places = scores.values.shape[1], dict[tuple[str, str], list[int]]()
    columns = (scores.rows[name].tolist() for name in ("window", "attacker", "part"))
    for place, (own, attacker, part) in enumerate(zip(*columns, strict=True)):
        if own == window:
            places.setdefault((attacker, part), []).append(place)
    counts = scores.rows["count"].to_numpy(float)
    return {
        key: (scores.values[rows].reshape(-1, size, size), counts[rows[:size]])
        for key, rows in places.items()
    }
