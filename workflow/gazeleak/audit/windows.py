"""Evidence summed over a window of samples, from stored scores. Windows form after splitting."""

import numpy as np
from scipy.special import log_softmax

from gazeleak.audit.grouping import group_batches
from gazeleak.audit.scores import ROW_COLUMNS, SELECTION, Scores, skipped_scores

ATTACK = ["attacker", "seed", "fold", "part", "person"]


def short_note(people: int, window: int) -> str:
    return f"For {people} of the people, every window has fewer than {window} samples."


def sum_windows(scores: Scores, window: int) -> Scores:
    """A row per run of `window` consecutive scored samples of one recording. Runs never overlap.

    A person with no whole run keeps their shorter ones. If most have none, there is no result.
    """
    if window == 1 or scores.reason:
        return scores
    kept = np.flatnonzero(scores.rows["part"].isin(["evaluation", SELECTION]))
    rows = scores.rows.iloc[kept].reset_index(drop=True)
    rows = rows.assign(number=rows.groupby([*ATTACK, "recording"]).cumcount() // window)
    runs = rows.groupby([*ATTACK, "recording", "number"], sort=False)
    is_first = (runs.cumcount() == 0).to_numpy()
    firsts = rows.assign(whole=runs["sample_id"].transform("size") == window)[is_first]
    firsts = firsts.reset_index(drop=True)
    has_whole = firsts.groupby(ATTACK)["whole"].transform("any")
    evaluated = firsts[firsts["part"] == "evaluation"].groupby("person")["whole"].any()
    about = {**scores.metadata, "window": window}
    if evaluated.mean() < 0.5:
        reason = f"most people have fewer than {window} evaluation samples in one recording"
        skipped = skipped_scores(reason)
        return Scores(skipped.rows, skipped.values, {**about, **skipped.metadata})
    if short := int((~evaluated).sum()):
        about["note"] = short_note(short, window)
    is_used = (firsts["whole"] | ~has_whole).to_numpy()
    # Each sample's probabilities hold the prior, which must count once and not once per sample.
    learnt = scores.metadata["prior"]
    priors = np.log([learnt, scores.metadata.get("selection_prior", learnt)])
    which_prior = (firsts["part"] == SELECTION).to_numpy(int)
    values, places = np.empty((is_used.sum(), len(learnt)), np.float32), is_used.cumsum() - 1
    for numbers, members, starts in group_batches(runs.ngroup().to_numpy(), len(learnt)):
        sums = np.add.reduceat(scores.values[kept[members]], starts, dtype=np.float64)
        sums -= (np.diff(starts, append=len(members))[:, None] - 1) * priors[which_prior[numbers]]
        used = is_used[numbers]
        values[places[numbers[used]]] = log_softmax(sums, axis=1)[used]
    return Scores(firsts.loc[is_used, ROW_COLUMNS].reset_index(drop=True), values, about)
