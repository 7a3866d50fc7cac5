"""Stream files: any columns, units and axes, as a `StreamFormat` maps them."""

import re
from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path

import numpy as np

from gazeleak.arrays import FloatArray, IntArray
from gazeleak.config.schema.streams import StreamFormat
from gazeleak.io.errors import InputError, MissingColumnError, bad_input, some_of
from gazeleak.io.headers import column_name, whole_name
from gazeleak.io.tables import Table
from gazeleak.streams import geometry
from gazeleak.streams.cleaning import clocks
from gazeleak.streams.cleaning.placeholders import Runs
from gazeleak.streams.readers import directions, exports
from gazeleak.streams.readers.corpus import Stream, Track
from gazeleak.streams.readers.rows import chosen_rows, plain_label, tracked

# Under their standard names these may be absent. A name that the user chose must exist.
STANDARD = {"valid", "head_qx", "head_qy", "head_qz", "head_qw"}
VECTOR, ANGLES = ["gaze_x", "gaze_y", "gaze_z"], ["yaw", "pitch"]
# Beside a roll, or any other column of gaze, yaw and pitch may be the head's.
NOT_THE_EYES = re.compile(r".*(gaze|eye.|.eye).*|roll(_[a-z]+)?")


def read_stream(
    path: Path, head_path: Path | None, given: StreamFormat, has_spans: bool = False
) -> Stream:
    """One file of gaze, with the head's pose from it or from a file with its own clock."""
    start = exports.beginning(path)
    device = exports.device_of(start, given.device)
    try:
        stream = _read(path, head_path, exports.with_device(given, device), given, start, has_spans)
    except MissingColumnError as error:
        if not device or given.gaze == VECTOR:
            raise
        advice = f"Without streams.format.gaze, it would be read as an export of '{device.name}'."
        raise InputError(f"{error.lines[0]} {advice}") from None
    if device and given.device == "auto":
        recognised = f"the header is that of the device '{device.name}', whose conventions are used"
        return replace(stream, doubts=[recognised, *stream.doubts])
    return stream


def _read(
    path: Path,
    head_path: Path | None,
    layout: StreamFormat,
    given: StreamFormat,
    start: str,
    has_spans: bool,
) -> Stream:
    """The columns that the user has `given` must exist. Those that a device adds need not."""
    head_names, time = _names(layout.head or []), column_name(layout.time)
    if exports.squeezed(layout.time.encode()) in start and layout.time.endswith((")", "]")):
        time = whole_name(layout.time)

    def columns(of: StreamFormat) -> list[str]:
        head = [] if head_path else of.head or []
        return _names([of.valid, of.eye, of.blink, of.person, *of.rows, *head])

    needs_head = layout.gaze_frame != "head" and not head_path
    required = [name for name in columns(given) if name not in STANDARD] + head_names * needs_head
    table, gaze_names = _open(path, start, [time, *required], _names(layout.gaze), columns(layout))
    table = chosen_rows(table, layout)
    doubts, is_fixed = list(table.doubts), has_spans or head_path is not None
    seconds = clocks.read_seconds(table, time, layout.time_unit)
    values = directions.read_gaze(table, gaze_names, layout, doubts)
    values[~tracked(table, layout, doubts)] = np.nan
    eyes, tracks = _rows_by_eye(table, layout), []
    for rows in eyes:
        track = Track(seconds[rows], values.take(rows, axis=0))
        tracks.append(Track(clocks.run_on(track, table, time, is_fixed, rows), track.values))
        if not np.array_equal(tracks[-1].time, track.time, equal_nan=True):
            doubts.append(clocks.JOINED)
    gaze = tracks[0] if len(tracks) == 1 else _mean_of(*tracks)

    if head_path:
        table = exports.read_export(
            head_path, exports.beginning(head_path), [time, *head_names], ()
        )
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
    path: Path, start: str, required: Sequence[str], gaze: Sequence[str], optional: Sequence[str]
) -> tuple[Table, Sequence[str]]:
    """The table and its columns of gaze, which under the standard names may be either form."""
    forms, failure = [gaze, ANGLES] if gaze == VECTOR else [gaze], InputError()
    for form in reversed(forms) if "yaw" in start and "gazex" not in start else forms:
        try:
            table = exports.read_export(path, start, [*required, *form], optional)
        except MissingColumnError as error:
            failure = error if form is gaze else failure
            continue
        others = set(table.columns) - set(required)
        if form is gaze or not any(map(NOT_THE_EYES.fullmatch, others)):
            return table, form
    cure = "Name its device, or its columns in streams.format"
    raise MissingColumnError(
        *(line.replace("Add or rename columns", cure) for line in failure.lines)
    )


def _rows_by_eye(table: Table, layout: StreamFormat) -> list[IntArray]:
    if not layout.eye or not len(table):
        return [np.arange(len(table))]
    cells = table.text(column := column_name(layout.eye))
    plain = {cell: plain_label(cell) for cell in set(cells)}
    eyes = np.array([plain[cell] for cell in cells])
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
    values[rows[Runs(values[rows]).stand_ins()]] = np.nan
    return values
