"""Join a table of background people, whom an attacker may study first, to the audited one."""

from dataclasses import replace

import numpy as np
import pandas as pd

from gazeleak.arrays import BoolArray
from gazeleak.audit.samples import MOMENT, plain_names
from gazeleak.io.errors import bad_input
from gazeleak.io.notes import named
from gazeleak.table.data import Data


def outsiders(people: pd.Series, gallery: pd.Series) -> tuple[BoolArray, list[str]]:
    """Which background rows are of people outside the gallery, and a note on the others."""
    is_new = ~plain_names(people).isin(plain_names(gallery)).to_numpy()
    dropped = people[~is_new].unique()
    note = (
        f"The background loses {len(dropped)} of its people, since the gallery has them too: "
        f"{named(dropped)}. If they are other people, give them other names."
    )
    return is_new, [note] if len(dropped) else []


def with_background(data: Data, others: Data) -> Data:
    """`others` has the columns of `data`. Its people who are in the gallery too are dropped."""
    if others.values.shape[1] != data.values.shape[1]:
        widths = others.values.shape[1], data.values.shape[1]
        cause = "its samples have {} values, and the audited ones have {}".format(*widths)
        raise bad_input("the background", cause, "Give other people's samples of the same surface")
    is_new, notes = outsiders(others.samples["person"], data.samples["person"])
    theirs = others.values[is_new].astype(data.values.dtype)
    for column, (ours, spelt) in enumerate(zip(data.spellings, others.spellings, strict=True)):
        # The gallery's tokens keep their codes, and new ones follow.
        codes = pd.Index([*ours, *np.setdiff1d(spelt, ours)]).get_indexer(pd.Index(spelt))
        theirs[:, column] = codes[theirs[:, column].astype(int)]
    samples = [
        data.samples[MOMENT].assign(role="gallery"),
        others.samples.loc[is_new, MOMENT].assign(role="background"),
    ]
    return replace(
        data,
        samples=pd.concat(samples, ignore_index=True),
        values=np.concatenate([data.values, theirs]),
        notes=[*data.notes, *notes],
    )
