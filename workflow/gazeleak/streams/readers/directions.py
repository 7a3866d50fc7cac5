"""Gaze and head pose from a table's columns, in our axes. What is doubtful is added to `doubts`."""

import re
from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from gazeleak import angles
from gazeleak.arrays import FloatArray, across
from gazeleak.config.schema.streams import StreamFormat
from gazeleak.io.errors import bad_input
from gazeleak.io.lists import read_lists
from gazeleak.io.numbers import (
    DEGREES_PER_UNIT,
    SENTINELS,
    are_whole,
    read_degrees,
    read_measured,
    without_sentinels,
)
from gazeleak.io.tables import Table
from gazeleak.streams import geometry

LIKELY_RADIANS = 2 * np.pi
RARE = 0.02  # the share of angles that says nothing of their unit
MOST_WILD = 0.2  # the share of angles that may be out of range, and so count as lost
RADIANS = (
    "the {}'s angles are read as degrees, but are as small as radians or shares of a screen would "
    "be (see streams.format.angle_unit and gaze_kind)"
)
BACKWARDS = "the gaze points backwards, so streams.format.axes must say where x, y and z point"
NOT_UNIT = (
    "most vectors of gaze are not of length one, and count as lost; for points that the eye looks "
    "at, set streams.format.gaze_kind to point"
)
SCREEN_CURE = (
    "Give its pixels, size and distance, as --screen 1920x1080,53x30,60 or in streams.format.screen"
)
PIXELS = {"px", "pixel", "pixels"}
ANGLE_NAME = re.compile("yaw|azimuth|angle|deg|rad")
MOSTLY_ON_SCREEN = 0.8  # of the samples
FAR_OFF_SCREEN = 3  # screens from its centre
WHOLE = "the gaze's angles are all whole numbers, as they would be if commas marked decimals too"
UPSIDE_DOWN = (
    "the head is upside down, as it would be if its quaternion's scalar came first "
    "(streams.format.head lists x, y, z, w)"
)


def read_gaze(
    table: Table, names: Sequence[str], layout: StreamFormat, doubts: list[str]
) -> FloatArray:
    """Unit vectors (n, 3), from a place on a screen, two angles, a vector or a quaternion."""
    table, names = _apart(table, names)
    basis = geometry.basis(layout.axes)
    if len(names) == 2:
        gaze = _from_pair(table, names, layout, doubts)
    elif len(names) == 3:
        gaze = _from_vectors(table, names, layout.gaze_kind == "point", doubts) @ basis.T
    else:
        gaze = (basis @ geometry.to_matrices(_unit(table, _scalar_last(names))) @ basis.T)[:, :, 2]
    if layout.gaze_frame == "head" and np.sum(gaze[:, 2] < 0) > np.sum(gaze[:, 2] > 0):
        doubts.append(BACKWARDS)
    return gaze


def _apart(table: Table, names: Sequence[str]) -> tuple[Table, Sequence[str]]:
    """One column of vectors, as a column for each of their parts."""
    if len(names) > 1:
        return table, names
    values = read_lists(table, names[0]) if names[0] in table else np.full((len(table), 4), np.nan)
    if values.shape[1] not in (2, 3, 4):
        place, cause = f"{table.path}, column '{names[0]}'", "it holds no vectors, as (x, y, z)"
        raise bad_input(place, cause, "Name a column for each part in streams.format")
    parts = {f"{names[0]}_{i}": list(map(repr, part)) for i, part in enumerate(values.T.tolist())}
    return replace(table, columns={**table.columns, **parts}), list(parts)


def _from_vectors(
    table: Table, names: Sequence[str], any_length: bool, doubts: list[str]
) -> FloatArray:
    vectors = np.column_stack([read_measured(table, name) for name in names])
    vectors[np.isin(vectors, SENTINELS).any(axis=1) | ~vectors.any(axis=1)] = np.nan
    if any_length:
        return angles.normalise(vectors / np.abs(vectors).max(axis=1, keepdims=True))
    unit = geometry.unit_or_missing(vectors)
    if geometry.present(unit).sum() < geometry.present(vectors).sum() / 2:
        doubts.append(NOT_UNIT)
    return unit


def _from_pair(
    table: Table, names: Sequence[str], layout: StreamFormat, doubts: list[str]
) -> FloatArray:
    units, kind = {table.units.get(name) for name in names}, layout.gaze_kind
    if units <= PIXELS or (kind in ("pixels", "shares") and not units <= set(DEGREES_PER_UNIT)):
        return angles.to_vectors(*_on_screen(table, names, layout).T)
    if kind == "auto" and units == {None} and not ANGLE_NAME.search(names[0]):
        _refuse_shares(table, names)
    signs = [-1 if way in layout.axes else 1 for way in ("left", "down")]
    degrees = _degrees(table, names, layout, "gaze", doubts) * signs
    if kind != "tangent":
        return angles.to_vectors(*degrees.T)
    return angles.normalise(np.column_stack([np.tan(np.radians(degrees)), np.ones(len(degrees))]))


def _on_screen(table: Table, names: Sequence[str], layout: StreamFormat) -> FloatArray:
    """Degrees of visual angle from the screen's centre, along each of its sides."""
    if not (screen := layout.screen):
        cause = "its gaze is a place on a screen, and it does not say how large or far that was"
        raise bad_input(table.path, cause, SCREEN_CURE)
    places = without_sentinels(np.column_stack([read_measured(table, name) for name in names]))
    places[~places.any(axis=1)] = np.nan  # trackers write the very corner when they lose the eye
    if layout.gaze_kind != "shares":
        _refuse_shares(table, names)
    shares = places if layout.gaze_kind == "shares" else places / screen.pixels
    shares[(np.abs(shares - 0.5) > FAR_OFF_SCREEN).any(axis=1)] = np.nan
    return np.asarray(
        np.degrees(np.arctan((shares - 0.5) * screen.size / screen.distance)) * [1, -1]
    )


def _refuse_shares(table: Table, names: Sequence[str]) -> None:
    values = np.column_stack([read_measured(table, name) for name in names])
    values = values[geometry.present(values) & values.any(axis=1)]
    if len(values) and ((values > 0) & (values < 1)).all(axis=1).mean() > MOSTLY_ON_SCREEN:
        raise bad_input(
            f"{table.path}, column '{names[0]}'",
            "its gaze lies between 0 and 1, as shares of a screen or a picture do",
            "Name columns that hold a direction, or set streams.format.gaze_kind to shares and "
            "give the screen; if they are angles after all, set it to angles",
        )


def read_head(
    table: Table, names: Sequence[str], layout: StreamFormat, doubts: list[str]
) -> FloatArray | None:
    """Quaternions (n, 4), from three Euler angles or a quaternion; None if it has neither."""
    missing = [name for name in names if name not in table.columns]
    if len(missing) == len(names):
        return None
    if missing:
        cure = f"Give all of {', '.join(names)}, or none"
        raise bad_input(table.path, f"the column '{missing[0]}' is missing", cure)
    table, names = _apart(table, names)
    if len(names) == 2:
        cure = "Name three Euler angles or a quaternion in streams.format.head"
        raise bad_input(table.path, "two values give no pose of the head", cure)
    if len(names) == 3:
        degrees = _degrees(table, names, layout, "head", doubts)
        matrices = geometry.euler_to_matrices(degrees, layout.euler_order)
    else:
        matrices = geometry.to_matrices(_unit(table, _scalar_last(names)))
    basis = geometry.basis(layout.head_axes or layout.axes)
    matrices = basis @ matrices @ basis.T
    uprightness = matrices[geometry.present(matrices), 1, 1]
    if len(names) == 4 and len(uprightness) and np.median(uprightness) < -0.5:
        doubts.append(UPSIDE_DOWN)
    return geometry.to_quaternions(matrices)


def _unit(table: Table, names: Sequence[str]) -> FloatArray:
    return geometry.unit_or_missing(np.column_stack([read_measured(table, n) for n in names]))


def _scalar_last(names: Sequence[str]) -> Sequence[str]:
    """Names such as qw, qx, qy, qz say for themselves that the scalar was listed first."""
    letters = ["".join(column) for column in zip(*names, strict=False)]
    return [*names[1:], names[0]] if "wxyz" in letters else names


def _degrees(
    table: Table, names: Sequence[str], layout: StreamFormat, what: str, doubts: list[str]
) -> FloatArray:
    degrees = np.column_stack([read_degrees(table, name, layout.angle_unit) for name in names])
    scales = {DEGREES_PER_UNIT[table.units.get(name, layout.angle_unit)] for name in names}
    if len(scales) > 1 and (bare := [name for name in names if name not in table.units]):
        cause = "it names no unit, and the angle beside it another than angle_unit"
        raise bad_input(f"{table.path}, column '{bare[0]}'", cause, "Give each its unit")
    wild = np.abs(degrees) > (720 if what == "head" else 360)
    if what == "gaze":
        wild[:, 1] |= np.abs(np.abs(degrees[:, 1]) - 180) < 90 - 1e-7  # no eye looks over its top
    known, is_wild = geometry.present(degrees), across(np.logical_or, wild)
    # Any one value, however wild, may be a tracker's way to say that it has none.
    if is_wild.any() and len(np.unique(degrees[is_wild], axis=0)) > max(1, MOST_WILD * known.sum()):
        row, column = np.argwhere(wild)[0].tolist()
        raise bad_input(
            table.where(row, names[column]),
            f"it would be {degrees[row, column]:.0f} degrees, and many more are out of range",
            "Check streams.format.angle_unit; for pixels, set gaze_kind and give the screen",
        )
    degrees[is_wild] = np.nan

    sizes = np.abs(degrees.compress(known & ~is_wild, axis=0))
    is_assumed = not set(names) & set(table.units) and DEGREES_PER_UNIT[layout.angle_unit] == 1
    if is_assumed and np.sum(sizes > LIKELY_RADIANS) <= RARE * sizes.size < np.sum(sizes > 0):
        doubts.append(RADIANS.format(what))
    if what == "gaze" and table.delimiter == "," and sizes.any() and are_whole(sizes):
        doubts.append(WHOLE)
    return degrees
