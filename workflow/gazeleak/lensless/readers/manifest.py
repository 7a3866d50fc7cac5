"""The frame manifest: a table with a row per frame."""

import os
from collections.abc import Callable, Iterator
from functools import partial
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike

from gazeleak import angles
from gazeleak.arrays import FloatArray, IntArray
from gazeleak.audit.samples import LEVELS, lookalikes, refuse_partly_known
from gazeleak.io.errors import InputError, Problems, bad_input, nearest, raise_all
from gazeleak.io.numbers import SENTINELS, read_counts, read_degrees, read_measured, read_order
from gazeleak.io.ordering import natural_key
from gazeleak.io.tables import Table, read_table
from gazeleak.lensless.readers.listing import Listing
from gazeleak.lensless.samples import GAZE, ROLES

REQUIRED = ("path", "person")
CAPTURE = ["capture", "capture_page"]
OPTIONAL = ("page", "session", "recording", "frame", "role", "yaw", "pitch", *GAZE, *CAPTURE)
UNIT_TOLERANCE = 0.05
LIKELY_RADIANS = 1.6  # a little over a right angle


def read(path: Path, _: None = None) -> Listing:
    """Read a manifest, and report all of its faults. The images are not opened."""
    table, problems, notes = read_table(path, REQUIRED, OPTIONAL), Problems(), []
    frames = pd.DataFrame({"where": [table.where(row) for row in range(len(table))]})
    with problems.kept():
        notes += table.notes("the manifest", REQUIRED + OPTIONAL)
    columns: dict[str, Callable[[str], Any]] = {
        "path": table.paths,
        "page": partial(_pages, table),
        "person": table.text,
        **dict.fromkeys(LEVELS[1:], lambda name: pd.array(table.optional_names(name), dtype="str")),
    }
    if "frame" in table:
        columns["frame"] = partial(_frame_numbers, table)
    if "capture" in table:
        columns |= {"capture": table.paths, "capture_page": partial(_pages, table)}
    if "role" in table:
        columns["role"] = partial(_roles, table)
    for name, read_column in columns.items():
        with problems.kept():
            frames[name] = read_column(name)

    if set(columns) <= set(frames):
        notes += lookalikes(frames["person"])
        if "frame" not in frames:
            frames["frame"] = _path_order(frames)
        problems += _repeats(frames, path.parent)
        with problems.kept():
            refuse_partly_known(frames, LEVELS[1:])
    with problems.kept():
        frames[GAZE] = _gaze(table, notes)
    raise_all(problems)
    return Listing(frames, notes)


def images_named(path: Path) -> pd.DataFrame:
    """What `check_images` needs, of a manifest that may have other faults."""
    table = read_table(path, REQUIRED, OPTIONAL)
    rows = {"where": map(table.where, range(len(table))), "path": table.optional_paths("path")}
    return pd.DataFrame({**rows, "page": _pages(table, "page"), "person": ""}).query("path != ''")


def _pages(table: Table, column: str) -> Any:
    pages = read_counts(table, column, blank=-1) if column in table else np.full(len(table), -1)
    return pd.array([None if page < 0 else page for page in pages.tolist()], dtype="Int64")


def _frame_numbers(table: Table, column: str) -> IntArray:
    """Names such as frame2 and frame10 give the order too."""
    has_names = all(cell[:1].isalpha() for cell in table.columns[column])
    return read_order(table, column) if has_names else read_counts(table, column)


def _repeats(frames: pd.DataFrame, folder: Path) -> Iterator[InputError]:
    places = frames.assign(path=[os.path.realpath(folder / name) for name in frames["path"]])
    places = places.fillna(dict.fromkeys(["page", "capture_page"], 0))
    for key, what, cure in [
        (["path", "page"], "image", "List each image once"),
        (
            [*LEVELS, "frame"],
            "person, session, recording and frame",
            "Number frames apart, or tell recordings apart with a 'recording' column",
        ),
        *([(CAPTURE, "capture", "List each once")] if "capture" in frames else []),
    ]:
        repeated = places.duplicated(key)
        firsts = places.groupby(key, dropna=False, sort=False)["where"].transform("first")
        for where, first in zip(places["where"][repeated], firsts[repeated], strict=True):
            yield bad_input(where, f"it has the {what} of {first.rpartition(', ')[2]}", cure)


def _path_order(frames: pd.DataFrame) -> pd.Series:
    places = list(zip(map(natural_key, frames["path"]), frames["page"].fillna(0), strict=True))
    order = sorted(range(len(frames)), key=places.__getitem__)
    return frames.iloc[order].groupby(list(LEVELS), dropna=False).cumcount()


def _roles(table: Table, column: str) -> list[str]:
    roles = [role.casefold() for role in table.text(column)]
    first: dict[str, str] = {}
    problems = []
    for row, (person, role) in enumerate(zip(table.optional_text("person"), roles, strict=True)):
        if role not in ROLES:
            guess = nearest(role, ROLES, cutoff=0.4) if role != "test" else "gallery"
            cure = f"Use one of {', '.join(ROLES)}" + (f" (perhaps '{guess}')" if guess else "")
            problems.append(bad_input(table.where(row, column), f"'{role}' is not a role", cure))
        elif person and first.setdefault(person, role) != role:
            cause = f"'{person}' is both '{first[person]}' and '{role}'"
            cure = "Give each person one role, so that no gaze model sees a gallery person"
            problems.append(bad_input(table.where(row, column), cause, cure))
    raise_all(problems)
    return roles


def _gaze(table: Table, notes: list[str]) -> FloatArray:
    """Unit vectors (n, 3), NaN where a frame has no label."""
    forms = [
        read(table, notes)
        for columns, read in ((GAZE, gaze_vectors), (["yaw", "pitch"], _from_angles))
        if _has_all(table, columns)
    ]
    if len(forms) == 2:
        _refuse_rows(
            table,
            angles.angle_between(*forms) > 1,
            "its gaze vector disagrees with its yaw and pitch",
            "Keep one form: x is right, y up and z forward; yaw is right and pitch up",
        )
        return np.where(np.isnan(forms[0]), forms[1], forms[0])
    return forms[0] if forms else np.full((len(table), 3), np.nan)


def _has_all(table: Table, columns: list[str]) -> bool:
    missing = [column for column in columns if column not in table]
    if 0 < len(missing) < len(columns):
        raise bad_input(
            table.path,
            f"the column '{missing[0]}' is missing or empty",
            f"Give all of {', '.join(columns)}, or none",
        )
    return not missing


def gaze_vectors(table: Table, _: list[str] | None = None) -> FloatArray:
    """Unit vectors (n, 3) from the columns gaze_x, gaze_y and gaze_z."""
    vectors = _whole_rows(table, GAZE, read_measured)
    vectors[(vectors == 0).all(axis=1) | np.isin(vectors, SENTINELS).any(axis=1)] = np.nan
    _refuse_rows(
        table,
        np.abs(np.linalg.norm(vectors, axis=1) - 1) > UNIT_TOLERANCE,
        "its gaze is not a unit vector",
        "Normalise it, or leave the cells empty where gaze is unknown",
    )
    _refuse_rows(
        table, vectors[:, 2] < 0, "its gaze points backwards", "Convert it so that z is forward"
    )
    return angles.normalise(vectors)


def _from_angles(table: Table, notes: list[str]) -> FloatArray:
    if table.units.get("yaw", "deg")[:3] != table.units.get("pitch", "deg")[:3]:
        raise bad_input(table.path, "'yaw' and 'pitch' name different units", "Give both the same")
    both = _whole_rows(table, ["yaw", "pitch"], read_degrees)
    both[(both >= 270) & (both <= 360)] -= 360  # as game engines write a turn to the left
    _refuse_rows(
        table,
        (np.abs(both) > 90).any(axis=1),
        "its yaw or pitch is beyond 90 degrees",
        "Give degrees from straight ahead, or leave the cells empty where gaze is unknown",
    )
    known = both[~np.isnan(both)]
    if known.size and np.abs(known).max() < LIKELY_RADIANS and "yaw" not in table.units:
        notes.append(
            f"No yaw or pitch exceeds {LIKELY_RADIANS} degrees. If they are radians, name the "
            "columns 'yaw (rad)' and 'pitch (rad)'."
        )
    return angles.to_vectors(both[:, 0], both[:, 1])


def _whole_rows(
    table: Table, names: list[str], read_column: Callable[[Table, str], FloatArray]
) -> FloatArray:
    problems, values = Problems(), np.empty((len(table), len(names)))
    for i, name in enumerate(names):
        with problems.kept():
            values[:, i] = read_column(table, name)
    raise_all(problems)
    missing = np.isnan(values)
    _refuse_rows(
        table,
        missing.any(axis=1) & ~missing.all(axis=1),
        "only part of its gaze is given",
        "Fill in all of it, or none",
    )
    return values


def _refuse_rows(table: Table, wrong: ArrayLike, cause: str, cure: str) -> None:
    table.refuse(np.flatnonzero(wrong).tolist(), None, cause, cure)
