"""Both ways to attack a defended surface: enrolled on clean data, and retrained on defended."""

from collections.abc import Collection, Iterable, Mapping, Sequence
from dataclasses import replace

import pandas as pd

from gazeleak.audit.panel import Panel, Request
from gazeleak.audit.plan import Plan
from gazeleak.audit.scores import Scores
from gazeleak.audit.target import Target
from gazeleak.audit.trial import Trial
from gazeleak.io.errors import UnsupportedError

CLEAN, SAME = "clean", "same"  # what an attacker enrolled on
PREFERRED = "cross_session"
OF_ATTACK = ["dimension", "found", "copies"]  # what the panel says that differs from point to point

Attacked = dict[str, list[Scores]]  # by protocol


def choose_protocols(
    protocols: Sequence[str], spare: Collection[str], gallery: pd.DataFrame, plan: Plan
) -> list[str]:
    """The `spare` ones give way where most of the gallery can be followed across sessions."""
    try:
        crossed = Trial(PREFERRED, gallery, gallery, plan).about if PREFERRED in protocols else None
    except UnsupportedError:
        crossed = None
    if crossed and 2 * len(crossed["classes"]) > crossed["n_gallery"]:
        return [name for name in protocols if name == PREFERRED or name not in spare]
    return list(protocols)


class Attackers:
    """The panel on one surface, which it `reads`. It enrols on the clean surface only once."""

    def __init__(
        self, reads: str, clean: Target, samples: pd.DataFrame, request: Request, plan: Plan
    ) -> None:
        self.reads, self.panel = reads, Panel(clean, samples, request, plan)
        self._on_clean = self.panel.enrol(clean)
        self.undefended = self._keyed(self.panel.attack(clean, self._on_clean), SAME)

    def attack(self, defended: Target, as_clean: Target | None) -> Attacked:
        """`as_clean` is the defended surface in the clean one's form, if it has such a form."""
        first = self.panel.attack(as_clean, self._on_clean, checked=False) if as_clean else []
        return merged([self._keyed(first, CLEAN), self._keyed(self.panel.attack(defended), SAME)])

    def _keyed(self, results: Iterable[tuple[str, Scores]], enrolled_on: str) -> Attacked:
        keyed = {}
        for protocol, scores in results:
            if not scores.reason:
                about = {key: scores.metadata.get(key, float("nan")) for key in OF_ATTACK}
                rows = scores.rows.assign(enrolled_on=enrolled_on, reads=self.reads, **about)
                keyed[protocol] = [replace(scores, rows=rows.assign(n_seeds=1))]
        return keyed


def merged(parts: Iterable[Mapping[str, Sequence[Scores]]]) -> Attacked:
    whole: Attacked = {}
    for part in parts:
        for protocol, scores in part.items():
            whole.setdefault(protocol, []).extend(scores)
    return whole
