"""What the jobs that sweep defences share: their attackers, their checkpoints and their files."""

from collections.abc import Callable, Mapping, Sequence
from typing import Any

import pandas as pd

from gazeleak.audit.attack import Plan
from gazeleak.audit.scores import Scores, attack_key
from gazeleak.audit.views import Step
from gazeleak.config.schema.audit import Attackers
from gazeleak.defences.attacks import Probes, Trial, choose_trials
from gazeleak.defences.sweeps import Point, write_sweep
from gazeleak.io.errors import UnsupportedError
from gazeleak.io.parquet import read_frame
from gazeleak.io.surfaces import Surface
from gazeleak.jobs.runner import Job, log
from gazeleak.training.device import choose_device
from gazeleak.training.resume import Checkpoint


class Sweeper:
    """A job's sweeps are of one surface, so they share its trials and its clean attackers."""

    def __init__(self, job: Job) -> None:
        self.job = job
        self.samples, self.about = read_frame(job.input("samples"))
        self.gallery = self.samples[self.samples["role"] == "gallery"]
        self.device = choose_device(job.settings["device"], job.threads)
        self.plan = Plan(
            attackers=job.settings["attackers"],
            seeds=job.settings["seeds"],
            settings=job.section("probes", Attackers),
            view=[Step(name) for (name,) in job.settings["view"]],
            device=self.device,
            split_seed=job.settings.get("split_seed"),
            precision=job.settings["precision"],
        )
        self.trials: dict[str, Trial] = {}
        self._reasons: dict[str, str] = {}
        self._home = job.stamp.parents[1] / "defences"

    def enrol(self, clean: Mapping[str, Surface]) -> dict[str, dict[str, Probes]]:
        """By protocol, and by what they read: the surface, and what can be worked out from it."""
        surface, settings = next(iter(clean.values())), self.job.settings
        if surface.reason:
            raise UnsupportedError(surface.reason)
        self.trials, self._reasons = choose_trials(
            settings["protocols"], settings["spare"], self.gallery, surface.ids, self.plan
        )
        return {
            protocol: {
                reads: Probes(reads, read, trial, self.plan, settings["further"])
                for reads, read in clean.items()
            }
            for protocol, trial in self.trials.items()
        }

    def checkpoint(self, *names: Any) -> Checkpoint:
        name = ".".join(map(str, [".resume", self.job.name, *names]))
        return Checkpoint(self._home / name, self.job.fingerprint)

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
            try:
                points = {s: point_of(name, s) for s in strengths if self.trials}
            except UnsupportedError as reason:
                self._skip(name, str(reason))
            else:
                described = {protocol: trial.about for protocol, trial in self.trials.items()}
                self._write(name, points, {**described, **self._reasons})
        for resume_file in self._home.glob(f".resume.{self.job.name}.*"):
            resume_file.unlink()

    def _skip(self, name: str, reason: str) -> None:
        log.info("%s skipped: %s", name, reason)
        self._write(name, {}, dict.fromkeys(self.trials or self.job.settings["protocols"], reason))

    def _write(
        self,
        name: str,
        points: Mapping[float, Point],
        protocols: Mapping[str, Mapping[str, Any] | str],
    ) -> None:
        settings = self.job.settings
        key = attack_key(settings["surface"], "", self.about) | {"defence": name}
        units = {unit: settings[unit] for unit in ("utility_metric", "delay_unit")}
        write_sweep(self.job.all_outputs(name), points, key | units, protocols)


def undefended(probes: Mapping[str, Mapping[str, Probes]]) -> dict[str, list[Scores]]:
    """The scores at strength zero, by protocol."""
    return {p: [s for on in by.values() for s in on.undefended] for p, by in probes.items()}


def rows_in(samples: pd.DataFrame, surface: Surface) -> pd.DataFrame:
    """The samples that a surface holds. A user's own may hold the gallery alone."""
    return samples[samples["sample_id"].isin(surface.ids)].reset_index(drop=True)
