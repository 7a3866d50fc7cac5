"""The crops, or the stored measurements, of some of a run's samples."""

from collections.abc import Iterator, Sequence
from pathlib import Path

import pandas as pd

from gazeleak.arrays import FloatArray
from gazeleak.io.images import read_pages, to_grey
from gazeleak.io.progress import progress
from gazeleak.io.shards import shard_rows
from gazeleak.lensless.optics.camera import Levels
from gazeleak.lensless.samples import read_frames


def pictures(
    chosen: pd.DataFrame, count: int, root: Path, shards: Sequence[Path], noise: float
) -> Iterator[FloatArray]:
    """Measurements (3, h, w) if their shards are given, else crops (h, w). White is 1.

    The index of `chosen` holds their row numbers among all `count` samples.
    """
    if shards:
        spans = [shard_rows(count, number, len(shards)) for number in range(len(shards))]
        pages = read_pages(
            (path, row - span.start)
            for row in chosen.index.tolist()
            for path, span in zip(shards, spans, strict=True)
            if span.start <= row < span.stop
        )
        images = map(Levels.for_noise(noise).decode, pages)
    else:
        images = map(to_grey, read_frames(chosen, root))
    return iter(progress(images, "frames", len(chosen)))
