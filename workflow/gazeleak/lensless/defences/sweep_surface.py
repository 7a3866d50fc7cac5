"""Sweep a defence of one of the lensless study's stored surfaces: a function, or variants."""

from collections.abc import Callable
from contextlib import suppress
from dataclasses import replace
from pkgutil import resolve_name

import pandas as pd
import torch

from gazeleak.audit.jobs.attacking import checkpoint
from gazeleak.audit.target import Target
from gazeleak.config.schema.base import Schedule
from gazeleak.config.schema.lensless import GazeSplit, Reconstruction, Resizing
from gazeleak.defences import vectors
from gazeleak.defences.attacks import merged
from gazeleak.defences.own import own_filter
from gazeleak.defences.sweeping import Sweeper, Sweeping, rows_in, undefended
from gazeleak.defences.sweeps import Point
from gazeleak.io.errors import UnsupportedError
from gazeleak.io.jobs import Job
from gazeleak.io.surface_files import Surface, read_surface
from gazeleak.lensless.defences.defended_optics import reconstruct
from gazeleak.lensless.defences.defended_surfaces import Undefended, filtered, read_gaze
from gazeleak.lensless.models.encoders import Recipe
from gazeleak.lensless.models.gaze_error import errors_by_person
from gazeleak.lensless.optics.camera import read_optics
from gazeleak.lensless.optics.inverse_training import read_inverse
from gazeleak.lensless.optics.reconstruction import Reconstructor
from gazeleak.lensless.samples import training_rows

SCENE = "reconstruction"
NO_CLEAN_ATTACK = (
    "The defended values have another form than the clean ones, and no training people's to learn "
    "the way back from, so only the retrained attacker attacks them."
)


class SurfaceSweep(Sweeping):
    schedule: Schedule | None = None  # with `training_seed`, for a defence that trains
    training_seed: int = 0
    grid: GazeSplit | None = None  # for tokens
    reconstructing: tuple[Reconstruction, Resizing] | None = None  # for measurements


def sweep_surface(job: Job, settings: SurfaceSweep) -> None:
    sweeper = Sweeper(job, settings)
    sweeper.sweep(lambda: _start(job, sweeper, settings))


def _start(job: Job, sweeper: Sweeper, settings: SurfaceSweep) -> Callable[[str, float], Point]:
    reads, clean = settings.surface, read_surface(job.input("surface"))
    scenes = {SCENE: read_surface(job.input(SCENE))} if "psf" in job.inputs else {}
    scenes = {name: scene for name, scene in scenes.items() if not scene.reason}
    attackers = sweeper.enrol({name: Target(s) for name, s in {reads: clean, **scenes}.items()})
    samples = rows_in(sweeper.samples, clean)

    def stored_gaze(key: str) -> Surface | None:
        return read_surface(job.input(key)) if key in job.inputs else None

    def point(name: str, strength: float) -> Point:
        if not strength:
            utility = errors_by_person(
                sweeper.samples, stored_gaze("prediction"), sweeper.protocols
            )
            return Point(undefended(attackers), utility)
        note = None
        if not settings.function:
            defended = read_surface(job.input(f"surface:{strength:g}"))
            gaze = stored_gaze(f"prediction:{strength:g}")
            if defended.reason:
                raise UnsupportedError(defended.reason)
        else:
            defended, gaze, note = _defend(sweeper, settings, samples, clean, strength)
        as_clean = _as_clean(samples, clean, defended)
        scores = [attackers[reads].attack(Target(defended), Target(as_clean) if as_clean else None)]
        if scenes and (scene := _scene(job, settings, scenes[SCENE], as_clean, strength)):
            fits = scene.values.shape[1:] == scenes[SCENE].values.shape[1:]
            scores.append(attackers[SCENE].attack(Target(scene), Target(scene) if fits else None))
        return Point(
            merged(scores),
            errors_by_person(sweeper.samples, gaze, sweeper.protocols),
            settings.delay or settings.lag * strength,
            NO_CLEAN_ATTACK if as_clean is None else note,
        )

    return point


def _defend(
    sweeper: Sweeper, settings: SurfaceSweep, samples: pd.DataFrame, clean: Surface, strength: float
) -> tuple[Surface, Surface | None, str | None]:
    ids, surface, name = pd.Index(samples["sample_id"]), settings.surface, str(settings.function)

    def recipe(strength: float) -> Recipe:
        assert settings.schedule
        device, resumed = torch.device(sweeper.plan.device), checkpoint(sweeper.job, strength)
        seed = settings.training_seed
        return Recipe(
            "bottleneck", {}, settings.schedule, seed, device, resumed, settings.precision
        )

    before = Undefended(samples, clean.take(ids), settings.seed, settings.grid, recipe)
    if settings.own_code:
        may_narrow = surface != "gaze" and clean.values.ndim == 2
        defended = filtered(before, strength, own_filter(name, may_narrow), surface)
    elif surface == "gaze":
        defended = filtered(before, strength, resolve_name(name), surface)
    else:
        defended = resolve_name(name)(before, strength)
    released = replace(clean, ids=ids, values=defended.values)
    return released, read_gaze(samples, defended), defended.note


def _scene(
    job: Job, settings: SurfaceSweep, clean: Surface, measured: Surface | None, strength: float
) -> Surface | None:
    """What an attacker with the PSF makes of defended measurements."""
    if f"{SCENE}:{strength:g}" in job.inputs:
        stored = read_surface(job.input(f"{SCENE}:{strength:g}"))
        return None if stored.reason else stored
    if measured is None or settings.reconstructing is None:
        return None
    (psf, sensor), (method, resizing) = read_optics(job.input("psf")), settings.reconstructing
    scene = read_inverse(job.all_inputs("inverse")) or Reconstructor(psf, sensor, method)
    values = reconstruct(measured.take(clean.ids), scene, sensor, resizing)
    return replace(clean, values=values)


def _as_clean(samples: pd.DataFrame, clean: Surface, defended: Surface) -> Surface | None:
    if defended.values.shape[1:] == clean.values.shape[1:]:
        return defended
    with suppress(UnsupportedError):
        known = rows_in(samples, defended)
        ids = known.sample_id.iloc[training_rows(known, need_gaze=False)[0]]
        lifted = vectors.lift(defended.values, defended.take(ids), clean.take(ids))
        return replace(defended, values=lifted)
    return None
