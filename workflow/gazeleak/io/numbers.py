"""Numbers from the text cells of a table."""

import re
from collections.abc import Sequence
from datetime import UTC, datetime
from itertools import islice
from typing import Any

import numpy as np

from gazeleak.arrays import BoolArray, FloatArray, IntArray
from gazeleak.io.errors import InputError, bad_input
from gazeleak.io.ordering import natural_key
from gazeleak.io.sheets import Cells
from gazeleak.io.tables import MISSING, Table

TRUE = frozenset({"1", "1.0", "1,0", "true", "yes", "valid"})
FALSE = frozenset({"0", "0.0", "0,0", "false", "no", "invalid"})
SENTINELS = (-32768.0, 1e8)  # which trackers write for a value that they lack
NUMBER = re.compile(r"[+-]?([0-9]+\.?[0-9]*|\.[0-9]+)(e[+-]?[0-9]+)?")
GROUPED = re.compile(r"[+-]?[1-9][0-9]{0,2},[0-9]{3}")
PADDED = re.compile(r"0[0-9]+")
SECONDS_PER_UNIT = {
    **dict.fromkeys(["s", "sec", "secs", "seconds"], 1.0),
    **dict.fromkeys(["ms", "msec", "milliseconds"], 1e-3),
    **dict.fromkeys(["us", "\N{GREEK SMALL LETTER MU}s", "microseconds"], 1e-6),
    **dict.fromkeys(["ns", "nanoseconds"], 1e-9),
    **dict.fromkeys(["ticks", "100ns"], 1e-7),
}
DEGREES_PER_UNIT = {
    **dict.fromkeys(["deg", "degree", "degrees", "°"], 1.0),
    **dict.fromkeys(["rad", "radian", "radians"], 180 / np.pi),
}


def read_numbers(table: Table, column: str) -> FloatArray:
    """A column as float64, with NaN for missing values. A decimal comma is read as a point."""
    if (plain := _plain_numbers(table.columns[column])) is not None:
        return plain
    cells = [cell.casefold().replace("\N{MINUS SIGN}", "-") for cell in table.columns[column]]
    if any("," in cell for cell in cells):
        _check_decimal_commas(table, column, cells)
        cells = [cell.replace(",", ".") for cell in cells]
    values = np.array([float(cell) if NUMBER.fullmatch(cell) else np.nan for cell in cells])
    table.refuse(
        (row for row in np.flatnonzero(~np.isfinite(values)).tolist() if cells[row] not in MISSING),
        column,
        "'{}' is not a number",
        "Write a plain number, without unit or thousands separator",
    )
    return values


def read_measured(table: Table, column: str) -> FloatArray:
    """Numbers that nobody pads with zeros. Between commas, `05` is the decimals of `1,05`."""
    values = read_numbers(table, column)
    if table.delimiter == "," and are_whole(values):
        padded = (row for row, cell in enumerate(table.columns[column]) if PADDED.fullmatch(cell))
        cause = "'{}' looks like the decimals of the cell before it"
        cure = "If commas mark decimals, save it with points, or with semicolons between cells"
        table.refuse(islice(padded, 1), column, cause, cure)
    return values


def are_whole(values: FloatArray) -> bool:
    """Whether no value has decimals. Missing ones do not count."""
    return not np.any(values > np.floor(values))


def without_sentinels(values: FloatArray) -> FloatArray:
    """Values (n, ...) with NaN for a sentinel that lies far beyond all else in its column."""
    marked = np.isin(values, SENTINELS)
    if not marked.any():
        return values
    others = ~marked & ~np.isnan(values)
    low = np.min(values, axis=0, where=others, initial=np.inf)
    high = np.max(values, axis=0, where=others, initial=-np.inf)
    is_far = np.maximum(low - values, values - high) > high - low
    return np.where(marked & is_far, np.nan, values)


def read_order(table: Table, column: str) -> IntArray:
    """Each row's rank in time, from numbers, dates, or names that differ only in their digits."""
    cells = table.columns[column]
    try:
        numbers = without_sentinels(read_numbers(table, column))
        keys: list[Any] = [None if v != v else v for v in numbers.tolist()]
    except InputError:
        keys = list(map(_moment, cells))
        if None in keys and _are_numbered(cells):
            keys = [natural_key(cell)[0][1::2] for cell in cells]
        elif not any(keys) and any(NUMBER.fullmatch(cell.replace(",", ".")) for cell in cells):
            raise
    table.refuse(
        (row for row, key in enumerate(keys) if key is None),
        column,
        "'{}' is missing, or neither a number nor a date like 2026-01-31 12:00",
        "Give every row its place in time",
    )
    ranks = {key: rank for rank, key in enumerate(sorted(set(keys)))}
    return np.array([ranks[key] for key in keys])


def _moment(cell: str) -> datetime | None:
    try:
        moment = datetime.fromisoformat(cell)
    except ValueError:
        return None
    return moment if moment.tzinfo else moment.replace(tzinfo=UTC)


def _are_numbered(cells: Sequence[str]) -> bool:
    """Whether names count up, as frame2 and frame10 do. Longer digits could be 31/01/2026."""
    shapes = {re.sub("[0-9]+", "0", cell.casefold()) for cell in cells}
    return len(shapes) == 1 and shapes.pop().count("0") == 1 and "," not in cells[0]


def read_counts(table: Table, column: str, blank: int | None = None) -> IntArray:
    """A column of whole numbers from zero up. Missing ones become `blank`, or are refused."""
    values = read_numbers(table, column)
    wrong = ~((values >= 0) & (values < 2**53) & (values == np.round(values)))
    if blank is not None:
        wrong &= ~np.isnan(values)
        values[np.isnan(values)] = blank
    cause = "'{}' is not a whole number from 0 up"
    table.refuse(np.flatnonzero(wrong).tolist(), column, cause, "Correct the cell")
    return values.astype(np.int64)


def read_degrees(table: Table, column: str, unit: str = "deg") -> FloatArray:
    """A column of angles, as degrees. A unit in its header overrides `unit`."""
    unit = table.units.get(column, unit)
    if unit not in DEGREES_PER_UNIT:
        raise bad_input(
            f"{table.path}, column '{column}'",
            f"'{unit}' is not a unit of angle",
            "Give it in (deg) or (rad)",
        )
    values = read_measured(table, column)
    return np.where(np.isin(values, SENTINELS), np.nan, values) * DEGREES_PER_UNIT[unit]


def seconds_per_unit(table: Table, column: str, unit: str = "s") -> float:
    """Of a column of times. A unit in its header overrides `unit`."""
    unit = table.units.get(column, unit)
    if unit not in SECONDS_PER_UNIT:
        place = f"{table.path}, column '{column}'"
        raise bad_input(place, f"'{unit}' is not a unit of time", "Use s, ms, us, ns or ticks")
    return SECONDS_PER_UNIT[unit]


def read_flags(table: Table, column: str, cure: str = "Write 1 or 0") -> BoolArray:
    """A column of true and false, or 1 and 0. A missing value is false."""
    cells = [cell.casefold() for cell in table.columns[column]]
    wrong = {c for c in set(cells) - TRUE - FALSE - MISSING if not _is_sentinel(c)}
    rows = (row for row, cell in enumerate(cells) if cell in wrong)
    table.refuse(islice(rows, 1), column, "'{}' is neither true nor false", cure)
    return np.array([cell in TRUE for cell in cells], dtype=bool)


def _is_sentinel(cell: str) -> bool:
    return bool(NUMBER.fullmatch(cell := cell.replace(",", "."))) and float(cell) in SENTINELS


def _plain_numbers(cells: Sequence[str]) -> FloatArray | None:
    """The quick way, for a column that holds nothing but ordinary numbers and empty cells."""
    import pyarrow as pa  # too slow to import for the Snakefile
    import pyarrow.compute as pc

    text = cells.array if isinstance(cells, Cells) else pa.chunked_array([cells], pa.string())
    try:
        is_empty = pc.equal(text, "")
        filled = pc.if_else(is_empty, None, text) if pc.any(is_empty).as_py() else text
        numbers = filled.cast(pa.float64())
    except pa.ArrowInvalid:
        return None
    values = np.array(numbers.to_numpy())
    odd = pc.unique(text.filter(pc.invert(pc.is_finite(numbers)))).to_pylist()
    return values if all(cell.casefold() in MISSING for cell in odd) else None


def _check_decimal_commas(table: Table, column: str, cells: list[str]) -> None:
    """Refuse commas that might separate thousands."""
    with_comma = [row for row, cell in enumerate(cells) if "," in cell]
    has_points = any("." in cell and cell not in MISSING for cell in cells)
    if has_points or all(GROUPED.fullmatch(cells[row]) for row in with_comma):
        raise bad_input(
            table.where(with_comma[0], column),
            f"the comma in '{cells[with_comma[0]]}' could mark decimals or thousands",
            "Write numbers with a decimal point and no thousands separator",
        )
