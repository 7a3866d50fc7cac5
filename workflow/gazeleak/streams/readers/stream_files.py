"""Stream files that have a header: any columns, units and axes, as a `StreamFormat` maps them."""

import re
from collections.abc import Sequence
from contextlib import suppress
from pathlib import Path

import numpy as np

from gazeleak.arrays import FloatArray, IntArray
from gazeleak.config.schema.streams import StreamFormat
from gazeleak.io.errors import InputError, bad_input, some_of
from gazeleak.io.headers import column_name
from gazeleak.io.numbers import read_flags
from gazeleak.io.tables import Table, read_table
from gazeleak.streams import geometry
from gazeleak.streams.cleaning import clocks
from gazeleak.streams.cleaning.placeholders import stand_ins
from gazeleak.streams.readers import directions
from gazeleak.streams.readers.corpus import Stream, Track

# Under their standard names these may be absent. A name that the user chose must exist.
STANDARD = {"valid", "head_qx", "head_qy", "head_qz", "head_qw"}
VECTOR, ANGLES = ["gaze_x", "gaze_y", "gaze_z"], ["yaw", "pitch"]
# Beside a roll, or any other column of gaze, yaw and pitch may be the head's.
NOT_THE_EYES = re.compile(r".*(gaze|eye.|.eye).*|roll(_[a-z]+)?")
UNREAD_VALIDITY = "a column seems to hold validity, but streams.format.valid does not name it"


def read_stream(
    path: Path, head_path: Path | None, layout: StreamFormat, has_spans: bool = False
) -> Stream:
    """One file of gaze, with the head's pose from it or from a file with its own clock."""
    head_names, (time,) = _names(layout.head or []), _names([layout.time])
    chosen = _names([layout.valid, layout.eye]) + ([] if head_path else head_names)
    needs_head = layout.gaze_frame != "head" and not head_path
    required = [
        name for name in chosen if name not in STANDARD or (needs_head and name in head_names)
    ]
    table, gaze_names = _open(path, [time, *required], _names(layout.gaze), chosen)
    doubts, is_fixed = list(table.doubts), has_spans or head_path is not None

    seconds = clocks.read_seconds(table, time, layout.time_unit)
    values = directions.read_gaze(table, gaze_names, layout, doubts)
    if layout.valid and column_name(layout.valid) in table:
        values[~read_flags(table, column_name(layout.valid))] = np.nan
    elif layout.valid and any("valid" in name for name in table.columns if name in table):
        doubts.append(UNREAD_VALIDITY)

    eyes, tracks = _rows_by_eye(table, layout), []
    for rows in eyes:
        track = Track(seconds[rows], values[rows])
        tracks.append(Track(clocks.run_on(track, table, time, is_fixed, rows), track.values))
        if not np.array_equal(tracks[-1].time, track.time, equal_nan=True):
            doubts.append(clocks.JOINED)
    gaze = tracks[0] if len(tracks) == 1 else _mean_of(*tracks)

    if head_path:
        table = read_table(head_path, [time, *head_names], optional=(), is_log=True)
        doubts += table.doubts
    head = None
    if (pose := directions.read_head(table, head_names, layout, doubts)) is not None:
        if head_path:
            own = Track(clocks.read_seconds(table, time, layout.time_unit), pose)
            head = Track(clocks.run_on(own, table, time, is_fixed=True), pose)
        else:
            head = Track(gaze.time, pose[eyes[0]])
    return Stream(gaze, layout.gaze_frame, head, doubts)


def _names(columns: Sequence[str | None]) -> list[str]:
    return [column_name(column) for column in columns if column]


def _open(
    path: Path, required: Sequence[str], gaze: Sequence[str], optional: Sequence[str]
) -> tuple[Table, Sequence[str]]:
    """The table and its columns of gaze, which under the standard names may be either form."""
    try:
        return read_table(path, [*required, *gaze], optional, is_log=True), gaze
    except InputError:
        if gaze == VECTOR:
            with suppress(InputError):
                table = read_table(path, [*required, *ANGLES], optional, is_log=True)
                if not any(map(NOT_THE_EYES.fullmatch, set(table.columns) - set(required))):
                    return table, ANGLES
        raise


def _rows_by_eye(table: Table, layout: StreamFormat) -> list[IntArray]:
    if not layout.eye or not len(table):
        return [np.arange(len(table))]
    eyes = np.array(table.text(column := column_name(layout.eye)))
    if len(names := np.unique(eyes).tolist()) > 2:
        cause = f"it has {len(names)} values ({some_of(names)}), where two eyes have two"
        raise bad_input(f"{table.path}, column '{column}'", cause, "Name another column of eyes")
    return [np.flatnonzero(eyes == name) for name in names]


def _mean_of(first: Track, second: Track) -> Track:
    """The mean of both eyes, on the first eye's clock; one eye alone where the other was lost."""
    order = np.argsort(second.time, kind="stable")
    time, others = first.time, second.time[order]
    nearest = np.searchsorted((others[1:] + others[:-1]) / 2, time).clip(max=len(others) - 1)
    period = np.nanmedian(np.diff(others)) if len(others) > 1 else 0.0
    is_near = np.abs(others[nearest] - time) <= period
    own, partner = _tracked(first), _tracked(second)[order[nearest]]
    partner[~is_near] = np.nan
    mean = np.where(np.isnan(own), partner, np.where(np.isnan(partner), own, (own + partner) / 2))
    return Track(time, geometry.unit_or_missing(mean))


def _tracked(eye: Track) -> FloatArray:
    """Cleaning could no longer see a stand-in once it was mixed with the other eye."""
    rows = np.flatnonzero(geometry.present(eye.values))
    rows = rows[np.argsort(eye.time[rows], kind="stable")]
    values = eye.values.copy()
    values[rows[stand_ins(values[rows])]] = np.nan
    return values
