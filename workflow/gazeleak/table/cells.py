"""An audit table's cells, from text or from Parquet."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from pathlib import Path

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
import pyarrow.parquet as pq

from gazeleak.arrays import FloatArray
from gazeleak.io.errors import InputError, bad_input, some_of
from gazeleak.io.headers import name_columns
from gazeleak.io.numbers import read_numbers
from gazeleak.io.sheets import MAX_COLUMNS, MAX_ROWS
from gazeleak.io.tables import Table, read_table
from gazeleak.io.text import MAX_BYTES


@dataclass(frozen=True)
class Cells:
    """Parquet's floats stay numbers, (n,) or (n, d). Everything else is text until it is read."""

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
        for name in set(names) & set(self.floats):
            if self.floats[name].ndim > 1:
                raise bad_input(self.table.where(0, name), "it holds lists", "Name another column")
            columns[name] = ["" if v != v else f"{v:.17g}" for v in self.floats[name].tolist()]
        return Table(self.table.path, columns, self.table.units, self.table.lines)


def read_cells(path: Path, person: str) -> Cells:
    is_parquet = False
    if path.is_file():
        with path.open("rb") as file:
            is_parquet = file.read(4) == b"PAR1"
    if not is_parquet:
        table = read_table(path, [person])
        return Cells(table, {}, list(table.columns))
    stored = _read_parquet(path)
    names, _ = name_columns(stored.column_names, [person])
    if person not in names or len(set(names)) < len(names) or not len(stored):
        cause = (
            f"it needs rows, the column '{person}', and no name twice (it has {some_of(names, 12)})"
        )
        raise bad_input(path, cause, "Add or rename columns")
    text: dict[str, Sequence[str]] = {}
    floats = {}
    for name, column in zip(names, stored.columns, strict=True):
        if not name or name.startswith("__index_level_"):
            continue
        try:
            if pa.types.is_floating(column.type) or pa.types.is_nested(column.type):
                floats[name] = _floats(column.combine_chunks())
            else:
                cells = column.cast(pa.int8()) if pa.types.is_boolean(column.type) else column
                text[name] = [
                    cell.strip() for cell in pc.fill_null(cells.cast(pa.string()), "").to_pylist()
                ]
        except (pa.ArrowException, ValueError, TypeError, AttributeError) as error:
            cause = f"it holds neither text, finite numbers nor lists of one length ({error})"
            raise bad_input(f"{path}, column '{name}'", cause, "Correct or remove it") from None
    table = Table(path, text, {}, range(1, len(stored) + 1))
    return Cells(table, floats, [name for name in names if name in text or name in floats])


def _read_parquet(path: Path) -> pa.Table:
    try:
        with pq.ParquetFile(path, page_checksum_verification=True) as file:
            groups = map(file.metadata.row_group, range(file.num_row_groups))
            values = sum(g.column(i).num_values for g in groups for i in range(g.num_columns))
            if file.metadata.num_rows > MAX_ROWS:
                raise bad_input(path, f"it has over {MAX_ROWS:,} rows", "Take fewer samples")
            if 4 * values > MAX_BYTES or file.metadata.num_columns > MAX_COLUMNS:
                cause = f"it has over {MAX_BYTES // 4:,} values or {MAX_COLUMNS:,} columns"
                raise bad_input(path, cause, "Take fewer samples or columns")
            table = file.read()
        table.validate(full=True)
        return table
    except (OSError, ValueError, pa.ArrowException) as error:
        cause = f"it cannot be read as Parquet ({' '.join(str(error).split())})"
        raise bad_input(path, cause, "Copy it again") from None


def _floats(column: pa.Array) -> FloatArray:
    shape = [len(column)]
    if pa.types.is_nested(column.type):
        (width,) = set(column.value_lengths().to_pylist())
        column, shape = column.flatten(), [*shape, width]
    if not pa.types.is_floating(column.type):
        column = column.cast(pa.float64())
    values: FloatArray = column.to_numpy(zero_copy_only=False).reshape(shape)
    if np.isinf(values).any():
        raise ValueError(f"row {np.argwhere(np.isinf(values))[0, 0] + 1} is infinite")
    return np.where(np.isnan(values), np.nan, values)  # a signalling NaN would warn at each use
