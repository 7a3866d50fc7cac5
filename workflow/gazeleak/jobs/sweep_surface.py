"""Sweep a defence of one of the lensless study's stored surfaces: a function, or variants."""

from collections.abc import Callable
from contextlib import suppress
from dataclasses import replace

import pandas as pd
import torch

from gazeleak.audit.target import Target
from gazeleak.config.schema.base import Schedule
from gazeleak.config.schema.lensless import GazeSplit, Reconstruction, Resizing
from gazeleak.defences import traces, vectors
from gazeleak.defences.attacks import merged
from gazeleak.defences.own import own_filter
from gazeleak.defences.sweeps import Point
from gazeleak.io.errors import UnsupportedError
from gazeleak.io.surfaces import Surface, read_surface
from gazeleak.io.tensors import read_bundle
from gazeleak.jobs.attacking import checkpoint
from gazeleak.jobs.runner import Job, run
from gazeleak.jobs.sweeping import Sweeper, rows_in, undefended
from gazeleak.lensless.defended_optics import reconstruct
from gazeleak.lensless.defended_surfaces import DEFENCES, Undefended, filtered, read_gaze
from gazeleak.lensless.encoders import Recipe
from gazeleak.lensless.gaze_error import errors_by_person
from gazeleak.lensless.samples import training_rows

SCENE = "reconstruction"
NO_CLEAN_ATTACK = (
    "The defended values have another form than the clean ones, and no training people's to learn "
    "the way back from, so only the retrained attacker attacks them."
)


def main(job: Job) -> None:
    sweeper = Sweeper(job)
    sweeper.sweep(lambda: _start(job, sweeper))


def _start(job: Job, sweeper: Sweeper) -> Callable[[str, float], Point]:
    reads, clean = job.settings["surface"], read_surface(job.input("surface"))
    scenes = {SCENE: read_surface(job.input(SCENE))} if "psf" in job.inputs else {}
    attackers = sweeper.enrol({name: Target(s) for name, s in {reads: clean, **scenes}.items()})
    samples, own = rows_in(sweeper.samples, clean), job.settings["own"]

    def stored_gaze(key: str) -> Surface | None:
        return read_surface(job.input(key)) if job.inputs[key] else None

    def point(name: str, strength: float) -> Point:
        if not strength:
            utility = errors_by_person(
                sweeper.samples, stored_gaze("prediction"), sweeper.protocols
            )
            return Point(undefended(attackers), utility)
        note = None
        if own and not own["function"]:
            defended = read_surface(job.input(f"surface:{strength:g}"))
            gaze = stored_gaze(f"prediction:{strength:g}")
            if defended.reason:
                raise UnsupportedError(defended.reason)
        else:
            defended, gaze, note = _defend(sweeper, samples, clean, name, strength)
        as_clean = _as_clean(samples, clean, defended)
        scores = [attackers[reads].attack(Target(defended), Target(as_clean) if as_clean else None)]
        if scenes and (scene := _scene(sweeper, scenes[SCENE], as_clean, strength)):
            fits = scene.values.shape[1:] == scenes[SCENE].values.shape[1:]
            scores.append(attackers[SCENE].attack(Target(scene), Target(scene) if fits else None))
        return Point(
            merged(scores),
            errors_by_person(sweeper.samples, gaze, sweeper.protocols),
            own["delay"] if own else traces.mean_delay(name, strength),
            NO_CLEAN_ATTACK if as_clean is None else note,
        )

    return point


def _defend(
    sweeper: Sweeper, samples: pd.DataFrame, clean: Surface, name: str, strength: float
) -> tuple[Surface, Surface | None, str | None]:
    job, ids = sweeper.job, pd.Index(samples["sample_id"])
    surface, own = job.settings["surface"], job.settings["own"]

    def recipe(strength: float) -> Recipe:
        schedule, seed = job.section("schedule", Schedule), job.settings["training_seed"]
        device, precision = torch.device(sweeper.plan.device), sweeper.plan.precision
        return Recipe(
            "bottleneck", {}, schedule, seed, device, checkpoint(job, strength), precision
        )

    grid = job.section("grid", GazeSplit) if surface == "token" else None
    before = Undefended(samples, clean.take(ids), job.settings["seed"], grid, recipe)
    if name in DEFENCES:
        defended = DEFENCES[name](before, strength)
    else:
        may_narrow = surface != "gaze" and clean.values.ndim == 2
        function = own_filter(own["function"], may_narrow) if own else traces.FILTERS[name]
        defended = filtered(before, strength, function, surface)
    released = replace(clean, ids=ids, values=defended.values)
    return released, read_gaze(samples, defended), defended.note


def _scene(
    sweeper: Sweeper, clean: Surface, measured: Surface | None, strength: float
) -> Surface | None:
    """What an attacker with the PSF makes of defended measurements."""
    job = sweeper.job
    if f"{SCENE}:{strength:g}" in job.inputs:
        stored = read_surface(job.input(f"{SCENE}:{strength:g}"))
        return None if stored.reason else stored
    if measured is None:
        return None
    arrays, details = read_bundle(job.input("psf"))
    settings = job.section("reconstruction", Reconstruction), job.section("resizing", Resizing)
    values = reconstruct(measured.take(clean.ids), arrays["psf"], details["sensor"], *settings)
    return replace(clean, values=values)


def _as_clean(samples: pd.DataFrame, clean: Surface, defended: Surface) -> Surface | None:
    if defended.values.shape[1:] == clean.values.shape[1:]:
        return defended
    with suppress(UnsupportedError):
        known = rows_in(samples, defended)
        ids = known["sample_id"].iloc[training_rows(known, need_gaze=False)[0]]
        lifted = vectors.lift(defended.values, defended.take(ids), clean.take(ids))
        return replace(defended, values=lifted)
    return None


if __name__ == "__main__":
    run(main)
