"""Stored surfaces whose value is a sequence: any number of steps, each of the same width."""

from collections.abc import Iterable, Iterator, Mapping
from itertools import islice
from pathlib import Path
from typing import Any

import numpy as np
import pyarrow as pa

from gazeleak.arrays import FloatArray
from gazeleak.io import parquet

BATCH_ROWS = 64


def write_sequences(
    path: Path, sequences: Iterable[tuple[str, FloatArray]], metadata: Mapping[str, Any]
) -> None:
    """Store (sample id, values (steps, width)) as float32, NaN where a step has no value."""

    def batches() -> Iterator[pa.Table]:
        rest = iter(sequences)
        while batch := list(islice(rest, BATCH_ROWS)):
            ids, values = zip(*batch, strict=True)
            offsets = np.cumsum([0, *map(len, values)], dtype=np.int32)
            steps = parquet.to_column(np.concatenate(values, dtype=np.float32))
            yield pa.table({"sample_id": ids, "value": pa.ListArray.from_arrays(offsets, steps)})

    parquet.write_batches(path, batches(), metadata)


def read_sequences(path: Path) -> Iterator[tuple[str, FloatArray]]:
    with parquet.opened(path) as file:
        for batch in file.iter_batches(BATCH_ROWS):
            steps = parquet.from_column(batch["value"].flatten())
            ends = np.cumsum(batch["value"].value_lengths())
            yield from zip(batch["sample_id"].to_pylist(), np.split(steps, ends[:-1]), strict=True)
