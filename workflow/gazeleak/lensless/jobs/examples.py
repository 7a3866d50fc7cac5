"""The jobs that pick the few gallery frames that figures show, by a seeded draw."""

from collections.abc import Callable
from pathlib import Path

import numpy as np
import pandas as pd

from gazeleak import angles, draws
from gazeleak.arrays import FloatArray
from gazeleak.config.schema.lensless import GazeSplit, Reconstruction
from gazeleak.io.images import to_grey
from gazeleak.io.jobs import Job
from gazeleak.io.parquet import read_frame, read_metadata
from gazeleak.io.results import caveats
from gazeleak.io.surface_files import read_surface
from gazeleak.io.tensors import read_bundle, write_bundle
from gazeleak.lensless.optics.camera import Camera, read_optics
from gazeleak.lensless.optics.inverse_training import read_inverse
from gazeleak.lensless.optics.reconstruction import Reconstructor
from gazeleak.lensless.optics.resampling import resize
from gazeleak.lensless.samples import read_frames
from gazeleak.lensless.surfaces.gaze_split import centres
from gazeleak.lensless.surfaces.pictures import pictures

EXAMPLES = 4


def pick_optics_examples(
    job: Job, root: Path, noise: float, captured: bool, has_crops: bool
) -> None:
    """Store each step of the forward model for a few gallery frames."""
    samples, about = read_frame(job.input("samples"))
    chosen = choose_examples(samples)
    psf, sensor = read_optics(job.input("psf"))
    camera = Camera(psf, sensor, noise)
    frames = read_frames(chosen, root)
    crops = np.stack([resize(to_grey(frame), *camera.shape) for frame in frames])
    measured = pictures(chosen, len(samples), root, job.all_inputs("measurements"), noise)
    arrays = {
        "psf": psf,
        "crops": crops,
        "convolved": camera.convolve(crops[0]) / camera.white,
        "measurements": np.stack(list(measured)),
    }
    how = {"noise": noise, "captured": captured, "has_crops": has_crops}
    write_bundle(job.output("examples"), arrays, {**caveats(about), **how})


def pick_reconstructions(job: Job, reconstruction: Reconstruction, knows_psf: bool) -> None:
    """Store the example frames as each method that the data allow recovers them."""
    examples, details = read_bundle(job.input("examples"))
    measurements, inverse = examples["measurements"], read_inverse(job.all_inputs("inverse"))
    methods: dict[str, Callable[[FloatArray], FloatArray]] = {"learned": inverse} if inverse else {}
    if knows_psf:
        sensor = measurements.shape[3], measurements.shape[2]
        solver = Reconstructor(examples["psf"], sensor, reconstruction)
        methods |= {"wiener": solver.wiener, "iterative": solver.iterative}
    arrays = {name: np.stack(list(map(method, measurements))) for name, method in methods.items()}
    reason = None if arrays else "the measurements were captured, and their PSF is not given"
    write_bundle(job.output("examples"), arrays, {**details, "reason": reason})


def pick_psfs(job: Job, variants: list[str]) -> None:
    """Store the PSFs of the main run and of the variants that change its optics."""
    psfs = (read_optics(path)[0] for path in job.all_inputs("psfs"))
    about = {**caveats(read_metadata(job.input("samples"))), "variants": variants}
    write_bundle(job.output("examples"), dict(zip(variants, psfs, strict=True)), about)


def pick_gaze_examples(job: Job, grid: GazeSplit) -> None:
    """Store GazeSplit's parts for the example frames, and how often the gallery uses each token."""
    samples, about = read_frame(job.input("samples"))
    gallery = samples.loc[samples["role"] == "gallery", "sample_id"]
    token, residual, gaze = (
        read_surface(job.input(part), only=gallery) for part in ("token", "residual", "gaze")
    )
    arrays = {}
    if not token.reason:
        chosen = choose_examples(samples)
        ids = chosen["sample_id"]
        counts = np.bincount(token.values, minlength=grid.rows * grid.columns)
        arrays = {
            "token": token.take(ids),
            "residual": residual.take(ids),
            "gaze": np.column_stack(angles.to_angles(gaze.take(ids))),
            "centre": np.column_stack(angles.to_angles(centres(grid)[token.take(ids)])),
            "truth": chosen[["yaw", "pitch"]].to_numpy(),
            "counts": counts.reshape(grid.rows, grid.columns),
        }
    details = {**caveats(about), "reason": token.reason, **grid.model_dump()}
    write_bundle(job.output("examples"), arrays, details)


def choose_examples(samples: pd.DataFrame) -> pd.DataFrame:
    """One frame each of a few gallery people; the index keeps their row numbers."""
    gallery = samples[samples["role"] == "gallery"]
    shuffled = gallery.iloc[np.argsort(draws.uniform_for(gallery["sample_id"], "example"))]
    return shuffled.drop_duplicates("person")[:EXAMPLES]
