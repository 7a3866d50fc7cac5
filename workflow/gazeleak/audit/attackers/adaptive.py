"""The adaptive attacker: an eavesdropper who learns from all the unlabelled samples together.

It undoes whatever moved everyone alike, such as new firmware. Then it lets each sample's nearest
neighbours share in its scores, and names every person about as often as enrolment held them.
"""

from dataclasses import replace

import numpy as np
import torch
from scipy import sparse
from scipy.special import softmax

from gazeleak import draws
from gazeleak.arrays import FloatArray
from gazeleak.audit.attackers.background import background_spaces
from gazeleak.audit.attackers.cosine import plain_spaces
from gazeleak.audit.attackers.discriminant import Matcher, Space, Templates
from gazeleak.audit.attackers.known import Fitted, Known, Scorer, Seen
from gazeleak.audit.attackers.projected import project
from gazeleak.audit.preparation import Bulk, Preparation

NEIGHBOURS = 4
ONE_SIDED = 0.3  # the weight of a neighbour who has nearer ones, beside 1 for a mutual one
SHARED, ROUNDS = 0.6, 6  # how much of a sample's scores comes from its neighbours, and how far
SURENESS = 4.0  # how sharply a score, in standard deviations, turns into a guess
BALANCINGS = 30
RESCALED = 1.5  # a column whose spread changed by more than this factor is scaled back
SAMPLES_AT_ONCE = 4096  # more than these are taken in turn


def fit_adaptive(known: Known, name: str) -> Fitted:
    studied = known.shared(background_spaces)

    def attack(space: Space, part: Known) -> Scorer:
        enrolled, preparation = part.enrolled, part.preparation
        features = enrolled.seen.richest
        centred = replace(space, centre=features.mean(axis=0))
        # A background has already shown which directions a wearing moves.
        spaces = [centred] if studied else [centred, project(centred)]
        matchers = [Matcher(each, features, enrolled.people) for each in spaces]
        shares = np.bincount(enrolled.people) / len(features)
        return lambda seen: _adapt(matchers, _recentred(seen, preparation, centred.centre), shares)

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


def _adapt(matchers: list[Matcher], features: FloatArray, shares: FloatArray) -> FloatArray:
    parts = np.array_split(features, -(-len(features) // SAMPLES_AT_ONCE))
    best = max(matchers, key=lambda matcher: _fit(matcher.templates, matcher.space(parts[0])))
    scores = (_with_neighbours(best.templates, best.space(part)) for part in parts)
    return np.concatenate([_balanced(part, shares) for part in scores])


def _fit(templates: Templates, points: FloatArray) -> float:
    """How much nearer the points lie to some template than their mirror images do, who are nobody.

    It is counted in standard deviations, and needs no label.
    """
    signs = draws.generator("mirror").choice([-1, 1], points.shape)
    own, mirrored = (templates(each).max(axis=1) for each in (points, points * signs))
    return float((own.mean() - mirrored.mean()) / (mirrored.std() + 1e-6))


def _with_neighbours(templates: Templates, points: FloatArray) -> FloatArray:
    units, own = torch.from_numpy(templates.unit(points)), templates(points)
    count = min(NEIGHBOURS, len(points) - 1)
    if not count:
        return own
    nearest = (units @ units.T).fill_diagonal_(-2).topk(count).indices.numpy().ravel()
    places = np.arange(len(points)).repeat(count), nearest
    links = sparse.csr_array((np.ones(len(nearest), np.float32), places), (len(points),) * 2)
    links = links * links.T + ONE_SIDED * links
    scores, totals = own, links.sum(axis=1)[:, None]
    for _ in range(ROUNDS):
        scores = (1 - SHARED) * own + SHARED * (links @ scores) / totals
    return scores


def _balanced(scores: FloatArray, shares: FloatArray) -> FloatArray:
    """With an offset for each person, so that nobody attracts more than their share of guesses."""
    logits = SURENESS * (scores - scores.mean()) / (scores.std() + 1e-6)
    odds, factors = softmax(logits.astype(np.float64), axis=1), np.ones(len(shares))
    for _ in range(BALANCINGS):  # Sinkhorn's iteration
        factors = shares / ((1 / (odds @ factors)) @ odds / len(odds) + 1e-12)
    return np.asarray(logits + np.log(factors / factors.max()), dtype=np.float32)
