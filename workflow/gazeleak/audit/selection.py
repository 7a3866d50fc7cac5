"""The attacker `strongest`: whichever does best on a block of enrolment that it was not fitted on.

Early stopping's samples will not do. They have neighbours among the training samples, which
favours attackers that memorise.
"""

from collections.abc import Iterator
from dataclasses import replace

import numpy as np
import pandas as pd

from gazeleak.audit.scores import SELECTION, Scores
from gazeleak.audit.statistics.metrics import own_credit
from gazeleak.config.attackers import STRONGEST


def each_attacker(scores: Scores) -> Iterator[Scores]:
    """Each attacker's evaluation rows and then `strongest`'s, one at a time to spare memory."""
    yield from map(scores.evaluation, scores.rows["attacker"].unique())
    if (chosen := strongest(scores)) is not None:
        yield chosen


def strongest(scores: Scores) -> Scores | None:
    """The chosen attacker's evaluation rows under that name; None if no choice was prepared.

    Each split has a choice of its own, since another's enrolment holds its evaluation samples.
    """
    rows = scores.rows
    is_trial = (rows["part"] == SELECTION).to_numpy()
    if not is_trial.any():
        return None
    own = scores.values[np.flatnonzero(is_trial), scores.true_columns[is_trial]]
    trials = rows[is_trial].assign(top1=own_credit(scores, is_trial), log=own)
    choices = {key: _best(split) for key, split in trials.groupby(["seed", "fold"], sort=False)}
    # Seeds that divide alike share the first one's choice.
    first = trials["seed"].iloc[0]
    splits = zip(rows["seed"], rows["fold"], strict=True)
    wanted = [choices.get((seed, fold)) or choices[first, fold] for seed, fold in splits]
    chosen = scores.where((rows["attacker"] == wanted) & (rows["part"] == "evaluation"))
    about = {**scores.metadata, "chosen": " ".join(dict.fromkeys(choices.values()))}
    return replace(chosen, rows=chosen.rows.assign(attacker=STRONGEST), metadata=about)


def _best(trials: pd.DataFrame) -> str:
    """By top-1, and then by log-loss."""
    means = trials.groupby("attacker", sort=False)[["top1", "log"]].mean().round(9)
    return str(means.sort_values(["top1", "log"], ascending=False, kind="stable").index[0])
