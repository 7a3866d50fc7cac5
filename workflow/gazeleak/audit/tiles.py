"""Repeated release: runs of consecutive frames, each summarised as one sample."""

import numpy as np
import pandas as pd

from gazeleak.audit.protocols import block_samples
from gazeleak.audit.samples import in_time_order, units
from gazeleak.io.surface_files import Surface


def tile_members(samples: pd.DataFrame, window: int) -> pd.DataFrame:
    """The samples that whole tiles cover, with `tile`: the id of their tile's first sample.

    Tiles do not overlap, lie among the frames that `blocks` uses, and never span two sessions.
    """
    tiled = [samples[:0].assign(tile=samples["sample_id"][:0])]
    for person in units(in_time_order(samples), "person"):
        for _, run in block_samples(person).groupby("session", dropna=False, sort=False):
            moments = run.groupby("frame", sort=False)
            number = moments.ngroup() // window
            whole = run[number < moments.ngroups // window]
            tiled.append(whole.assign(tile=whole["sample_id"].groupby(number).transform("first")))
    return pd.concat(tiled, ignore_index=True)


def tile(surface: Surface, samples: pd.DataFrame, window: int) -> tuple[Surface, pd.DataFrame]:
    """A surface of tiles, and its samples. Tokens give a histogram, and vectors their mean."""
    members = tile_members(samples, window)
    values = surface.take(members["sample_id"])
    if surface.metadata["kind"] == "token":
        values = np.eye(surface.metadata["vocabulary"], dtype=np.float32)[values]
    means = pd.DataFrame(values).groupby(members["tile"], sort=False).mean()
    tiles = Surface(means.index, means.to_numpy(), {**surface.metadata, "kind": "vector"})
    return tiles, members[members["sample_id"] == members["tile"]]
