"""The projecting attacker, for when nothing shows how one wearing differs from the next.

Within one session, how the device sat cannot be told from who wore it. It often moves a few
directions far more than people differ, so this attacker removes the leading ones.
"""

import numpy as np

from gazeleak.audit.attackers.cosine import matching, plain_spaces
from gazeleak.audit.attackers.discriminant import Space
from gazeleak.audit.attackers.known import Fitted, Known

CLEAR_GAP = 3.0  # the ratio between one direction's variance and the next one's


def project(space: Space) -> Space:
    """Without the directions before the last clear gap; with no such gap, all count alike."""
    totals = 1 + space.variances
    gaps = np.flatnonzero(totals[:-1] > CLEAR_GAP * totals[1:])
    # Past the middle, a gap is more likely where the people's own differences end.
    gaps = gaps[(gaps < len(totals) / 2) | (space.variances[gaps + 1] > 0.5)]
    if len(gaps):
        signal = gaps[space.variances[gaps + 1] > 0.1]
        return space.weighted(np.arange(len(totals)) > (signal[-1] if len(signal) else gaps[0]))
    return space.weighted(totals**-0.5)


def fit_projected(known: Known, name: str) -> Fitted:
    spaces = known.shared(plain_spaces)
    return spaces.fitted(known, lambda space, part: matching(project(space), part))
