"""The cosine matcher, and the space that the attackers built on it share."""

from collections.abc import Callable
from dataclasses import dataclass

from gazeleak.audit.attackers.discriminant import SHRINKAGES, Matcher, Scatter, Space
from gazeleak.audit.attackers.known import Fitted, Known, Scorer, rehearse


@dataclass(frozen=True)
class Spaces:
    """A space of the richest features, fitted on all of the enrolment and on its rehearsal."""

    whole: Space
    rehearsal: Space | None

    def fitted(self, known: Known, attack: Callable[[Space, Known], Scorer]) -> Fitted:
        if self.rehearsal is None or known.rehearsal is None or known.held_out is None:
            return Fitted(attack(self.whole, known))
        rehearsed = attack(self.rehearsal, known.rehearsal)(known.held_out.seen)
        return Fitted(attack(self.whole, known), rehearsed)


def matching(space: Space, known: Known) -> Scorer:
    matcher = Matcher(space, known.enrolled.seen.richest, known.enrolled.people)
    return lambda seen: matcher(seen.richest)


def plain_spaces(known: Known) -> Spaces:
    """From the enrolment alone, with the shrinkage that rehearses best."""
    tried: dict[float, Space] = {}

    def prepare(part: Known) -> Callable[[float], Scorer]:
        scatter = Scatter(part.enrolled.seen.richest, part.enrolled.people)
        return lambda share: matching(tried.setdefault(share, scatter.space(share)), part)

    share, _ = rehearse(known, prepare, SHRINKAGES)
    whole = Scatter(known.enrolled.seen.richest, known.enrolled.people).space(share)
    return Spaces(whole, tried.get(share))


def fit_cosine(known: Known, name: str) -> Fitted | None:
    """On a stream's motion, this attacker goes by the name `dynamics`."""
    if known.enrolled.seen.motion is not None:
        return None
    return known.shared(plain_spaces).fitted(known, matching)
