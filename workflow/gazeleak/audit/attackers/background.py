"""The background attacker, who first studies how other people change from wearing to wearing."""

import numpy as np
import pandas as pd

from gazeleak.arrays import IntArray
from gazeleak.audit.attackers.cosine import Spaces, matching
from gazeleak.audit.attackers.discriminant import SHRINKAGES, Matcher, Scatter, Space
from gazeleak.audit.attackers.known import Fitted, Known, Labelled, mean_log_rank

FAINT = 0.3  # the variance between people at which a direction counts half
FEWEST_TRIED = 4  # background people, for a trial on them to choose the shrinkage


def background_spaces(known: Known) -> Spaces | None:
    """The shrinkage is the one that best follows a third of the background into another sitting.

    Where too few background people have two sittings, the enrolment's rehearsal chooses it.
    """
    if (others := known.background) is None:
        return None
    repeated = np.flatnonzero(pd.Series(others.sittings).groupby(others.people).nunique() > 1)
    is_tried = np.isin(others.people, repeated[::3] if len(repeated) >= 3 * FEWEST_TRIED else [])
    part = known.rehearsal or known
    scatter = _scatter(part.enrolled, others[~is_tried])
    spaces = {share: _space(scatter, share) for share in SHRINKAGES}

    def loss(share: float) -> float:
        if is_tried.any():
            return _loss_across_sittings(spaces[share], others[is_tried])
        if known.held_out is None:
            return 0.0
        scores = matching(spaces[share], part)(known.held_out.seen)
        return mean_log_rank(scores, known.held_out.people)

    best = min(spaces, key=loss)
    return Spaces(_space(_scatter(known.enrolled, others), best), spaces[best])


def fit_background(known: Known, name: str) -> Fitted | None:
    spaces = known.shared(background_spaces)
    return spaces.fitted(known, matching) if spaces else None


def _scatter(enrolled: Labelled, others: Labelled) -> Scatter:
    people = np.append(enrolled.people, enrolled.people.max() + 1 + _renumbered(others))
    return Scatter(np.concatenate([enrolled.seen.richest, others.seen.richest]), people)


def _space(scatter: Scatter, shrinkage: float) -> Space:
    space = scatter.space(shrinkage)
    return space.weighted(np.sqrt(space.variances / (space.variances + FAINT)))


def _loss_across_sittings(space: Space, tried: Labelled) -> float:
    people, features = _renumbered(tried), tried.seen.richest
    is_last = (
        tried.sittings == pd.Series(tried.sittings).groupby(people).transform("max").to_numpy()
    )
    matcher = Matcher(space, features[~is_last], people[~is_last])
    return mean_log_rank(matcher(features[is_last]), people[is_last])


def _renumbered(labelled: Labelled) -> IntArray:
    return np.unique(labelled.people, return_inverse=True)[1]
