"""Background people: those outside the gallery, whose labelled samples an attacker may study."""

import numpy as np
import pandas as pd

from gazeleak import draws
from gazeleak.arrays import Array
from gazeleak.audit.samples import LEVELS, in_time_order
from gazeleak.io.surface_files import Surface

STUDY_SAMPLES = 6000  # of a study's training people; each must be simulated and reconstructed
FEWEST_EACH = 12
REPEATING = 0.01  # where a larger share of the gallery's rows repeat, an equal row proves no copy
COPIED = 0.1  # of a recording's rows
FEWEST_DISTINCT = 3  # rows, for a whole recording that equals another to be a copy


def thin(samples: pd.DataFrame, most: int) -> pd.DataFrame:
    """About `most` samples at most, spread evenly in time over as many people as possible."""
    if len(samples) <= most:
        return samples
    people = sorted(samples["person"].unique(), key=lambda name: draws.digest("background", name))
    ordered = in_time_order(samples[samples["person"].isin(people[: most // FEWEST_EACH])])
    each, own = most // ordered["person"].nunique(), ordered.groupby("person")["frame"]
    slots = own.cumcount() * each // own.transform("size")
    kept = ordered.loc[~ordered.assign(slot=slots).duplicated(["person", "slot"]), "sample_id"]
    return samples[samples["sample_id"].isin(kept)]


def attacked_samples(samples: pd.DataFrame) -> pd.DataFrame:
    """A study's gallery, and the samples of its other people that serve as background."""
    is_gallery = samples["role"] == "gallery"
    return samples[is_gallery | samples.index.isin(thin(samples[~is_gallery], STUDY_SAMPLES).index)]


def copying_people(surface: Surface, gallery: pd.DataFrame, others: pd.DataFrame) -> list[str]:
    """The other people who have a copy of a gallery recording, and so are in the gallery too."""
    if others.empty:
        return []
    own, theirs = (
        side.assign(row=row_hashes(surface.take(side["sample_id"]))) for side in (gallery, others)
    )
    keys = list(LEVELS)
    if own.drop_duplicates(["person", "row"])["row"].duplicated().mean() <= REPEATING:
        shares = theirs.assign(row=theirs["row"].isin(own["row"])).groupby(keys, dropna=False)[
            "row"
        ]
        is_copy = shares.transform("mean") > COPIED
    else:
        whole = own.groupby(keys, dropna=False)["row"].agg(_contents)
        rows = theirs.groupby(keys, dropna=False)["row"]
        is_copy = rows.transform(_contents).isin(whole)
        is_copy &= rows.transform("nunique") >= FEWEST_DISTINCT
    return list(theirs.loc[is_copy, "person"].unique())


def row_hashes(values: Array) -> list[int]:
    """To the digits of float32, so that a copy that was saved as such is found too."""
    fractions, exponents = np.frexp(np.nan_to_num(values.reshape(len(values), -1)))
    pairs = zip(fractions.astype(np.float32), exponents, strict=True)
    return [hash((fraction.tobytes(), exponent.tobytes())) for fraction, exponent in pairs]


def _contents(rows: pd.Series) -> int:
    return hash(tuple(rows))
