"""A sequence as one vector, so that the probes can attack it too."""

from collections.abc import Collection
from pathlib import Path

import numpy as np
import pandas as pd

from gazeleak.arrays import FloatArray
from gazeleak.io.parquet import read_metadata
from gazeleak.io.sequences import read_sequences
from gazeleak.io.surface_files import Surface, read_surface


def pool(steps: FloatArray, skewed: bool) -> FloatArray:
    """Each channel's mean, then each one's deviation, over its known steps; NaN if it has none."""
    values = np.ascontiguousarray((np.arcsinh(steps) if skewed else steps).T, np.float64)
    is_known = np.isfinite(values)
    counts = np.where(is_known.any(axis=1), is_known.sum(axis=1), np.nan)
    means = values.sum(axis=1, where=is_known) / counts
    squares = np.square(values - means[:, None]).sum(axis=1, where=is_known)
    return np.concatenate([means, np.sqrt(squares / counts)])


def read_for_probes(path: Path, only: Collection[str]) -> Surface:
    """A stored surface, pooled if it is a sequence. Pooling reads one sample and fits nothing."""
    metadata = read_metadata(path)
    if metadata["kind"] != "sequence":
        return read_surface(path, only)
    wanted, skewed = set(only), metadata["layout"].get("skewed", False)
    pooled = {name: pool(steps, skewed) for name, steps in read_sequences(path) if name in wanted}
    return Surface(pd.Index(list(pooled)), np.stack(list(pooled.values())), metadata)
