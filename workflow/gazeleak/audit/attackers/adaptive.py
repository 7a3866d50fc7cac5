"""The adaptive attacker: an eavesdropper who learns from all the unlabelled samples together.

It undoes whatever moved everyone alike, such as new firmware. Then it guesses whose each sample
is, and matches each sample with the others that it gave to the same person.
"""

from dataclasses import replace

import numpy as np
from scipy.special import softmax

from gazeleak import draws
from gazeleak.arrays import FloatArray
from gazeleak.audit.attackers.background import background_spaces
from gazeleak.audit.attackers.cosine import plain_spaces
from gazeleak.audit.attackers.discriminant import Matcher, Space, Templates
from gazeleak.audit.attackers.known import Fitted, Known, Scorer, Seen
from gazeleak.audit.attackers.projected import project
from gazeleak.audit.preparation import Bulk, Preparation

ROUNDS = 3
SURENESS = 3.0  # how sharply a score, in standard deviations, turns into a guess
RESCALED = 1.5  # a column whose spread changed by more than this factor is scaled back
SCORES_AT_ONCE = 10_000_000  # more samples than give this many are taken in turn


def fit_adaptive(known: Known, name: str) -> Fitted:
    studied = known.shared(background_spaces)

    def attack(space: Space, part: Known) -> Scorer:
        enrolled, preparation = part.enrolled, part.preparation
        features = enrolled.seen.richest
        centred = replace(space, centre=features.mean(axis=0))
        matchers = [
            Matcher(each, features, enrolled.people) for each in (centred, project(centred))
        ]
        return lambda seen: _adapt(matchers, _recentred(seen, preparation, centred.centre))

    return (studied or known.shared(plain_spaces)).fitted(known, attack)


def _recentred(seen: Seen, preparation: Preparation, centre: FloatArray) -> FloatArray:
    """Amounts are moved back before they are prepared, or a large shift would make all strays."""
    features = seen.motion
    if features is None:
        tokens, amounts = np.hsplit(seen.values, [preparation.tokens])
        now, before = Bulk.of(amounts), preparation.bulk
        has_bulk = np.isfinite(now.spread) & np.isfinite(before.spread)
        gain = np.divide(before.spread, now.spread, out=np.ones(len(has_bulk)), where=has_bulk)
        gain[np.abs(np.log(gain)) < np.log(RESCALED)] = 1
        moved = np.where(has_bulk, (amounts - now.centre) * gain + before.centre, amounts)
        features = preparation(np.hstack([tokens, moved]))
    return np.asarray(features - features.mean(axis=0) + centre)


def _adapt(matchers: list[Matcher], features: FloatArray) -> FloatArray:
    count = -(-len(features) * len(matchers[0].templates.directions) // SCORES_AT_ONCE)
    parts = np.array_split(features, count)
    best = max(matchers, key=lambda matcher: _fit(matcher.templates, matcher.space(parts[0])))
    return np.concatenate([_self_taught(best.templates, best.space(part)) for part in parts])


def _fit(templates: Templates, points: FloatArray) -> float:
    """How much nearer the points lie to some template than their mirror images do, who are nobody.

    It is counted in standard deviations, and needs no label.
    """
    signs = draws.generator("mirror").choice([-1, 1], points.shape)
    own, mirrored = (templates(each).max(axis=1) for each in (points, points * signs))
    return float((own.mean() - mirrored.mean()) / (mirrored.std() + 1e-6))


def _self_taught(templates: Templates, points: FloatArray) -> FloatArray:
    units, first = templates.unit(points), templates(points)
    scores = first
    for _ in range(ROUNDS):
        guesses = softmax(SURENESS * _by_person(scores), axis=1)
        sums = guesses.T @ units
        # A sample's cosine with each person's sum, once its own part in that sum is taken out.
        overlap = units @ sums.T - guesses
        squares = np.square(sums).sum(axis=1) - 2 * guesses * overlap - np.square(guesses)
        scores = first + overlap / np.sqrt(squares.clip(min=1e-4))
    return _by_person(scores)


def _by_person(scores: FloatArray) -> FloatArray:
    """Each person's scores in standard deviations, so that nobody attracts every sample."""
    return np.asarray((scores - scores.mean(axis=0)) / (scores.std(axis=0) + 1e-4))
