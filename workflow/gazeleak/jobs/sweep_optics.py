"""Sweep defences in the optics. Whoever knows the PSF attacks its reconstructions too."""

from collections.abc import Callable, Sequence
from dataclasses import replace
from functools import cache
from pathlib import Path

import pandas as pd

from gazeleak.audit.scores import Scores
from gazeleak.config.defences import CONTROL, KEYS, KNOWN
from gazeleak.config.schema.lensless import Reconstruction, Resizing
from gazeleak.defences.sweeps import Point
from gazeleak.io.errors import UnsupportedError
from gazeleak.io.surfaces import Surface, read_surface
from gazeleak.io.tensors import read_bundle
from gazeleak.jobs.runner import Job, run
from gazeleak.jobs.sweeping import Sweeper
from gazeleak.lensless.defended_optics import Bench, measure
from gazeleak.lensless.defended_surfaces import Defended, read_gaze
from gazeleak.lensless.gaze_error import errors_by_person

READS = ["lensless", "reconstruction"]


def main(job: Job) -> None:
    sweeper = Sweeper(job)
    sweeper.sweep(lambda: _start(job, sweeper))


def _start(job: Job, sweeper: Sweeper) -> Callable[[str, float], Point]:
    if job.settings["captured"]:
        raise UnsupportedError("the measurements were captured, so their optics cannot be changed")
    samples, ids = sweeper.samples, sweeper.gallery["sample_id"]
    clean = {reads: read_surface(job.input(reads), ids) for reads in READS}
    probes, (arrays, details) = sweeper.enrol(clean), read_bundle(job.input("psf"))
    bench = Bench(
        root=Path(job.settings["root"]),
        psf=arrays["psf"],
        sensor=details["sensor"],
        resizing=job.section("resizing", Resizing),
        reconstruction=job.section("reconstruction", Reconstruction),
        **{key: job.settings[key] for key in ("noise", "noise_seed", "size", "seed")},
    )

    @cache
    def attacked(defence: str, strength: float) -> Point:
        if not strength:
            scores = {
                p: [s for by in on.values() for s in by.undefended] for p, on in probes.items()
            }
            gaze: Surface | None = read_surface(job.input("prediction"))
            return Point(scores, errors_by_person(samples, gaze, list(probes)))
        chosen = sweeper.gallery if defence == CONTROL else samples
        values = dict(zip(READS, measure(chosen, bench, defence, strength), strict=True))
        scores = {protocol: [] for protocol in probes}
        for reads in READS[:1] if defence == CONTROL else READS:
            surface = replace(clean[reads], ids=pd.Index(chosen["sample_id"]), values=values[reads])
            for protocol, on in probes.items():
                scores[protocol] += on[reads].attack(surface, surface)
        if defence == CONTROL:
            return Point(scores)
        # A device that has the key takes it out again before it reads gaze.
        gaze = read_gaze(samples, Defended(values[READS[defence in KEYS]]))
        return Point(scores, errors_by_person(samples, gaze, list(probes)))

    def point(name: str, strength: float) -> Point:
        made = attacked(name.removesuffix(KNOWN) if strength else "", strength)
        if name not in (*KEYS, CONTROL):
            return made
        return replace(made, scores={p: _without_psf(parts) for p, parts in made.scores.items()})

    return point


def _without_psf(parts: Sequence[Scores]) -> list[Scores]:
    return [scores for scores in parts if scores.rows["reads"].iloc[0] == READS[0]]


if __name__ == "__main__":
    run(main)
