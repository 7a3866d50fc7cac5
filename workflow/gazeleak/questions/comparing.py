"""Does a new release leak more than the old one?"""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

from gazeleak.audit.checks import FOUND
from gazeleak.audit.layout import Request
from gazeleak.audit.rotation import rotate
from gazeleak.audit.samples import LEVELS, MOMENT, lookalikes
from gazeleak.audit.statistics.differences import difference
from gazeleak.audit.statistics.highest import Rate, highest
from gazeleak.audit.statistics.notes import notes_table
from gazeleak.audit.verdict import MOST_UNCOVERED, uncovered
from gazeleak.config.protocols import is_rotated
from gazeleak.io.errors import UnsupportedError, bad_input
from gazeleak.io.notes import named
from gazeleak.questions.reading import Reading, Say, read_input
from gazeleak.questions.subjects import Recordings, Samples, Subject, rates_of
from gazeleak.table.auditing import ABOUT, Options, check_options
from gazeleak.table.columns import Choice, column_names
from gazeleak.table.outputs import check_folder, provenance_of, write_page
from gazeleak.table.recordings import doubt_about

SIDES = ("old", "new")
WORST_LAST = ["no worse", "undecided", "worse"]
COLUMNS = [
    *["protocol", "window", "outcome", "margin", "value", "low", "high"],
    *(f"{side}{part}" for side in SIDES for part in ("", "_low", "_high", "_attacker")),
    *["chance", "n_people", "shared_recording", "shared_session", "doubt"],
]


@dataclass(frozen=True)
class Comparison:
    """`table` is comparison.csv: a row for each protocol, with the one that decides first.

    `outcome` is `no worse`, `worse` or `undecided`. `value` is the new rate minus the old.
    """

    table: pd.DataFrame
    notes: pd.DataFrame
    outcome: str
    value: float
    low: float
    high: float


def check_margin(margin: float) -> None:
    if not 0 <= margin < 1:
        raise bad_input(
            "--margin", f"{margin:g} is not a rate from 0 to 1", "Write 2 points as 0.02"
        )


def compare_files(
    paths: Sequence[Path],
    margin: float,
    out: Path | None,
    choices: Sequence[Choice],
    options: Options,
    background: Path | None,
    reading: Reading,
    say: Say,
) -> Comparison:
    """A column that an option names need only be in one of the two."""
    check_margin(margin)
    if out:
        check_folder(out, *paths, *filter(None, [background, *(each.labels for each in choices)]))
    if any(choices[0].patterns):
        names = [column_names(path, choice) for path, choice in zip(paths, choices, strict=True)]
        choices = [replace(c, elsewhere=n) for c, n in zip(choices, reversed(names), strict=True)]
    old, new = (
        read_input(p, c, options, background, reading, say)
        for p, c in zip(paths, choices, strict=True)
    )
    say("Attacking both ...")
    result = compare_subjects(old.subject, new.subject, margin, new.options)
    if out:
        about = {
            f"{s}: {k}": v
            for s, r in zip(SIDES, (old, new), strict=True)
            for k, v in r.about.items()
        }
        write_comparison(out, f"{paths[0].name} and {paths[1].name}", result, new.options, about)
    return result


def write_comparison(
    out: Path, name: str, result: Comparison, options: Options, about: dict[str, str]
) -> None:
    tables = {"comparison": result.table, "notes": result.notes}
    write_page(out, name, "comparison", tables | {"provenance": provenance_of(options, about)})


def compare_subjects(old: Subject, new: Subject, margin: float, options: Options) -> Comparison:
    check_options(options)
    if type(old) is not type(new):
        cause = f"one of {old.place} and {new.place} lists recordings, and the other samples"
        raise bad_input("compare", cause, "Give two of one kind")
    notes = [
        f"In the {side} data: {n}"
        for side, s in zip(SIDES, (old, new), strict=True)
        for n in s.notes
    ]
    (old, new), doubts = _in_common(old, new, notes), list(_left_out(old, new))
    rows = _rows(old, new, margin, options, notes, doubts)
    if isinstance(new, Samples) and isinstance(old, Samples) and new.data.restored:
        doubts += _with_dropped_columns(old, new, margin, options, rows)
    if isinstance(new, Recordings):
        doubts += filter(None, [doubt_about(new.index, ())])
    for row in rows:
        if doubts and row["outcome"] == "no worse":
            row |= {"outcome": "undecided", "doubt": doubts[0]}
    rows.sort(key=lambda row: (WORST_LAST.index(row["outcome"]), row["value"]), reverse=True)
    table, told = pd.DataFrame(rows, columns=COLUMNS), notes_table(dict.fromkeys(notes), [])
    figures = (rows[0][name] for name in ("outcome", "value", "low", "high"))
    return Comparison(table.assign(**ABOUT), told.assign(**ABOUT), *figures)


def _left_out(old: Subject, new: Subject) -> Iterator[str]:
    """A pass must cover the new release."""
    people = new.gallery["person"]
    is_alone = ~people.isin(old.gallery["person"])
    if max(is_alone.mean(), people[is_alone].nunique() / people.nunique()) > MOST_UNCOVERED:
        yield "over a quarter of the new data are of people whom the old data lack; audit them"


def _in_common(old: Subject, new: Subject, notes: list[str]) -> tuple[Subject, Subject]:
    """The people of both. If both hold nearly the same recordings, only those are kept."""
    people = [set(side.gallery["person"]) for side in (old, new)]
    alike = lookalikes(pd.Series(sorted(people[0] | people[1])))
    if len(both := people[0] & people[1]) < 2:
        cause = " ".join(
            [f"{old.place} and {new.place} have fewer than two people in common.", *alike]
        )
        raise bad_input("compare", cause.rstrip("."), "Name each person alike in both")
    if alone := sorted(people[0] ^ people[1]):
        notes += [
            f"People who are in only one of the two are left out ({len(alone)}): {named(alone)}.",
            *alike,
        ]
    sides = [side.among(side.gallery["person"].isin(both).to_numpy()) for side in (old, new)]
    units = [pd.MultiIndex.from_frame(side.gallery[list(LEVELS)].fillna("")) for side in sides]
    shared = [own.isin(other) for own, other in zip(units, reversed(units), strict=True)]
    if min(each.mean() for each in shared) >= 1 - MOST_UNCOVERED / 2:
        if lone := sum(int(np.sum(~each)) for each in shared):
            notes.append(f"{lone:,} samples are of recordings that only one has, and are left out.")
        sides = [side.among(each) for side, each in zip(sides, shared, strict=True)]
    counts = [side.gallery.groupby(list(LEVELS), dropna=False).size().to_dict() for side in sides]
    if sorted(map(str, counts[0].items())) != sorted(map(str, counts[1].items())):
        notes.append(
            "The two differ in their recordings' names or lengths. People are still paired, but "
            "a rate may differ because of what was recorded, and not because of the release."
        )
    return sides[0], sides[1]


def _takers(subject: Subject, protocol: str) -> frozenset[str]:
    samples = subject.gallery[MOMENT].assign(sample_id=np.arange(len(subject.gallery)).astype(str))
    try:
        return frozenset(rotate(protocol, samples, 0)[0][0]["person"])
    except UnsupportedError:
        return frozenset()


def _rows(
    old: Subject, new: Subject, margin: float, options: Options, notes: list[str], doubts: list[str]
) -> list[dict[str, Any]]:
    """Under each protocol, the gallery is those people who can take part on both sides."""
    galleries: dict[frozenset[str], list[str]] = {}
    for protocol in filter(is_rotated, options.judged):
        before, after = (_takers(side, protocol) for side in (old, new))
        if len(before & after) > 1:
            galleries.setdefault(before & after, []).append(protocol)
        elif before or after:
            notes.append(f"Only one of the two allows the protocol {protocol}, so it is left out.")
    pairs, everyone = [], new.gallery
    for people, protocols in galleries.items():
        request = Request(protocols, [options.window], parts=["top1"])
        sides = (side.among(side.gallery["person"].isin(people).to_numpy()) for side in (old, new))
        attacked = [side.attack(request, options) for side in sides]
        for protocol in protocols:
            if all(pair := [rates_of(each, protocol, options.window) for each in attacked]):
                pairs.append(pair)
            else:
                doubts.append(
                    f"{protocol} cannot hold that window; shorten it, or name a --protocol"
                )
    if not pairs:
        cause = (
            doubts[-1] if galleries else "no protocol has two people with enough samples in both"
        )
        raise bad_input("compare", f"nothing can be compared: {cause}", "Add people or samples")
    fullest = max((rates[0].about for _, rates in pairs), key=lambda about: about["n_samples"])
    doubts += uncovered([{**fullest, "n_present": everyone["person"].nunique()}], "--")
    if fullest["n_samples"] < (1 - MOST_UNCOVERED) * len(everyone.drop_duplicates(MOMENT)):
        doubts.append("over a quarter of the new samples are evaluated under no judged protocol")
    if any(rate.about.get("found", 1) < FOUND for _, rates in pairs for rate in rates):
        doubts.append("no attacker found the planted signal; give everyone more samples")
    return [_row(first, second, margin, len(pairs), new) for first, second in pairs]


def _row(
    old: Sequence[Rate], new: Sequence[Rate], margin: float, tests: int, subject: Subject
) -> dict[str, Any]:
    settings = subject.config.statistics
    gap = difference(old, new, settings, tests)
    row = {
        **new[0].about,
        **vars(gap),
        "margin": margin,
        "outcome": gap.outcome(margin),
        "doubt": None,
    }
    for side, rates in zip(SIDES, (old, new), strict=True):
        top = highest(rates, settings)
        row |= {side: top.best.value, f"{side}_low": top.low, f"{side}_high": top.high}
        row[f"{side}_attacker"] = top.best.name
    return row | {"n_people": len(new[0].people)}


def _with_dropped_columns(
    old: Samples, new: Samples, margin: float, options: Options, rows: Sequence[dict[str, Any]]
) -> Iterator[str]:
    """A pass must not rest on a column that was left out without the user's say."""
    if all(row["outcome"] == "no worse" for row in rows):
        before, after = (
            replace(s, data=s.data.restored or s.data, background=None) for s in (old, new)
        )
        shared = set(before.data.names) - set(old.data.names)
        added = sorted(set(after.data.names) - set(new.data.names) - shared)
        # An id that both have may name everyone in both, and would then hide one that is new.
        sides = (old, new.with_restored(added)) if added else (before, after)
        if any(row["outcome"] != "no worse" for row in _rows(*sides, margin, options, [], [])):
            yield (
                "it does not hold with the columns that were left out as ids or clocks; name "
                "those that are released with --include, and the others with --exclude"
            )
