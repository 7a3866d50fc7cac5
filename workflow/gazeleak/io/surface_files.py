"""Stored surfaces: a value per sample, or no rows and the reason why."""

from collections.abc import Collection, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from itertools import islice
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd
import pyarrow as pa

from gazeleak.arrays import Array
from gazeleak.io import parquet

Batch = tuple[Sequence[str], Array]
BATCH_ROWS = 512


@dataclass(frozen=True)
class Surface:
    """Vectors (n, d), or tokens (n,), by sample id."""

    ids: pd.Index
    values: Array
    metadata: Mapping[str, Any]

    @property
    def reason(self) -> str | None:
        """Why the data could not support this surface."""
        return self.metadata.get("reason")

    def take(self, ids: Collection[str]) -> Array:
        """The values of the given samples, in that order."""
        rows = self.ids.get_indexer(pd.Index(ids))
        if (rows < 0).any():
            raise KeyError(f"{(rows < 0).sum()} samples are not in the surface")
        return self.values[rows]


def write_surface(path: Path, batches: Iterable[Batch], metadata: Mapping[str, Any]) -> None:
    """Store (sample ids, values) batch by batch."""
    tables = (
        pa.table({"sample_id": pa.array(ids, pa.string()), "value": parquet.to_column(values)})
        for ids, values in batches
    )
    parquet.write_batches(path, tables, metadata)


def in_batches(ids: Iterable[str], values: Iterable[Array]) -> Iterator[Batch]:
    """From a value per sample, as `write_surface` takes them."""
    pairs = zip(ids, values, strict=True)
    while batch := list(islice(pairs, BATCH_ROWS)):
        names, rows = zip(*batch, strict=True)
        yield names, np.stack(rows)


def write_skipped(path: Path, reason: str, metadata: Mapping[str, Any]) -> None:
    """Store an empty surface that holds its reason."""
    write_surface(path, [([], np.empty(0, np.float32))], {**metadata, "reason": reason})


def read_batches(path: Path, only: Collection[str] | None = None) -> Iterator[Batch]:
    """The stored samples, or those of them in `only`, a few hundred at a time."""
    wanted = None if only is None else set(only)
    with parquet.opened(path) as file:
        for batch in file.iter_batches(BATCH_ROWS):
            ids = batch["sample_id"].to_pylist()
            rows = [i for i, name in enumerate(ids) if wanted is None or name in wanted]
            if rows:
                yield [ids[i] for i in rows], parquet.from_column(batch["value"])[rows]


def read_surface(path: Path, only: Collection[str] | None = None) -> Surface:
    """A whole surface, or its samples that are in `only`."""
    batches = list(read_batches(path, only))
    ids = pd.Index([name for names, _ in batches for name in names], dtype=str)
    values = np.concatenate([part for _, part in batches]) if batches else np.empty(0)
    return Surface(ids, values, parquet.read_metadata(path))
