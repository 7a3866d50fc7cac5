"""The background attacker, who first studies how other people change from wearing to wearing."""

from collections.abc import Callable

import numpy as np
import pandas as pd

from gazeleak.arrays import FloatArray, IntArray
from gazeleak.audit.attackers.cosine import Spaces, matching
from gazeleak.audit.attackers.discriminant import SHRINKAGES, Matcher, Scatter, Space
from gazeleak.audit.attackers.known import Fitted, Known, Labelled, mean_log_rank, person_means

FAINT = 0.3  # the variance between people at which a direction counts half
CAUTION = 3.0  # the same, as a multiple of how much one person varies from sitting to sitting
FEWEST_REPEATED = 12  # background people with two sittings, to learn from how sittings differ


def background_spaces(known: Known) -> Spaces | None:
    """The shrinkage is the one that best follows a third of the background into another sitting.

    Where too few background people have two sittings, the enrolment's rehearsal chooses it.
    """
    if (others := known.background) is None:
        return None
    repeated = _repeated(others)
    is_tried = np.isin(others.people, repeated[::3] if len(repeated) >= FEWEST_REPEATED else [])
    # The gallery's own means hold their sittings too, so a large background does better alone.
    is_enough = len(repeated) >= max(known.n_people, FEWEST_REPEATED)
    part = known.rehearsal or known
    space_at = _spaces(others[~is_tried], None if is_enough else part.enrolled)
    spaces = {share: space_at(share) for share in SHRINKAGES}

    def loss(share: float) -> float:
        if is_tried.any():
            return _loss_across_sittings(spaces[share], others[is_tried])
        if known.held_out is None:
            return 0.0
        scores = matching(spaces[share], part)(known.held_out.seen)
        return mean_log_rank(scores, known.held_out.people)

    best = min(spaces, key=loss)
    return Spaces(_spaces(others, None if is_enough else known.enrolled)(best), spaces[best])


def fit_background(known: Known, name: str) -> Fitted | None:
    spaces = known.shared(background_spaces)
    return spaces.fitted(known, matching) if spaces else None


def _repeated(labelled: Labelled) -> IntArray:
    """The people who have more than one sitting."""
    counts = pd.Series(labelled.sittings).groupby(labelled.people).nunique()
    return np.asarray(counts.index[counts > 1])


def _spaces(others: Labelled, enrolled: Labelled | None) -> Callable[[float], Space]:
    """From a shrinkage to a space, in which a direction counts as much as it can be relied on."""
    features, people = others.seen.richest, _renumbered(others)
    if enrolled:
        features = np.concatenate([features, enrolled.seen.richest])
        people = np.append(people, people.max() + 1 + enrolled.people)
    scatter, repeated = Scatter(features, people), _repeated(others)
    returning = others[np.isin(others.people, repeated)]

    def space_at(shrinkage: float) -> Space:
        space = scatter.space(shrinkage)
        if len(repeated) < FEWEST_REPEATED:
            return space.weighted(np.sqrt(space.variances / (space.variances + FAINT)))
        return space.weighted(_reliance(space(returning.seen.richest), returning))

    return space_at


def _reliance(points: FloatArray, labelled: Labelled) -> FloatArray:
    """A weight for each direction, from how people differ beside how their sittings do."""
    _, firsts, sittings = np.unique(labelled.sittings, return_index=True, return_inverse=True)
    means, people = person_means(points, sittings), _renumbered(labelled)[firsts]
    changes = np.square(means - person_means(means, people)[people]).sum(axis=0)
    changes /= len(means) - people.max() - 1
    noise = changes + np.square(points - means[sittings]).mean(axis=0) + 1e-6
    between = np.maximum(means.var(axis=0) - changes, 1e-3 * means.var(axis=0))
    return np.asarray(np.sqrt(between / (between + CAUTION * noise) / noise))


def _loss_across_sittings(space: Space, tried: Labelled) -> float:
    people, features = _renumbered(tried), tried.seen.richest
    is_last = (
        tried.sittings == pd.Series(tried.sittings).groupby(people).transform("max").to_numpy()
    )
    matcher = Matcher(space, features[~is_last], people[~is_last])
    return mean_log_rank(matcher(features[is_last]), people[is_last])


def _renumbered(labelled: Labelled) -> IntArray:
    return np.unique(labelled.people, return_inverse=True)[1]
