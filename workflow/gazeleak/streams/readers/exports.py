"""A tracker's export as a table, whichever kind of file it is, and the device that wrote it."""

import json
import re
from collections.abc import Collection, Sequence
from dataclasses import replace
from functools import lru_cache
from itertools import filterfalse
from pathlib import Path
from typing import Any

import pyarrow as pa
import pyarrow.compute as pc

from gazeleak.config.devices import DEVICES, Device
from gazeleak.config.schema.streams import StreamFormat
from gazeleak.io.arrow_tables import as_text, read_arrow
from gazeleak.io.errors import MissingColumnError, bad_input, decoding, some_of
from gazeleak.io.folders import sidecar_of
from gazeleak.io.headers import column_name, name_columns
from gazeleak.io.sheets import MAX_ROWS
from gazeleak.io.tables import Table, read_headerless, read_table
from gazeleak.io.text import first_bytes, read_text

KEPT = b"abcdefghijklmnopqrstuvwxyz0123456789\r\n"
DROPPED = bytes(set(range(256)) - set(KEPT))
HEADER_LINES = 200
ASC_SAMPLE = re.compile(r"([0-9.]+)\s+(\S+)\s+(\S+)\s")
(EYELINK,) = (device for device in DEVICES if device.name == "eyelink")
# An entry's keys that describe its own columns, and so are void where the user names others.
DESCRIBING = {
    "time": ["time_unit"],
    "gaze": ["gaze_kind", "angle_unit", "axes"],
    "valid": ["valid_codes", "min_confidence"],
}


def squeezed(text: bytes) -> str:
    """A file's letters, digits and line ends, which read alike in every accepted encoding."""
    return text.lower().translate(None, DROPPED).decode()


def beginning(path: Path) -> str:
    """The file's first lines that have words, squeezed. In BIDS, the header is in another file."""
    names = _bids(path).get("Columns")
    text = squeezed(f"BIDS columns: {names}".encode() if names else first_bytes(path))
    return "\n".join(filterfalse(str.isdecimal, text.splitlines()[:HEADER_LINES]))


@lru_cache  # the files of one study mostly begin alike
def device_of(start: str, name: str) -> Device | None:
    """`start` is a file's `beginning`, and `name` is the config's `device`."""
    entries = [device for device in DEVICES if name in ("auto", device.name)]
    found = (device for device in entries if _fits(device, start))
    return next(found, entries[-1] if entries and name != "auto" else None)


def _fits(device: Device, start: str) -> bool:
    marks = device.header.split()
    return any(all(re.search(mark, line) for mark in marks) for line in start.splitlines())


def with_device(layout: StreamFormat, device: Device | None) -> StreamFormat:
    """The device's entry, under whatever keys the user has changed."""
    if not device:
        return layout
    given, entry = layout.model_dump(exclude_defaults=True), dict(device.format)
    # All of a device's vectors have the same axes.
    both_vectors = len(given.get("gaze", ())) == len(entry["gaze"]) == 3
    for key, describing in DESCRIBING.items():
        is_other = key in given and _named(given[key]) != _named(entry.get(key, key))
        if is_other and not (key == "gaze" and both_vectors):
            entry = {name: value for name, value in entry.items() if name not in describing}
    if "euler_order" in given:
        entry.pop("head_axes", None)
    if "gaze" in given:  # a mapping of the user's own is corrected, but gains no head pose
        entry.pop("head", None)
    if given.get("valid_codes") or "min_confidence" in given:
        entry |= {"valid_codes": [], "min_confidence": None}
    rows = {**entry.get("rows", {}), **layout.rows}
    return StreamFormat.model_validate(entry | given | {"rows": rows})


def _named(columns: str | Sequence[str] | None) -> list[str]:
    return [
        column_name(name) for name in ([columns] if isinstance(columns, str) else columns or [])
    ]


def read_export(
    path: Path, start: str, required: Sequence[str], optional: Collection[str]
) -> Table:
    """Read a log as `read_table` does, even from a file that is no table with a header."""
    if "Columns" in (about := _bids(path)):
        names = [column_name(str(name)) for name in about["Columns"]]
        units = {column_name(n): u["Units"].casefold() for n, u in about.items() if _has_unit(u)}
        table = replace(read_headerless(path, names, "\t"), units=units)
    elif _fits(EYELINK, start):
        table = _read_asc(path)
    elif (stored := read_arrow(path)) is not None:
        table = _spelt_out(path, stored, {*required, *optional})
    else:
        return read_table(path, required, optional, is_log=True)
    if missing := [name for name in required if name not in table.columns]:
        cause = f"it lacks the column '{missing[0]}' (it has {some_of(table.columns, 12)})"
        raise MissingColumnError(bad_input(path, cause, "Name its columns in streams.format"))
    return table


def _has_unit(described: Any) -> bool:
    return isinstance(described, dict) and isinstance(described.get("Units"), str)


def _bids(path: Path) -> dict[str, Any]:
    """What the JSON file beside a BIDS table says of it; nothing for any other file."""
    if not (sidecar := sidecar_of(path)):
        return {}
    with decoding(sidecar, "it is not JSON that describes the table beside it", "Correct it"):
        return dict(json.loads(read_text(sidecar)))


def _read_asc(path: Path) -> Table:
    """EyeLink's lines of samples, and in each the first eye. All other lines are passed over."""
    text = read_text(path)
    if max(map(text.count, "\r\n")) > MAX_ROWS:
        raise bad_input(path, f"it has over {MAX_ROWS:,} rows", "Split it")
    if set(re.findall(r"[\r\n]SAMPLES\s+(\w+)", f"\n{text}")) != {"GAZE"}:
        cause = "it is an EyeLink file without samples of gaze on the screen"
        raise bad_input(path, cause, "Convert the EDF file again, with edf2asc -sg")
    lines = enumerate(text.splitlines(), start=1)
    rows = {number: found for number, line in lines if (found := ASC_SAMPLE.match(line))}
    names = enumerate(["time", "x", "y"], start=1)
    return Table(path, {name: [row[i] for row in rows.values()] for i, name in names}, {}, [*rows])


def _spelt_out(path: Path, stored: pa.Table, wanted: Collection[str]) -> Table:
    """The wanted columns as text. A list `gd` also answers to `gd_x`, `gd_y`, `gd_z` and `gd_w`."""
    names, units = name_columns(stored.column_names, wanted)
    columns: dict[str, Sequence[str]] = {}
    for name, column in zip(names, stored.columns, strict=True):
        with decoding(path, f"its column '{name}' holds neither text nor numbers", "Correct it"):
            if not pa.types.is_nested(column.type):
                columns[name] = as_text(column)
                continue
            lists = column.to_pylist() if name in wanted else [None] * len(stored)
            columns[name] = [str(each or "") for each in lists]
            for i, part in enumerate(f"{name}_{axis}" for axis in "xyzw"):
                if part in wanted:
                    columns[part] = as_text(pc.list_element(column, i))
    return Table(path, columns, units, range(1, len(stored) + 1))
