"""What the audit knows of samples: sample_id, person, session, recording and frame.

A session or recording that is unknown is missing (NA). A recording's name counts only within its
session, and a session's only within its person.
"""

import unicodedata
from collections.abc import Collection, Iterator, Sequence
from contextlib import suppress

import numpy as np
import pandas as pd

from gazeleak import draws
from gazeleak.arrays import BoolArray
from gazeleak.io.errors import bad_input, raise_all
from gazeleak.io.notes import named
from gazeleak.io.ordering import chronological, in_numbers, natural_key

LEVELS = ("person", "session", "recording")
MOMENT = [*LEVELS, "frame"]  # one source frame


def in_time_order(samples: pd.DataFrame) -> pd.DataFrame:
    """Sorted by person, then by session and recording as their names tell, then by frame."""
    keys = samples[["frame", "sample_id"]].reset_index(drop=True)
    for level in LEVELS:
        known = samples[level].dropna().unique()
        names = sorted(known, key=natural_key) if level == "person" else chronological(known)
        keys[level] = pd.Index(names, dtype=object).get_indexer(pd.Index(samples[level]))
    order = keys.sort_values([*LEVELS, "frame", "sample_id"]).index
    return samples.iloc[order].reset_index(drop=True)


def among(ids: pd.Series, wanted: Collection[str]) -> BoolArray:
    """`ids.isin(wanted)`, which pandas works out one wanted text at a time."""
    return np.asarray(pd.Index(wanted, dtype=str).unique().get_indexer(pd.Index(ids)) >= 0)


def order_note(samples: pd.DataFrame, level: str) -> list[str]:
    """A note if the names of someone's sessions, or recordings, do not say which came last."""
    spelt, is_sure = in_numbers(samples[level].dropna().unique())
    parents = list(LEVELS[: LEVELS.index(level)])
    listed = samples[[*parents, level]].dropna(subset=level).drop_duplicates()
    for _, names in listed.groupby(parents, dropna=False)[level]:
        keys = [natural_key(spelt[name])[0] for name in names]
        is_plain = len({key[::2] for key in keys}) == 1 and len(set(keys)) == len(keys)
        if len(keys) > 1 and not (is_sure and is_plain):
            return [
                f"The order of the {level}s is a guess, and this protocol evaluates the last. Its "
                "rotated form, which verdicts use, evaluates them all. Numbers or dates such as "
                f"2026-01-31 would settle the order, which is now {named(chronological(names))}."
            ]
    return []


def person_codes(samples: pd.DataFrame) -> dict[str, int]:
    """The integers that stand for people in stored scores, in an order that hides their names'."""
    names = sorted(samples["person"].unique())
    salt = draws.digest(*names)
    people = sorted(names, key=lambda person: draws.digest(salt, person))
    return {person: code for code, person in enumerate(people)}


def recording_numbers(samples: pd.DataFrame) -> pd.Series:
    """By sample id, counted within each person. An unknown recording spans its session."""
    by_id = samples.set_index("sample_id")
    recordings = by_id.groupby(list(LEVELS), dropna=False).ngroup()
    return recordings.groupby(by_id["person"]).rank(method="dense").astype(int)


def units(samples: pd.DataFrame, level: str) -> Iterator[pd.DataFrame]:
    """Each person, session or recording in turn; those that are unknown are left out."""
    numbers = np.zeros(len(samples), int)  # pandas' groupby is slow to start, once for each person
    for key in LEVELS[: LEVELS.index(level) + 1]:
        codes, names = pd.factorize(samples[key].array)
        numbers = pd.factorize(numbers * (len(names) + 1) + codes)[0]
    rows = np.flatnonzero(codes >= 0)
    rows = rows[np.argsort(numbers[rows], kind="stable")]
    for own in np.split(rows, np.flatnonzero(np.diff(numbers[rows])) + 1) if len(rows) else []:
        yield samples.take(own)


def overlap(enrolled: pd.DataFrame, evaluated: pd.DataFrame) -> dict[str, str]:
    """Whether any person has one recording, or one session, on both sides: yes, no or unknown."""

    def names(side: pd.DataFrame, level: str) -> set[tuple[str, ...]]:
        known = side.dropna(subset=level)[list(LEVELS[: LEVELS.index(level) + 1])]
        return set(known.drop_duplicates().fillna("").itertuples(index=False, name=None))

    def shared(level: str) -> str:
        if names(enrolled, level) & names(evaluated, level):
            return "yes"
        unknown = enrolled[level].isna().any() or evaluated[level].isna().any()
        return "unknown" if unknown else "no"

    recording, session = shared("recording"), shared("session")
    # A recording lies within one session, whether or not that session has a name.
    return {
        "shared_recording": "no" if session == "no" else recording,
        "shared_session": "yes" if recording == "yes" else session,
    }


def sample_ids(samples: pd.DataFrame) -> list[str]:
    """Opaque ids, which depend on what a sample is and not on where it is stored."""
    has_eyes = "eye" in samples and samples["eye"].notna().any()
    names = samples[[*MOMENT, "eye"] if has_eyes else MOMENT].astype(object)
    rows = names.where(names.notna(), None).itertuples(index=False, name=None)
    return [draws.digest(*row) for row in rows]


def refuse_partly_known(rows: pd.DataFrame, levels: Sequence[str]) -> None:
    """Each level must be known for all of a person's rows or for none; `where` names a row."""
    problems = []
    for level in levels:
        known = rows[level].notna()
        gaps = rows[~known & known.groupby(rows["person"]).transform("any")]
        problems += [
            bad_input(
                f"{where}, column '{level}'",
                f"the cell is empty, but other rows of '{person}' have a {level}",
                "Fill it in for all of a person's rows, or for none",
            )
            for where, person in zip(gaps["where"], gaps["person"], strict=True)
        ]
    raise_all(problems)


def plain_names(names: pd.Series) -> pd.Series:
    """Without the case and the zeros that a slip of typing, or a spreadsheet, might change."""
    return names.str.casefold().str.replace(r"^0*([0-9]+?)(\.0+)?$", r"\1", regex=True)


def lookalikes(column: pd.Series) -> list[str]:
    """A note if some names differ only as a slip of typing, or a spreadsheet, would make them."""
    names = column.dropna().drop_duplicates()
    alike = names[plain_names(names.map(_unaccented)).duplicated(keep=False)]
    note = f"{named(alike)} differ only in case, spacing, accents or zeros, and count as different."
    return [note] if len(alike) else []


def _unaccented(name: str) -> str:
    """Without spaces and accents, even accents in UTF-8 that were decoded as Windows-1252."""
    with suppress(UnicodeError):
        name = name.encode("cp1252").decode()
    letters = unicodedata.normalize("NFKD", name)
    return "".join(c for c in letters if not (c.isspace() or unicodedata.combining(c)))
