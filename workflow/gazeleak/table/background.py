"""Join a table of background people, whom an attacker may study first, to the audited one."""

from dataclasses import replace

import numpy as np
import pandas as pd

from gazeleak.audit.samples import MOMENT, plain_names
from gazeleak.io.errors import bad_input
from gazeleak.io.notes import named
from gazeleak.table.data import Data


def with_background(data: Data, others: Data) -> Data:
    """`others` has the columns of `data`. Its people who are in the gallery too are dropped."""
    if others.values.shape[1] != data.values.shape[1]:
        widths = others.values.shape[1], data.values.shape[1]
        cause = "its samples have {} values, and the audited ones have {}".format(*widths)
        raise bad_input("the background", cause, "Give other people's samples of the same surface")
    people, notes = others.samples["person"], []
    in_gallery = plain_names(people).isin(plain_names(data.samples["person"])).to_numpy()
    if in_gallery.any():
        dropped = people[in_gallery].unique()
        notes.append(
            f"The background loses {len(dropped)} of its people, since the gallery has them too: "
            f"{named(dropped)}. If they are other people, give them other names."
        )
    theirs = others.values[~in_gallery].astype(data.values.dtype)
    for column, (ours, spelt) in enumerate(zip(data.spellings, others.spellings, strict=True)):
        # The gallery's tokens keep their codes, and new ones follow.
        codes = pd.Index([*ours, *np.setdiff1d(spelt, ours)]).get_indexer(pd.Index(spelt))
        theirs[:, column] = codes[theirs[:, column].astype(int)]
    samples = [
        data.samples[MOMENT].assign(role="gallery"),
        others.samples.loc[~in_gallery, MOMENT].assign(role="background"),
    ]
    return replace(
        data,
        samples=pd.concat(samples, ignore_index=True),
        values=np.concatenate([data.values, theirs]),
        notes=[*data.notes, *notes],
    )
