"""Sweep defences in the optics. Whoever knows the PSF attacks its reconstructions too."""

from collections.abc import Callable, Sequence
from dataclasses import replace
from functools import cache
from pathlib import Path

import pandas as pd

from gazeleak.arrays import FloatArray
from gazeleak.audit.scores import Scores
from gazeleak.audit.target import Target
from gazeleak.config.defences import CONTROL, KEYS, KNOWN
from gazeleak.config.schema.lensless import Reconstruction, Resizing
from gazeleak.defences.attacks import Attacked, merged
from gazeleak.defences.sweeping import Sweeper, Sweeping, undefended
from gazeleak.defences.sweeps import Point
from gazeleak.io.errors import UnsupportedError
from gazeleak.io.jobs import Job, Settings
from gazeleak.io.surface_files import Surface, read_surface
from gazeleak.lensless.defences.defended_optics import Bench, measure
from gazeleak.lensless.defences.defended_surfaces import Defended, read_gaze
from gazeleak.lensless.models.gaze_error import errors_by_person
from gazeleak.lensless.optics.camera import read_optics
from gazeleak.lensless.optics.inverse_training import TrainingEyes, read_inverse

READS = ["lensless", "reconstruction"]


class Optics(Settings):
    captured: bool
    root: Path
    size: int
    resizing: Resizing
    reconstruction: Reconstruction
    noise: float
    noise_seed: int


def sweep_optics(job: Job, sweeping: Sweeping, optics: Optics) -> None:
    sweeper = Sweeper(job, sweeping)
    sweeper.sweep(lambda: _start(job, sweeper, optics))


def _start(job: Job, sweeper: Sweeper, optics: Optics) -> Callable[[str, float], Point]:
    if optics.captured:
        raise UnsupportedError("the measurements were captured, so their optics cannot be changed")
    samples, ids = sweeper.samples, sweeper.attacked["sample_id"]
    clean = {reads: read_surface(job.input(reads), ids) for reads in READS}
    attackers = sweeper.enrol({reads: Target(surface) for reads, surface in clean.items()})
    (psf, sensor), protocols = read_optics(job.input("psf")), sweeper.protocols
    shared = {key: value for key, value in optics if key != "captured"}
    bench = Bench(psf=psf, sensor=sensor, seed=sweeper.settings.seed, **shared)
    if is_learned := optics.reconstruction.method == "learned":
        eyes = TrainingEyes.of(samples, optics.root)
        bench = replace(bench, inverse=read_inverse(job.all_inputs("inverse")), eyes=eyes)

    def attack(reads: str, ids: pd.Series, values: FloatArray) -> Attacked:
        target = Target(replace(clean[reads], ids=pd.Index(ids), values=values))
        return attackers[reads].attack(target, target)

    @cache
    def attacked(defence: str, strength: float) -> Point:
        if not strength:
            gaze: Surface | None = read_surface(job.input("prediction"))
            return Point(undefended(attackers), errors_by_person(samples, gaze, protocols))
        if defence == CONTROL:
            measured, _ = measure(sweeper.attacked, bench, defence, strength)
            return Point(attack(READS[0], ids, measured))
        values = dict(zip(READS, measure(samples, bench, defence, strength), strict=True))
        scores = merged(attack(reads, samples["sample_id"], values[reads]) for reads in READS)
        # A device that has the key takes it out again before it reads gaze.
        gaze = read_gaze(samples, Defended(values[READS[defence in KEYS]]))
        return Point(scores, errors_by_person(samples, gaze, protocols))

    def point(name: str, strength: float) -> Point:
        made = attacked(name.removesuffix(KNOWN) if strength else "", strength)
        if name != CONTROL and (name not in KEYS or not strength):
            return made
        scores = {protocol: _without_psf(parts) for protocol, parts in made.scores.items()}
        # A solver needs some light to pass the mask that everyone knows.
        if name in KEYS and (is_learned or strength < 1):
            _, scenes = measure(sweeper.attacked, bench, name, strength, knows_key=False)
            scores = merged([scores, attack(READS[1], ids, scenes)])
        return replace(made, scores=scores)

    return point


def _without_psf(parts: Sequence[Scores]) -> list[Scores]:
    return [scores for scores in parts if scores.rows["reads"].iloc[0] == READS[0]]
