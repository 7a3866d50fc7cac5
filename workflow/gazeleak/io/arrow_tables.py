"""Users' tables whose columns have types: Parquet, a folder of it, Feather and JSON Lines."""

from collections.abc import Iterator
from pathlib import Path
from urllib.parse import unquote

import pyarrow as pa
import pyarrow.compute as pc
import pyarrow.json
import pyarrow.parquet as pq

from gazeleak.io.errors import bad_input, decoding
from gazeleak.io.ordering import natural_key
from gazeleak.io.sheets import MAX_COLUMNS, MAX_ROWS
from gazeleak.io.text import MAX_BYTES, first_bytes, read_text

MAX_VALUES = MAX_BYTES // 4


def read_arrow(path: Path) -> pa.Table | None:
    """None for a file of another kind. A nested field becomes a column, such as `eye.left`."""
    start = b"PAR1" if path.is_dir() else first_bytes(path)
    if start.startswith(b"PAR1"):
        kind, read = "Parquet", _parquet
    elif start.startswith(b"ARROW1"):
        kind, read = "Feather", _feather
    elif start.lstrip(b"\xef\xbb\xbf \r\n").startswith(b'{"'):
        kind, read = "JSON Lines", _json_lines
    else:
        return None
    with decoding(path, f"it cannot be read as {kind}", "Write or copy it again"):
        table = read(path)
        table.validate(full=True)
        while any(map(pa.types.is_struct, table.schema.types)):
            table = table.flatten()
        _check_size(path, len(table), len(table.column_names), 0)
    return table


def parquet_parts(folder: Path) -> list[Path]:
    """Spark and pandas keep their own records under names that start with `_` or a dot."""
    names = [path.relative_to(folder) for path in folder.rglob("*.parquet") if path.is_file()]
    shown = [str(name) for name in names if not any(part[0] in "._" for part in name.parts)]
    return [folder / name for name in sorted(shown, key=natural_key)]


def as_text(column: pa.Array | pa.ChunkedArray) -> list[str]:
    cells = column.cast(pa.int8()) if pa.types.is_boolean(column.type) else column
    return [cell.strip() for cell in pc.fill_null(cells.cast(pa.string()), "").to_pylist()]


def _check_size(path: Path, rows: int, columns: int, values: int) -> None:
    if rows > MAX_ROWS:
        raise bad_input(path, f"it has over {MAX_ROWS:,} rows", "Take fewer samples")
    if values > MAX_VALUES or columns > MAX_COLUMNS:
        cause = f"it has over {MAX_VALUES:,} values or {MAX_COLUMNS:,} columns"
        raise bad_input(path, cause, "Take fewer samples or columns")


def _parquet(path: Path) -> pa.Table:
    parts = parquet_parts(path) if path.is_dir() else [path]
    stored = [pq.read_metadata(part) for part in parts]
    groups = [each.row_group(i) for each in stored for i in range(each.num_row_groups)]
    values = sum(g.column(i).num_values for g in groups for i in range(g.num_columns))
    _check_size(path, sum(g.num_rows for g in groups), max(s.num_columns for s in stored), values)

    def read(part: Path) -> pa.Table:
        with pq.ParquetFile(part, page_checksum_verification=True) as file:
            table = file.read()
        # A folder such as person=007 stands for a column. Arrow's own reading would make that 7.
        for name, found, value in (f.partition("=") for f in part.relative_to(path).parts[:-1]):
            if found and name not in table.column_names:
                table = table.append_column(name, pa.repeat(unquote(value), len(table)))
        return table

    return pa.concat_tables(map(read, parts), promote_options="permissive")


def _feather(path: Path) -> pa.Table:
    def batches(file: pa.ipc.RecordBatchFileReader) -> Iterator[pa.RecordBatch]:
        rows = size = 0
        for batch in map(file.get_batch, range(file.num_record_batches)):
            rows, size = rows + len(batch), size + batch.nbytes
            _check_size(path, rows, batch.num_columns, size // 4)
            yield batch

    with pa.ipc.open_file(path) as file:
        return pa.Table.from_batches(batches(file), file.schema)


def _json_lines(path: Path) -> pa.Table:
    data = read_text(path).encode()
    _check_size(path, data.count(b"\n"), 0, data.count(b","))
    whole = pyarrow.json.ReadOptions(block_size=len(data) + 1)  # so that all rows decide the types
    return pyarrow.json.read_json(pa.BufferReader(data), read_options=whole)
