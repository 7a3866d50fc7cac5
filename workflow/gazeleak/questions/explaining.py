"""What leaks: a table's columns, or a stream's gaze, head, blinks and timing."""

from collections import Counter
from collections.abc import Callable, Collection, Mapping, Sequence
from dataclasses import replace
from fnmatch import fnmatchcase

import numpy as np
import pandas as pd
from joblib import delayed

from gazeleak.arrays import FloatArray
from gazeleak.audit.layout import Request
from gazeleak.audit.statistics.highest import best_of, highest
from gazeleak.audit.verdict import Verdict
from gazeleak.config.surfaces import LOGGED
from gazeleak.io.errors import bad_input, nearest
from gazeleak.io.headers import column_name
from gazeleak.io.surface_files import Surface
from gazeleak.questions.screening import Screen
from gazeleak.questions.subjects import Recordings, Samples, Subject, rates_of
from gazeleak.streams.cleaning.index import Index
from gazeleak.streams.cleaning.resampling import EYE, HEAD
from gazeleak.streams.geometry import present
from gazeleak.table.auditing import ABOUT, Options
from gazeleak.table.data import Data, prepare
from gazeleak.table.recordings import attack_form, workers_for

COLUMNS = ["column", "rank", "alone", "without", "lost", "removed", "whole", "chance", "protocol"]
MOST_REMOVED, NEARLY_ALL = 8, 0.9  # the set is the smallest with that share of the largest effect
INTERVAL = 7  # the column of a logged segment that holds its timing

# Of some groups' names: the fast attacker's top-1, and a finer measure of which less is better.
Measure = Callable[[Collection[str]], tuple[float, float]]


def groups_of(data: Data, named: Mapping[str, Sequence[str]]) -> dict[str, list[int]]:
    """The places of each named group's columns. Every other column is a group of its own."""
    counts, seen = Counter(data.names), Counter[str]()
    labels = []
    for name in data.names:
        labels.append(f"{name}[{seen[name]}]" if counts[name] > 1 else name)
        seen[name] += 1
    groups: dict[str, list[int]] = {}
    for group, patterns in named.items():
        for pattern in (part.strip() for each in patterns for part in each.split(",")):
            plain = column_name(pattern)
            pairs = enumerate(zip(data.names, labels, strict=True))
            if not (
                found := [
                    i
                    for i, (n, label) in pairs
                    if pattern == label or fnmatchcase(column_name(n), plain)
                ]
            ):
                cure = f"The nearest is '{nearest(pattern, labels)}'"
                raise bad_input(f"--group {group}", f"no audited column matches '{pattern}'", cure)
            groups[group] = sorted({*groups.get(group, []), *found})
    taken = {place for places in groups.values() for place in places}
    single = {label: [place] for place, label in enumerate(labels) if place not in taken}
    if clash := set(single) & set(groups):
        raise bad_input(
            f"--group {min(clash)}", "a column outside it has that name", "Choose another"
        )
    return groups | single


def explain(
    subject: Subject, named: Mapping[str, Sequence[str]], verdict: Verdict, options: Options
) -> pd.DataFrame:
    """The rows of columns.csv, under the verdict's protocol and at its window."""
    request = Request([verdict.protocol], [options.window], parts=["top1"])
    reduce: Callable[[Collection[str]], Subject]
    if isinstance(subject, Samples):
        groups = groups_of(subject.data, named)
        names, (alone, without) = list(groups), _measures(subject.data, groups, verdict)

        def reduce(removed: Collection[str]) -> Subject:
            return subject.without({place for name in removed for place in groups[name]})
    else:
        names = ["gaze", *["head"] * subject.index.has_head, "blinks", "timing"]
        alone, without = _stream_measures(subject, names, request, options)

        def reduce(removed: Collection[str]) -> Subject:
            others = subject.background and stripped(subject.background, removed)
            return replace(subject, index=stripped(subject.index, removed), background=others)

    (whole, best), (_, blind) = without([]), alone([])
    rows = []
    for name in names:
        (own, own_rank), (rest, rest_rank) = alone([name]), without([name])
        merit = max(blind - own_rank, rest_rank - best)
        rows.append(
            {"column": name, "alone": own, "without": rest, "lost": whole - rest, "merit": merit}
        )
    table = pd.DataFrame(rows).sort_values("merit", ascending=False, kind="stable")
    removed = _removed(table["column"].tolist(), without)
    table = table.assign(
        rank=range(1, len(table) + 1), whole=whole, chance=verdict.chance, protocol=verdict.protocol
    )
    table["removed"] = np.where(table["column"].isin(removed), "yes", "no")
    after = dict.fromkeys(["value", "low", "high"], np.nan)
    if removed:
        rates = rates_of(reduce(removed).attack(request, options), verdict.protocol, options.window)
        top = highest(rates, subject.config.statistics)
        after = {"value": top.best.value, "low": top.low, "high": top.high}
    checked = {f"removed_{name}": figure for name, figure in after.items()}
    return table[COLUMNS].assign(**checked, **ABOUT).reset_index(drop=True)


def _removed(ranked: Sequence[str], without: Measure) -> list[str]:
    """Of the leading groups, the fewest whose removal does nearly as much as that of any more."""
    sizes = range(min(MOST_REMOVED, len(ranked) - 1) + 1)
    effects = np.array([without(ranked[:size])[1] for size in sizes])
    effects -= effects[0]
    return list(ranked[: int(np.argmax(effects >= NEARLY_ALL * effects.max()))])


def _measures(
    data: Data, groups: Mapping[str, Sequence[int]], verdict: Verdict
) -> tuple[Measure, Measure]:
    prepared = prepare(data)
    ids = (
        prepared.surface.ids
    )  # `prepare` may add columns that mark gaps; densities see those anyway
    values = prepared.surface.values.reshape(len(ids), -1)[:, : len(data.names)].astype(np.float64)
    screen = Screen(
        Surface(ids, values, {}), prepared.samples, data.tokens, verdict.protocol, verdict.window
    )

    def places(names: Collection[str]) -> list[int]:
        return sorted({place for name in names for place in groups[name]})

    return lambda names: screen.alone(places(names)), lambda names: screen.without(places(names))


def _stream_measures(
    subject: Recordings, parts: Sequence[str], request: Request, options: Options
) -> tuple[Measure, Measure]:
    """By the dynamics attacker, on the log with the other parts taken out."""
    request, rates = replace(request, only=["dynamics"]), dict[frozenset[str], float]()

    def measure(*sets: frozenset[str]) -> None:
        waiting = [each for each in dict.fromkeys(sets) if each not in rates]
        tasks = (
            delayed(attack_form)(
                stripped(subject.index, each), subject.config, options, request, LOGGED
            )
            for each in waiting
        )
        for each, scores in zip(waiting, workers_for(subject.index)(tasks), strict=True):
            rates[each] = best_of(
                rates_of({LOGGED: scores}, request.protocols[0], options.window)
            ).value

    def without(removed: Collection[str]) -> tuple[float, float]:
        measure(key := frozenset(removed))
        return rates[key], -rates[key]

    every = frozenset(parts)
    measure(frozenset(), every, *(each for p in parts for each in (frozenset([p]), every - {p})))
    return lambda kept: without(every - set(kept)), without


def stripped(index: Index, removed: Collection[str]) -> Index:
    """Gaze and the head stand still, gaps are filled in, or the clock ticks evenly."""

    def strip(segment: FloatArray) -> FloatArray:
        steps = segment.copy()
        for name, part, still in [("gaze", EYE, [0, 0, 1]), ("head", HEAD, [0, 0, 0, 1])]:
            known = present(steps[:, part])
            if name in removed:
                steps[known, part] = still
            if "blinks" in removed and known.any():
                rows = np.arange(len(steps))
                filled = [np.interp(rows, rows[known], column) for column in steps[known, part].T]
                steps[:, part] = np.column_stack(filled)
        if "timing" in removed:
            steps[:, INTERVAL:] = 1 / index.logged_rate
        return steps

    return replace(
        index, segments=list(map(strip, index.segments)), logged=list(map(strip, index.logged))
    )
