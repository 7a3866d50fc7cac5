"""Gaze and head pose from a table's columns, in our axes. What is doubtful is added to `doubts`."""

from collections.abc import Sequence

import numpy as np

from gazeleak import angles
from gazeleak.arrays import FloatArray
from gazeleak.config.schema.streams import StreamFormat
from gazeleak.io.errors import bad_input
from gazeleak.io.numbers import DEGREES_PER_UNIT, read_degrees, read_measured
from gazeleak.io.tables import Table
from gazeleak.streams import geometry

LIKELY_RADIANS = 2 * np.pi
MOST_WILD = 0.2  # the share of angles that may be out of range, and so count as lost
RADIANS = (
    "the {}'s angles are read as degrees, but are as small as radians would be (see "
    "streams.format.angle_unit)"
)
WHOLE = "the gaze's angles are all whole numbers, as they would be if commas marked decimals too"
UPSIDE_DOWN = (
    "the head is upside down, as it would be if its quaternion's scalar came first "
    "(streams.format.head lists x, y, z, w)"
)


def read_gaze(
    table: Table, names: Sequence[str], layout: StreamFormat, doubts: list[str]
) -> FloatArray:
    """Unit vectors (n, 3), from two angles, a vector or a quaternion."""
    basis = geometry.basis(layout.axes)
    if len(names) == 2:
        yaw, pitch = _degrees(table, names, layout, "gaze", doubts).T
        return angles.to_vectors(yaw, pitch)
    if len(names) == 3:
        return _unit(table, names) @ basis.T
    return (basis @ geometry.to_matrices(_unit(table, _scalar_last(names))) @ basis.T)[:, :, 2]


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
    if len(names) == 3:
        degrees = _degrees(table, names, layout, "head", doubts)
        matrices = geometry.euler_to_matrices(degrees, layout.euler_order)
    else:
        matrices = geometry.to_matrices(_unit(table, _scalar_last(names)))
    basis = geometry.basis(layout.axes)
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
        wild[:, 1] |= np.cos(np.radians(degrees[:, 1])) < -1e-9  # no eye looks over its own top
    known = geometry.present(degrees)
    # Any one value, however wild, may be a tracker's way to say that it has none.
    if len(np.unique(degrees[wild.any(axis=1)], axis=0)) > max(1, MOST_WILD * known.sum()):
        row, column = np.argwhere(wild)[0].tolist()
        raise bad_input(
            table.where(row, names[column]),
            f"it would be {degrees[row, column]:.0f} degrees, and many more are out of range",
            "Check streams.format.angle_unit, and that these are not pixels",
        )
    degrees[wild.any(axis=1)] = np.nan

    sizes = np.abs(degrees[geometry.present(degrees)])
    is_assumed = not set(names) & set(table.units) and DEGREES_PER_UNIT[layout.angle_unit] == 1
    if is_assumed and sizes.size and 0 < sizes.max() <= LIKELY_RADIANS:
        doubts.append(RADIANS.format(what))
    if what == "gaze" and table.delimiter == "," and sizes.any() and not np.any(sizes % 1):
        doubts.append(WHOLE)
    return degrees
