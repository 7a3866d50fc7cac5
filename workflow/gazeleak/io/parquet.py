"""Versioned Parquet files: gazeleak's own tables of samples, surfaces and scores."""

import json
from collections.abc import Callable, Iterable, Iterator, Mapping
from contextlib import contextmanager
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.parquet as pq

from gazeleak.arrays import Array
from gazeleak.io.atomic import atomic_path
from gazeleak.io.errors import bad_input
from gazeleak.io.versions import FORMAT_VERSION, VERSION_KEY, check_version

DETAILS_KEY = "details"
GROUP_ROWS = 4096


def write_batches(path: Path, batches: Iterable[pa.Table], metadata: Mapping[str, Any]) -> None:
    """Write at least one batch, each as it comes, so that memory stays flat.

    Text in `metadata` is stored under its own key, and everything else as JSON under `details`.
    """
    stored = {key: value for key, value in metadata.items() if isinstance(value, str)}
    stored[DETAILS_KEY] = json.dumps({k: v for k, v in metadata.items() if k not in stored})
    stored[VERSION_KEY] = str(FORMAT_VERSION)
    rest = iter(batches)
    first = next(rest)
    schema = first.schema.with_metadata(stored)
    with (
        atomic_path(path) as partial,
        pq.ParquetWriter(partial, schema, write_page_checksum=True) as writer,
    ):
        writer.write_table(first)
        for batch in rest:
            writer.write_table(batch)


def write_frame(path: Path, frame: pd.DataFrame, metadata: Mapping[str, Any]) -> None:
    """Write a data frame without its index, in groups of rows that can be read one by one."""
    table = pa.Table.from_pandas(frame, preserve_index=False)
    starts = range(0, max(1, len(table)), GROUP_ROWS)
    write_batches(path, (table.slice(start, GROUP_ROWS) for start in starts), metadata)


@contextmanager
def _damage_explained(path: Path) -> Iterator[None]:
    try:
        yield
    except (OSError, ValueError, KeyError, pa.ArrowException) as error:
        cause = f"it is damaged, or cannot be read ({' '.join(str(error).split())})"
        raise bad_input(path, cause, "Copy it again, or delete it and run again") from None


@contextmanager
def opened(path: Path) -> Iterator[pq.ParquetFile]:
    """A file of a known format version, whose pages are checked as they are read."""
    read_metadata(path)
    with _damage_explained(path), pq.ParquetFile(path, page_checksum_verification=True) as file:
        yield file


def read_metadata(path: Path) -> dict[str, Any]:
    """The metadata as it was given to the writer, after checking the format version."""
    with _damage_explained(path):
        raw = pq.read_schema(path).metadata or {}
        metadata = {key.decode(): value.decode() for key, value in raw.items()}
        details = json.loads(metadata.pop(DETAILS_KEY, "{}"))
    check_version(path, metadata)
    del metadata[VERSION_KEY]
    return {**metadata, **details}


def read_frame(path: Path) -> tuple[pd.DataFrame, dict[str, Any]]:
    """A data frame and its metadata."""
    with opened(path) as file:
        return file.read().to_pandas(), read_metadata(path)


def read_column(path: Path, name: str) -> pd.Series:
    with opened(path) as file:
        column: pd.Series = file.read([name], use_threads=False).to_pandas()[name]
    return column


def read_rows(path: Path, rows_of: Callable[[int], slice]) -> pd.DataFrame:
    """Consecutive rows, chosen from the number of all. The others' groups are not read."""
    with opened(path) as file:
        stored = file.metadata
        wanted = range(stored.num_rows)[rows_of(stored.num_rows)]
        first, kept = 0, [file.schema_arrow.empty_table()]
        for group in range(stored.num_row_groups):
            end = first + stored.row_group(group).num_rows
            start, stop = max(wanted.start, first), min(wanted.stop, end)
            if start < stop:
                rows = file.read_row_group(group, use_threads=False)
                kept.append(rows.slice(start - first, stop - start))
            first = end
    frame: pd.DataFrame = pa.concat_tables(kept).to_pandas()
    return frame.set_axis(pd.RangeIndex(wanted.start, wanted.stop))


def to_column(values: Array) -> pa.Array:
    """Scalars (n,) or vectors (n, d) as an Arrow column."""
    if values.ndim == 1:
        return pa.array(values)
    return pa.FixedSizeListArray.from_arrays(pa.array(values.ravel()), values.shape[1])


def from_column(column: pa.Array) -> Array:
    """The inverse of `to_column`."""
    if not pa.types.is_fixed_size_list(column.type):
        return np.asarray(column)
    return np.asarray(column.flatten()).reshape(len(column), column.type.list_size)
