"""What the jobs that sweep defences share: their attackers, their checkpoints and their files."""

from collections.abc import Callable, Mapping
from dataclasses import replace
from typing import Any

import pandas as pd

from gazeleak.audit.attack_plan import AttackPlan
from gazeleak.audit.background import attacked_samples
from gazeleak.audit.jobs.attacking import Attacking, checkpoint, remove_checkpoints
from gazeleak.audit.layout import Request
from gazeleak.audit.scores import attack_key
from gazeleak.audit.target import Target
from gazeleak.config.protocols import both_forms
from gazeleak.defences.attacks import Adversary, Attacked, choose_protocols, merged
from gazeleak.defences.sweeps import Point, write_sweep
from gazeleak.io.errors import UnsupportedError
from gazeleak.io.jobs import Job, log
from gazeleak.io.parquet import read_frame
from gazeleak.io.surface_files import Surface


class Sweeping(Attacking):
    sweeps: dict[str, list[float]]  # each defence's strengths
    function: str | None  # the defence's `module:function`; None for optics and for variants
    own_code: str | None  # the fingerprint of its files, if it is the user's own
    delay: float | None  # as the user gives it
    lag: float  # or in steps, for each unit of strength
    spare: list[str]  # the protocols that may be left out
    seed: int
    units: dict[str, str]


class Sweeper:
    """A job's sweeps are of one surface, so they share its protocols and its clean attackers."""

    def __init__(self, job: Job, settings: Sweeping) -> None:
        self.job, self.settings, self.plan = job, settings, settings.plan(job)
        self.samples, self.about = read_frame(job.input("samples"))
        self.attacked = attacked_samples(self.samples)
        self.protocols: list[str] = []  # those that are swept
        self._described: dict[str, Mapping[str, Any]] = {}
        self._point: tuple[Any, ...] = ()

    def enrol(self, clean: Mapping[str, Target]) -> dict[str, Adversary]:
        """By what they read: the surface, and what can be worked out from it."""
        surface, settings = next(iter(clean.values())).surface, self.settings
        if surface.reason:
            raise UnsupportedError(surface.reason)
        gallery = rows_in(self.samples[self.samples["role"] == "gallery"], surface)
        chosen = choose_protocols(settings.protocols, settings.spare, gallery, self.plan)
        request = Request(both_forms(chosen), settings.windows, parts=["top1"], shorten=True)
        attackers = {
            reads: Adversary(reads, target, self.attacked, request, self._plan_for(reads))
            for reads, target in clean.items()
        }
        layout = next(iter(attackers.values())).panel.layout
        self._described = {name: layout.described(name) for name in request.protocols}
        self.protocols = [name for name in request.protocols if name not in layout.reasons]
        return attackers

    def sweep(self, start: Callable[[], Callable[[str, float], Point]]) -> None:
        """`start` enrols, and returns the function from a defence and a strength to its point."""
        sweeps = self.settings.sweeps
        try:
            point_of = start()
        except UnsupportedError as reason:
            for name in sweeps:
                self._skip(name, str(reason))
            return
        for name, strengths in sweeps.items():
            points = {}
            try:
                for strength in strengths if self.protocols else []:
                    self._point = name, strength
                    points[strength] = point_of(name, strength)
            except UnsupportedError as reason:
                self._skip(name, str(reason))
            else:
                self._write(name, points, self._described)
        remove_checkpoints(self.job)

    def _plan_for(self, reads: str) -> AttackPlan:
        """A learned attacker's checkpoint must not pass from one point to another."""
        return replace(self.plan, checkpoint=lambda n: checkpoint(self.job, *self._point, reads, n))

    def _skip(self, name: str, reason: str) -> None:
        log.info("%s skipped: %s", name, reason)
        protocols = self.protocols or both_forms(self.settings.protocols)
        self._write(name, {}, {protocol: {"reason": reason} for protocol in protocols})

    def _write(
        self, name: str, points: Mapping[float, Point], protocols: Mapping[str, Mapping[str, Any]]
    ) -> None:
        key = attack_key(self.settings.surface, "", self.about) | {"defence": name}
        paths = [path for path in self.job.all_outputs("sweeps") if path.parent.name == name]
        write_sweep(paths, points, key | self.settings.units, protocols)


def undefended(attackers: Mapping[str, Adversary]) -> Attacked:
    """The results at strength zero."""
    return merged(each.undefended for each in attackers.values())


def rows_in(samples: pd.DataFrame, surface: Surface) -> pd.DataFrame:
    """The samples that a surface holds. A user's own may hold the gallery alone."""
    return samples[samples["sample_id"].isin(surface.ids)].reset_index(drop=True)
