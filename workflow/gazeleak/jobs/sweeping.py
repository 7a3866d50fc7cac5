"""What the jobs that sweep defences share: their attackers, their checkpoints and their files."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import replace
from typing import Any

import pandas as pd

from gazeleak.audit.background import attacked_samples
from gazeleak.audit.panel import Request
from gazeleak.audit.plan import Plan
from gazeleak.audit.scores import attack_key
from gazeleak.audit.target import Target
from gazeleak.config.protocols import both_forms
from gazeleak.defences.attacks import Attacked, Attackers, choose_protocols, merged
from gazeleak.defences.sweeps import Point, write_sweep
from gazeleak.io.errors import UnsupportedError
from gazeleak.io.parquet import read_frame
from gazeleak.io.surfaces import Surface
from gazeleak.jobs.attacking import checkpoint, plan_of, remove_checkpoints
from gazeleak.jobs.runner import Job, log


class Sweeper:
    """A job's sweeps are of one surface, so they share its protocols and its clean attackers."""

    def __init__(self, job: Job) -> None:
        self.job, self.plan = job, plan_of(job)
        self.samples, self.about = read_frame(job.input("samples"))
        self.attacked = attacked_samples(self.samples)
        self.protocols: list[str] = []  # those that are swept
        self._described: dict[str, Mapping[str, Any]] = {}
        self._point: tuple[Any, ...] = ()

    def enrol(self, clean: Mapping[str, Target]) -> dict[str, Attackers]:
        """By what they read: the surface, and what can be worked out from it."""
        surface, settings = next(iter(clean.values())).surface, self.job.settings
        if surface.reason:
            raise UnsupportedError(surface.reason)
        gallery = rows_in(self.samples[self.samples["role"] == "gallery"], surface)
        chosen = choose_protocols(settings["protocols"], settings["spare"], gallery, self.plan)
        request = Request(both_forms(chosen), settings["windows"], parts=["top1"], shorten=True)
        attackers = {
            reads: Attackers(reads, target, self.attacked, request, self._plan_for(reads))
            for reads, target in clean.items()
        }
        panel = next(iter(attackers.values())).panel
        self._described = {name: panel.described(name) for name in request.protocols}
        self.protocols = list(panel.trials)
        return attackers

    def sweep(self, start: Callable[[], Callable[[str, float], Point]]) -> None:
        """`start` enrols, and returns the function from a defence and a strength to its point."""
        sweeps: Mapping[str, Sequence[float]] = self.job.settings["sweeps"]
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

    def _plan_for(self, reads: str) -> Plan:
        """A learned attacker's checkpoint must not pass from one point to another."""
        return replace(self.plan, checkpoint=lambda n: checkpoint(self.job, *self._point, reads, n))

    def _skip(self, name: str, reason: str) -> None:
        log.info("%s skipped: %s", name, reason)
        protocols = self.protocols or both_forms(self.job.settings["protocols"])
        self._write(name, {}, {protocol: {"reason": reason} for protocol in protocols})

    def _write(
        self, name: str, points: Mapping[float, Point], protocols: Mapping[str, Mapping[str, Any]]
    ) -> None:
        settings = self.job.settings
        key = attack_key(settings["surface"], "", self.about) | {"defence": name}
        units = {unit: settings[unit] for unit in ("utility_metric", "delay_unit")}
        write_sweep(self.job.all_outputs(name), points, key | units, protocols)


def undefended(attackers: Mapping[str, Attackers]) -> Attacked:
    """The results at strength zero."""
    return merged(each.undefended for each in attackers.values())


def rows_in(samples: pd.DataFrame, surface: Surface) -> pd.DataFrame:
    """The samples that a surface holds. A user's own may hold the gallery alone."""
    return samples[samples["sample_id"].isin(surface.ids)].reset_index(drop=True)
