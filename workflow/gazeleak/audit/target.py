"""What the panel attacks: a surface, and for a stream its movement too."""

from collections.abc import Collection, Iterable, Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

from gazeleak.arrays import Array, FloatArray
from gazeleak.audit.attackers.convolutions import Movement, draw_banks, transform
from gazeleak.audit.pooling import pool
from gazeleak.audit.views import join
from gazeleak.config.schema.audit import Attackers
from gazeleak.io.parquet import read_metadata
from gazeleak.io.sequences import read_sequences
from gazeleak.io.surface_files import Surface, read_surface

OTHER_RATE = 0.1  # a segment whose rate is off by more than this share is resampled


@dataclass(frozen=True)
class Target:
    """`traces` and `motion` have a row for each of the surface's, as `Seen` describes them."""

    surface: Surface
    traces: Array | None = None
    motion: FloatArray | None = None

    @property
    def tokens(self) -> int:
        """How many of the first columns hold tokens."""
        about = self.surface.metadata
        return 1 if about["kind"] == "token" else int(about.get("tokens", 0))


def read_target(paths: Sequence[Path], only: Collection[str], settings: Attackers) -> Target:
    """One stored surface, or several side by side."""
    targets = [
        stream_target(read_sequences(path), about, settings)
        if (about := read_metadata(path))["kind"] == "sequence"
        else Target(read_surface(path, only))
        for path in paths
    ]
    if len(targets) == 1:
        return targets[0]
    joined = join([target.surface for target in targets])
    moving = [(t.traces, t.motion, t.surface.ids.get_indexer(joined.ids)) for t in targets]
    taken = [(a[rows], b[rows]) for a, b, rows in moving if a is not None and b is not None]
    if joined.reason or not taken:
        return Target(joined)
    return Target(joined, taken[0][0], np.hstack([motion for _, motion in taken]))


def stream_target(
    sequences: Iterable[tuple[str, FloatArray]], metadata: Mapping[str, Any], settings: Attackers
) -> Target:
    """From (sample id, steps). The layout's `movement`, if any, says which channels are angles."""
    layout, ids, pooled, traces = metadata["layout"], [], [], []
    moving = layout.get("movement")
    for name, steps in sequences:
        ids.append(name)
        pooled.append(pool(steps, layout.get("skewed", False)))
        if moving:
            traces.append(_trace(steps, moving, metadata["rate"]))
    surface = Surface(pd.Index(ids), np.stack(pooled), metadata)
    if not moving:
        return Target(surface)
    ends = np.cumsum([len(group) for group in moving["groups"]]).tolist()
    groups = [range(start, end) for start, end in zip([0, *ends], ends, strict=False)]
    movement = Movement(metadata["rate"], groups, ends[-1] if "timing" in moving else None)
    motion = transform(traces, movement, draw_banks(movement, settings.dynamics.kernels))
    return Target(surface, np.fromiter(traces, object), motion)


def _trace(steps: FloatArray, moving: Mapping[str, Any], rate: float) -> FloatArray:
    """The moving channels in degrees, and then the timing if there is any, at the usual rate."""
    trace = steps[:, np.concatenate(moving["groups"])] * np.float32(moving["degrees"])
    if "timing" not in moving:
        return trace
    intervals = steps[:, moving["timing"]]
    trace, known = np.column_stack([trace, intervals]), intervals[~np.isnan(intervals)]
    stretch = rate * float(np.median(known)) if len(known) else 1.0
    if abs(stretch - 1) <= OTHER_RATE:
        return trace
    places, own = np.arange(round(len(trace) * stretch)) / stretch, np.arange(len(trace))
    return np.column_stack([np.interp(places, own, column) for column in trace.T]).astype(
        np.float32
    )
