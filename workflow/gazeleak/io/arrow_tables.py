"""Users' tables whose columns have types: Parquet, a folder of it, Feather and JSON Lines."""

import re
from collections.abc import Iterator
from pathlib import Path
from urllib.parse import unquote

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
import pyarrow.json
import pyarrow.parquet as pq

from gazeleak.io.errors import InputError, bad_input, decoding
from gazeleak.io.ordering import natural_key
from gazeleak.io.sheets import MAX_COLUMNS, MAX_ROWS
from gazeleak.io.text import MAX_BYTES, first_bytes, read_text

MAX_VALUES = MAX_BYTES // 4
MOST_UNPACKED = 9 * MAX_VALUES  # bytes; more than that many values can take as numbers
TEXT_TYPES = pa.string(), pa.large_string()
PACKED_MARKS = 0x184D2204, 0xFD2FB528  # with which LZ4 and Zstandard begin
JSON_KEY = re.compile(rb'[{,]\s*"([^"]*)"\s*:')
JSON_ARRAY = re.compile(rb'(\xef\xbb\xbf)?\s*\[\s*\{\s*"')
BYTES_AT_ONCE = 2**22


def read_arrow(path: Path) -> pa.Table | None:
    """None for a file of another kind. A nested field becomes a column, such as `eye.left`."""
    start = b"PAR1" if path.is_dir() else first_bytes(path, 1024)
    if start.startswith(b"PAR1"):
        kind, read = "Parquet", _parquet
    elif start.startswith(b"ARROW1"):
        kind, read = "Feather", _feather
    elif start.lstrip(b"\xef\xbb\xbf \r\n").startswith(b'{"'):
        kind, read = "JSON Lines", _json_lines
    elif JSON_ARRAY.match(start):
        cure = "Save it as JSON Lines, a row on each line, as jq -c '.[]' does"
        raise bad_input(path, "it is one JSON array", cure)
    else:
        return None
    with decoding(path, f"it cannot be read as {kind}", "Write or copy it again"):
        table = read(path)
        table.validate(full=True)
        while any(map(pa.types.is_struct, table.schema.types)):
            table = table.flatten()
        _check_size(path, len(table), len(table.column_names), 0)
        if sum(map(_text_bytes, table.columns)) > MAX_BYTES:
            raise bad_input(path, "it unpacks to more than 1 GiB of text", "Split it")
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
        raise _too_large(path)


def _too_large(path: Path) -> InputError:
    cause = f"it has over {MAX_VALUES:,} values or {MAX_COLUMNS:,} columns"
    return bad_input(path, cause, "Take fewer samples or columns")


def _text_bytes(column: pa.ChunkedArray) -> int:
    """The size that a column of categories would have once each row's text is spelt out."""
    if not pa.types.is_dictionary(column.type) or pa.types.is_primitive(column.type.value_type):
        return 0
    lengths = (pc.binary_length(part.dictionary).take(part.indices) for part in column.chunks)
    return sum(pc.sum(each, min_count=0).as_py() for each in lengths)


def _parquet(path: Path) -> pa.Table:
    parts = parquet_parts(path) if path.is_dir() else [path]
    stored = [pq.read_metadata(part) for part in parts]
    groups = [each.row_group(i) for each in stored for i in range(each.num_row_groups)]
    values = sum(g.column(i).num_values for g in groups for i in range(g.num_columns))
    _check_size(path, sum(g.num_rows for g in groups), max(s.num_columns for s in stored), values)

    if sum(group.total_byte_size for group in groups) > MOST_UNPACKED:
        raise _too_large(path)

    def read(part: Path) -> pa.Table:
        texts = [field.name for field in pq.read_schema(part) if field.type in TEXT_TYPES]
        with pq.ParquetFile(part, read_dictionary=texts, page_checksum_verification=True) as file:
            table = file.read()
        # A folder such as person=007 stands for a column. Arrow's own reading would make that 7.
        for name, found, value in (f.partition("=") for f in part.relative_to(path).parts[:-1]):
            if found and name not in table.column_names:
                repeated = pa.repeat(unquote(value), len(table)).dictionary_encode()
                table = table.append_column(name, repeated)
        return table

    return pa.concat_tables(map(read, parts), promote_options="permissive")


def _feather(path: Path) -> pa.Table:
    def batches(file: pa.ipc.RecordBatchFileReader) -> Iterator[pa.RecordBatch]:
        rows = size = 0
        for batch in map(file.get_batch, range(file.num_record_batches)):
            rows, size = rows + len(batch), size + batch.nbytes
            _check_size(path, rows, batch.num_columns, size // 4)
            yield batch

    # Arrow unpacks a batch whole. Each packed buffer lies at a multiple of 8, after its full size.
    words = np.memmap(path, "<u8", "r", shape=path.stat().st_size // 8)
    sizes = words[:-1][np.isin(words.view("<u4")[2::2], PACKED_MARKS)]
    if sizes[sizes < 2**40].sum() > MOST_UNPACKED:
        raise _too_large(path)
    with pa.ipc.open_file(path) as file:
        return pa.Table.from_batches(batches(file), file.schema)


def _json_lines(path: Path) -> pa.Table:
    data = read_text(path).encode()
    rows, keys = data.count(b"\n"), set[bytes]()
    _check_size(path, rows, 0, data.count(b","))
    for start in range(0, len(data), BYTES_AT_ONCE):  # every row gets a cell for every key
        keys.update(JSON_KEY.findall(data, start, start + BYTES_AT_ONCE))
        _check_size(path, rows, len(keys), rows * len(keys))
    whole = pyarrow.json.ReadOptions(block_size=len(data) + 1)  # so that all rows decide the types
    return pyarrow.json.read_json(pa.BufferReader(data), read_options=whole)
