"""The jobs that recover eyes from their measurements, and say how well that went."""

from collections.abc import Callable
from dataclasses import asdict
from pathlib import Path

import numpy as np
import pandas as pd

from gazeleak.arrays import FloatArray
from gazeleak.audit.background import attacked_samples, thin
from gazeleak.audit.statistics.utility import summarise_errors
from gazeleak.config.schema.lensless import Reconstruction, Resizing
from gazeleak.io.jobs import Job
from gazeleak.io.parquet import read_frame
from gazeleak.io.results import caveats, write_csv
from gazeleak.io.surface_files import in_batches, write_skipped, write_surface
from gazeleak.io.tensors import read_bundle, write_bundle
from gazeleak.lensless.optics.camera import Camera, read_optics
from gazeleak.lensless.optics.inverse import Pairs, fit_inverse
from gazeleak.lensless.optics.inverse_training import TrainingEyes, read_inverse
from gazeleak.lensless.optics.likeness import LIKENESSES
from gazeleak.lensless.optics.reconstruction import Reconstructor
from gazeleak.lensless.optics.resampling import resize
from gazeleak.lensless.surfaces.pictures import pictures
from gazeleak.lensless.surfaces.preprocess import to_tensor

JUDGED_FRAMES = 2000  # of the gallery, spread evenly over its people and their time
COLUMNS = ["method", "metric", "value", "low", "high", "n_people", "n_evaluated", "used"]
NO_PAIRS = "the measurements were captured, and neither their PSF nor training people are given"
RENDERED_NOTE = "Nobody is outside the gallery, so the inverse was learned on the renderer's eyes."


def learn_inverse(
    job: Job, root: Path, noise: float, captured: bool, has_crops: bool, knows_psf: bool
) -> None:
    """Fit the learned inverse: on real captures and their crops, or else on simulated pairs."""
    samples, _ = read_frame(job.input("samples"))
    eyes = TrainingEyes.of(samples, root) if has_crops else TrainingEyes.rendered()

    def real_pairs(frames: pd.DataFrame) -> Pairs:
        captures = pictures(frames, len(samples), root, job.all_inputs("measurements"), noise)
        return zip(captures, eyes.crops(frames), strict=True)

    if captured and eyes.root is not None:
        inverse = fit_inverse(real_pairs(eyes.training), real_pairs(eyes.validation))
    elif knows_psf:
        inverse = eyes.learn(Camera(*read_optics(job.input("psf")), noise).measure)
    else:
        write_bundle(job.output("inverse"), {}, {})
        return
    write_bundle(job.output("inverse"), asdict(inverse), {"is_rendered": eyes.root is None})


def reconstruct(
    job: Job,
    surface: dict[str, str],
    reconstruction: Reconstruction,
    size: int,
    resizing: Resizing,
    noise: float,
) -> None:
    """Store the gallery's and the background's reconstructions, preprocessed as their crops are."""
    samples, _ = read_frame(job.input("samples"))
    attacked, inverse = attacked_samples(samples), read_inverse(job.all_inputs("inverse"))
    if reconstruction.method == "learned" and not inverse:
        write_skipped(job.output("surface"), NO_PAIRS, surface)
        return
    if inverse and read_bundle(job.input("inverse"), with_arrays=False)[1]["is_rendered"]:
        surface = {**surface, "note": RENDERED_NOTE}
    scene = inverse or Reconstructor(*read_optics(job.input("psf")), reconstruction)
    measured = pictures(attacked, len(samples), Path(), job.all_inputs("measurements"), noise)
    # The three channels of a grey image's tensor say the same, so one is kept.
    values = (to_tensor(scene(m), size, resizing)[0].ravel() for m in measured)
    write_surface(job.output("surface"), in_batches(attacked["sample_id"], values), surface)


def measure_recovery(
    job: Job, reconstruction: Reconstruction, size: int, root: Path, noise: float, knows_psf: bool
) -> None:
    """Write recovery.csv: how like the gallery's crops each method's eyes are."""
    samples, about = read_frame(job.input("samples"))
    rows = []
    if inverse := read_inverse(job.all_inputs("inverse")):
        methods: dict[str, Callable[[FloatArray], FloatArray]] = {"learned": inverse}
        if knows_psf:
            solver = Reconstructor(*read_optics(job.input("psf")), reconstruction)
            slow = {"iterative": solver.iterative} if reconstruction.method == "iterative" else {}
            methods |= {"wiener": solver.wiener, **slow}
        methods["mean_eye"] = lambda _: inverse.mean_eye
        judged = thin(samples[samples["role"] == "gallery"], JUDGED_FRAMES)
        crops, lights = (
            pictures(judged, len(samples), root, shards, noise)
            for shards in ([], job.all_inputs("measurements"))
        )
        scores = np.empty((len(judged), len(methods), len(LIKENESSES)))
        for row, crop, light in zip(scores, crops, lights, strict=True):
            true, *eyes = (
                resize(each, size, size) for each in (crop, *(m(light) for m in methods.values()))
            )
            row[:] = [[measure(true, eye) for measure in LIKENESSES.values()] for eye in eyes]
        rows = [
            {"method": method, "metric": metric, **summarise_errors(values, judged["person"])}
            | {"used": "yes" if method == reconstruction.method else "no"}
            for method, own in zip(methods, np.moveaxis(scores, 0, -1), strict=True)
            for metric, values in zip(LIKENESSES, own, strict=True)
        ]
    write_csv(job.output("table"), pd.DataFrame(rows, columns=COLUMNS).assign(**caveats(about)))
