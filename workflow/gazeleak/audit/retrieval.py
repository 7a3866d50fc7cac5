"""mAP@R (Musgrave et al., 2020): how well a sample's nearest neighbours are its own person's."""

import numpy as np
import pandas as pd

from gazeleak import angles
from gazeleak.arrays import FloatArray, IntArray
from gazeleak.audit.samples import overlap


def average_precision_at_r(embeddings: FloatArray, people: IntArray) -> FloatArray:
    """Per sample, against all the others by cosine similarity; NaN if its person has no other."""
    unit = angles.normalise(embeddings.astype(np.float64))
    # Rows come sorted by person, so ties in their own order would favour the first people.
    tie_break = np.random.default_rng(0).permutation(len(unit))
    precisions = np.full(len(unit), np.nan)
    for query, person in enumerate(people):
        if r := int(np.sum(people == person)) - 1:
            ranked = np.lexsort((tie_break, -(unit @ unit[query])))
            hits = people[ranked[ranked != query][:r]] == person
            precisions[query] = np.sum(hits * np.cumsum(hits) / np.arange(1, r + 1)) / r
    return precisions


def chance_map_at_r(counts: IntArray) -> float:
    """The expected mAP@R under a random ranking, given each person's number of samples."""
    others = int(counts.sum()) - 1
    queries = counts[counts > 1]

    def expected(r: int) -> float:
        ranks = np.arange(1, r + 1)
        hits_so_far = 1 + (ranks - 1) * (r - 1) / max(others - 1, 1)
        return float(np.sum(hits_so_far / ranks) / others)

    return float(np.average([expected(count - 1) for count in queries], weights=queries))


def overlap_within(evaluated: pd.DataFrame) -> dict[str, str]:
    """Whether two evaluation samples of one person share a recording, or a session."""
    place = evaluated.groupby(["person", "session", "recording"], dropna=False).cumcount()
    shared = overlap(evaluated[place == 0], evaluated[place > 0])
    if evaluated.dropna(subset="session").duplicated(["person", "session"]).any():
        shared["shared_session"] = "yes"
    elif shared["shared_session"] == "no" and evaluated["session"].isna().any():
        shared["shared_session"] = "unknown"
    return shared
