"""The jobs that attack a surface, and what the sweeps of defences share with them."""

from dataclasses import replace
from pathlib import Path
from typing import Any

from gazeleak.audit.attack import attack_surface
from gazeleak.audit.attack_plan import AttackPlan
from gazeleak.audit.background import attacked_samples
from gazeleak.audit.layout import Request
from gazeleak.audit.panel import Panel
from gazeleak.audit.pooling import read_for_probes
from gazeleak.audit.scores import attack_key, write_scores
from gazeleak.audit.target import read_target
from gazeleak.audit.views import Step, join
from gazeleak.config.schema.audit import Attackers
from gazeleak.io.jobs import Job, Settings, log
from gazeleak.io.parquet import read_frame
from gazeleak.training.device import choose_device
from gazeleak.training.resume import Checkpoint

PARTS = ["top1", "top5", "linkage"]


class Attacking(Settings):
    surface: str
    view: list[list[Any]]  # each step's name, and then its arguments
    protocols: list[str]
    windows: list[int | str]
    attackers: list[str]
    probes: Attackers
    seeds: list[int]
    split_seed: int | None
    checked: bool = True
    precision: str
    device: str

    def plan(self, job: Job) -> AttackPlan:
        return AttackPlan(
            attackers=self.attackers,
            seeds=self.seeds,
            settings=self.probes,
            view=[Step(name, tuple(arguments)) for name, *arguments in self.view],
            device=choose_device(self.device, job.threads),
            split_seed=self.split_seed,
            checked=self.checked,
            precision=self.precision,
            checkpoint=lambda name: checkpoint(job, name),
        )


def score_paths(job: Job) -> list[Path]:
    """The job's outputs, once the scores of protocols that it no longer has are removed."""
    paths = job.all_outputs("scores")
    for stale in set(paths[0].parent.glob("[!.]*.parquet")) - set(paths):
        stale.unlink()
    return paths


def checkpoint(job: Job, *names: object) -> Checkpoint:
    name = ".".join(map(str, [".resume", job.name, *names]))
    return Checkpoint(Path(job.folder, "attacks", name), job.fingerprint)


def remove_checkpoints(job: Job) -> None:
    for path in Path(job.folder, "attacks").glob(f".resume.{job.name}.*"):
        path.unlink()


def attack(job: Job, settings: Attacking, variant: str) -> None:
    """Attack one surface under each protocol, with each window, probe and seed."""
    samples, about = read_frame(job.input("samples"))
    gallery = samples[samples["role"] == "gallery"]
    plan = settings.plan(job)
    surface = join([read_for_probes(p, gallery["sample_id"]) for p in job.all_inputs("surface")])
    note = {"note": surface.metadata["note"]} if "note" in surface.metadata else {}
    attacks = [
        (scores, attack_key(settings.surface, protocol, about) | {"window": window})
        for window in map(int, settings.windows)
        for protocol, scores in attack_surface(
            surface, gallery, settings.protocols, replace(plan, window=window)
        ).items()
    ]
    for path, (scores, key) in zip(score_paths(job), attacks, strict=True):
        if scores.reason:
            log.info("%s skipped: %s", key["protocol"], scores.reason)
        write_scores(path, scores, {**key, **note, "variant": variant})


def attack_with_panel(job: Job, settings: Attacking, stored_apart: dict[str, list[str]]) -> None:
    """Set the whole panel of attackers on one surface, under each protocol and at each window."""
    everyone, about = read_frame(job.input("samples"))
    samples, plan = attacked_samples(everyone), settings.plan(job)
    target = read_target(job.all_inputs("surface"), samples["sample_id"], plan.settings)
    request = Request(settings.protocols, settings.windows, stored_apart, PARTS, observed=True)
    results = dict(Panel(target, samples, request, plan).attack(target))
    for path in score_paths(job):
        if reason := results[path.stem].reason:
            log.info("%s skipped: %s", path.stem, reason)
        write_scores(path, results[path.stem], attack_key(settings.surface, path.stem, about))
    remove_checkpoints(job)
