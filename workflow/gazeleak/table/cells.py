"""An audit table's cells, from text, from a table with types, or from arrays."""

import math
from collections.abc import Collection, Sequence
from contextlib import suppress
from dataclasses import dataclass, field, replace
from pathlib import Path

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from gazeleak.arrays import FloatArray
from gazeleak.io.arrow_tables import as_text, read_arrow
from gazeleak.io.errors import InputError, bad_input, some_of
from gazeleak.io.headers import column_name, name_columns
from gazeleak.io.lists import holds_lists, read_lists
from gazeleak.io.numbers import read_numbers
from gazeleak.io.sheets import DELIMITERS
from gazeleak.io.tables import Table, read_headerless, read_table
from gazeleak.io.text import ZIP, first_bytes
from gazeleak.table.array_files import read_arrays


@dataclass(frozen=True)
class Cells:
    """Floats and lists are numbers, (n,) or (n, d). Everything else is text until it is read."""

    table: Table
    floats: dict[str, FloatArray]
    names: list[str]
    _numbers: dict[str, FloatArray] = field(default_factory=dict)

    def numbers(self, name: str) -> FloatArray:
        if name not in self._numbers:
            is_text = name not in self.floats
            self._numbers[name] = read_numbers(self.table, name) if is_text else self.floats[name]
        return self._numbers[name]

    def numbers_or_none(self, name: str) -> FloatArray | None:
        try:
            return self.numbers(name)
        except InputError:
            return None

    def as_text(self, names: Sequence[str]) -> Table:
        """The table, with any of these columns that hold floats as text too."""
        columns = dict(self.table.columns)
        for name in set(names) & set(self.floats) - set(columns):
            if self.floats[name].ndim > 1:
                raise bad_input(self.table.where(0, name), "it holds lists", "Name another column")
            columns[name] = ["" if v != v else f"{v:.17g}" for v in self.floats[name].tolist()]
        return Table(self.table.path, columns, self.table.units, self.table.lines)


def read_cells(
    path: Path, person: str, labels: Path | None = None, roles: Collection[str] = ()
) -> Cells:
    """`labels` is a table with a row for each of the file's, and gives the columns of `roles`."""
    arrays = read_arrays(path)
    if (stored := read_arrow(path) if arrays is None else arrays) is not None:
        cells = _typed(path, stored, person)
    elif labels:
        cure = "Save the values with numpy.save, or put the labels into the table"
        raise bad_input(path, "--labels is for arrays and Parquet, and this is neither", cure)
    else:
        table = read_table(path, [person])
        cells = Cells(table, {}, list(table.columns))
    for name in cells.table.columns:
        if holds_lists(cells.table, name):
            with suppress(InputError):  # which is raised again if the column is audited
                cells.floats[name] = read_lists(cells.table, name)
    if labels:
        return _labelled(cells, _read_labels(labels, person), roles)
    if person not in cells.names:
        cause = f"it lacks the column '{person}' (it has {some_of(cells.names, 12)})"
        cure = (
            "Name that column with --person, or give --labels a table that says whose each row is"
        )
        raise bad_input(path, cause, cure)
    return cells


def _read_labels(path: Path, person: str) -> Cells:
    """A file of one column holds the people, with or without a heading."""
    start = first_bytes(path)
    if start.startswith(b"\x93NUMPY"):
        return _typed(path, pa.table(read_arrays(path), names=[person]), person)
    if start.startswith((ZIP, b"PAR1", b"ARROW1")) or set(start) & set(DELIMITERS.encode()):
        return read_cells(path, person)
    table = read_headerless(path, [person], ",")
    skipped = int(column_name(next(iter(table.columns[person]), "")) == person)
    names = {person: table.columns[person][skipped:]}
    return Cells(replace(table, columns=names, lines=table.lines[skipped:]), {}, [person])


def _labelled(cells: Cells, labels: Cells, roles: Collection[str]) -> Cells:
    if len(labels.table) != len(cells.table):
        cause = (
            f"it has {len(labels.table):,} rows, and {cells.table.path} has {len(cells.table):,}"
        )
        cure = "Give a row for each, in the same order, under the heading person"
        raise bad_input(labels.table.path, cause, cure)
    taken = [name for name in labels.names if name in roles]
    given = labels.as_text(taken).columns
    text = cells.table.columns | {name: given[name] for name in taken}
    floats = {name: values for name, values in cells.floats.items() if name not in taken}
    doubts = list(labels.table.doubts)
    if others := [name for name in labels.names if name not in taken]:
        doubts.append(f"{len(others)} columns of the labels have no role, and are not read")
    table = replace(labels.table, columns=text, doubts=doubts)
    return Cells(table, floats, list(dict.fromkeys([*taken, *cells.names])))


def _typed(path: Path, stored: pa.Table, person: str) -> Cells:
    names, _ = name_columns(stored.column_names, [person])
    if len(set(names)) < len(names) or not len(stored):
        cause = f"it needs rows, and no name twice (it has {some_of(names, 12)})"
        raise bad_input(path, cause, "Add rows, or rename columns")
    text: dict[str, Sequence[str]] = {}
    floats = {}
    for name, column in zip(names, stored.columns, strict=True):
        if not name or name.startswith("__index_level_"):
            continue
        try:
            plain = _plain(column.combine_chunks())
            if pa.types.is_floating(plain.type) or pa.types.is_nested(plain.type):
                floats[name] = _floats(plain)
            else:
                text[name] = as_text(plain)
        except (pa.ArrowException, ValueError, TypeError, AttributeError) as error:
            cause = f"it holds neither text, finite numbers nor lists of one length ({error})"
            raise bad_input(f"{path}, column '{name}'", cause, "Correct or remove it") from None
    table = Table(path, text, {}, range(1, len(stored) + 1))
    return Cells(table, floats, [name for name in names if name in text or name in floats])


def _plain(column: pa.Array) -> pa.Array:
    """A column of tensors as the lists that hold them."""
    return column.storage if isinstance(column, pa.ExtensionArray) else column


def _floats(column: pa.Array) -> FloatArray:
    """Lists of any depth become one row each. A row without its list is NaN."""
    known, widths = np.asarray(column.is_valid()), list[int]()
    column = column.drop_null()
    while pa.types.is_nested(column.type):
        if len(lengths := pc.unique(column.value_lengths()).to_pylist()) != 1:
            raise ValueError(f"its lists have the lengths {some_of(map(str, lengths))}")
        column, widths = column.flatten(), [*widths, lengths[0]]
    if not pa.types.is_floating(column.type):
        column = column.cast(pa.float64(), safe=False)
    given = column.to_numpy(zero_copy_only=False)
    values = np.full((len(known), math.prod(widths)) if widths else len(known), np.nan, given.dtype)
    values[known] = given.reshape(known.sum(), *values.shape[1:])
    if np.isinf(values).any():
        raise ValueError(f"row {np.argwhere(np.isinf(values))[0, 0] + 1} is infinite")
    return np.where(np.isnan(values), np.nan, values)  # a signalling NaN would warn at each use
