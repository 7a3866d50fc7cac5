"""The jobs that store a surface without training anything."""

from collections.abc import Iterable, Iterator
from itertools import islice
from pathlib import Path
from typing import Any

import numpy as np

from gazeleak.arrays import Array, FloatArray
from gazeleak.audit.background import attacked_samples
from gazeleak.config.schema.lensless import GazeSplit, Resizing
from gazeleak.config.surfaces import describe_surface
from gazeleak.io.errors import bad_input
from gazeleak.io.images import to_grey
from gazeleak.io.jobs import Job
from gazeleak.io.own_code import own_function
from gazeleak.io.parquet import read_column, read_frame
from gazeleak.io.progress import progress
from gazeleak.io.surface_files import (
    BATCH_ROWS,
    in_batches,
    read_surface,
    write_skipped,
    write_surface,
)
from gazeleak.io.tensors import Shards
from gazeleak.lensless.optics.camera import Camera, read_optics
from gazeleak.lensless.optics.measuring import measure_frames
from gazeleak.lensless.optics.resampling import resize
from gazeleak.lensless.samples import GAZE, NO_GAZE, labelled, read_frames
from gazeleak.lensless.surfaces import gaze_split
from gazeleak.lensless.surfaces.pictures import pictures
from gazeleak.lensless.surfaces.preprocess import to_tensor
from gazeleak.table.matching import as_stored

CUES = ["centroid_x", "centroid_y", "spread_x", "spread_y", "mean", "variance"]
BATCH = 64  # images that a user's model gets at once


def extract_pixels(job: Job, surface: dict[str, str]) -> None:
    """Store flattened tensors as a surface."""
    ids = read_column(job.input("frames"), "sample_id")
    tensors = Shards(job.all_inputs("tensors"))
    batches = (
        (ids.iloc[rows].tolist(), tensors[rows].reshape(len(rows), -1))
        for rows in np.array_split(np.arange(len(ids)), -(-len(ids) // BATCH_ROWS))
    )
    write_surface(job.output("surface"), batches, surface)


def measure_gallery(
    job: Job,
    surface: dict[str, str],
    size: int,
    resizing: Resizing,
    root: Path,
    noise: float,
    noise_seed: int,
) -> None:
    """Simulate the gallery's and the background's measurements, straight into a surface."""
    samples, _ = read_frame(job.input("samples"))
    attacked = attacked_samples(samples)
    camera = Camera(*read_optics(job.input("psf")), noise)
    pages = measure_frames(attacked, root, camera, noise_seed)
    values = (to_tensor(camera.levels.decode(p), size, resizing).ravel() for p in pages)
    batches = in_batches(attacked["sample_id"], values)
    write_surface(job.output("surface"), batches, surface)


def split_gaze(job: Job, grid: GazeSplit, model: str, surfaces: dict[str, dict[str, str]]) -> None:
    """Split predicted gaze, or true gaze, into the surfaces of GazeSplit."""
    if "prediction" in job.inputs:
        predicted = read_surface(job.input("prediction"))
        ids, gaze, reason = predicted.ids.tolist(), predicted.values, predicted.reason
    else:
        samples, _ = read_frame(job.input("samples"))
        known = samples[labelled(samples)]
        ids, gaze = known["sample_id"].tolist(), known[GAZE].to_numpy()
        reason = None if ids else NO_GAZE
    # `centre` is the gaze that a token stands for: a prediction, not a surface.
    metadata: dict[str, Any] = {**surfaces, "centre": {"model": model}}
    metadata["token"] |= {"vocabulary": grid.rows * grid.columns}
    if reason:
        for part, about in metadata.items():
            write_skipped(job.output(part), reason, about)
        return
    tokens, residual, gaze = gaze_split.split_gaze(gaze, grid)
    centres = gaze_split.centres(grid)[tokens]
    values = {"token": tokens, "residual": residual, "gaze": gaze, "centre": centres}
    for part, about in metadata.items():
        write_surface(job.output(part), [(ids, values[part])], about)


def extract_cues(job: Job, surface: dict[str, str], root: Path) -> None:
    """Store six values of each gallery crop's geometry and intensity, which know no anatomy."""
    samples, _ = read_frame(job.input("samples"))
    gallery = samples[samples["role"] == "gallery"]
    frames = progress(read_frames(gallery, root), "frames", len(gallery))
    batches = in_batches(gallery["sample_id"], (cues(to_grey(frame)) for frame in frames))
    write_surface(job.output("surface"), batches, {**surface, "values": CUES})


def cues(frame: FloatArray) -> FloatArray:
    """Of a grey frame (h, w). Positions are weighted by intensity, as shares of the side."""
    pixels = frame.astype(np.float64)
    light = pixels if pixels.any() else np.ones_like(pixels)
    centroids, spreads = [], []
    for profile in (light.sum(axis=0), light.sum(axis=1)):
        position = (np.arange(len(profile)) + 0.5) / len(profile)
        centroids.append(np.average(position, weights=profile))
        spreads.append(np.sqrt(np.average((position - centroids[-1]) ** 2, weights=profile)))
    return np.array([*centroids, *spreads, pixels.mean(), pixels.var()])


def apply_own_model(
    job: Job,
    surface: dict[str, str],
    model: str,
    categorical: bool | list[str],
    root: Path,
    noise: float,
) -> None:
    """Store what a user's model makes of the attacked people's crops or measurements."""
    samples, _ = read_frame(job.input("samples"))
    attacked = attacked_samples(samples)
    _, (width, height) = read_optics(job.input("psf"))
    source = root, job.all_inputs("measurements"), noise
    images = (resize(image, height, width) for image in pictures(attacked, len(samples), *source))
    values = np.stack(list(apply_model(model, images, bool(categorical))))
    tokens = values.shape[1] if categorical else 0
    batch, about = as_stored(attacked["sample_id"].tolist(), values, tokens)
    write_surface(job.output("surface"), [batch], {**surface, **about})


def apply_model(name: str, images: Iterable[FloatArray], categorical: bool) -> Iterator[Array]:
    """A row of values for each image, from the model that is named `module:function`."""
    model = own_function(name)
    rest, widths = iter(images), set()
    while batch := list(islice(rest, BATCH)):
        values = model(np.stack(batch))
        if values.ndim == 0 or len(values) != len(batch) or values.dtype.kind not in "biuf":
            cause = f"it returned {values.dtype} of shape {values.shape} for {len(batch)} images"
            raise bad_input(name, cause, "Return an array of numbers with a row for each")
        widths.add(values[0].size)
        if len(widths) > 1 or 0 in widths or np.isinf(values).any():
            raise bad_input(name, "its rows are empty, infinite or unequal", "Correct the model")
        if values.dtype.kind in "iu" and not categorical:
            cause = "it returns whole numbers, as tokens would be"
            raise bad_input(name, cause, "Set categorical: true, or return floats")
        yield from values.reshape(len(batch), -1)


def skip_surface(job: Job, reason: str) -> None:
    """Store empty surfaces and predictions, for work that the config rules out."""
    for path in map(job.output, job.outputs):
        write_skipped(path, reason, describe_surface(path.stem))
