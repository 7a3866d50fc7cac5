"""The jobs that train the encoders, and run them."""

from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

from gazeleak.config.schema.base import Schedule
from gazeleak.io.errors import UnsupportedError
from gazeleak.io.jobs import Job, log
from gazeleak.io.parquet import read_frame
from gazeleak.io.surface_files import Batch, in_batches, read_surface, write_skipped, write_surface
from gazeleak.io.tensors import Rows, Shards, read_bundle, write_bundle
from gazeleak.lensless.models import encoders
from gazeleak.lensless.models.encoders import load_model, run_model
from gazeleak.lensless.samples import GAZE, rows_of
from gazeleak.training.device import choose_device
from gazeleak.training.resume import Checkpoint

# Fewer frames get as many steps, in up to 5 times the epochs.
USUAL_FRAMES, LONGEST_STRETCH = 4000, 5


def train_encoder(
    job: Job,
    model: str,
    phase: str,
    architecture: dict[str, Any],
    schedule: Schedule,
    seed: int,
    precision: str,
    device: str,
    follows_data: bool,
) -> None:
    """Train one phase of one encoder. If it `follows_data`, a small set gets more epochs."""
    samples, _ = read_frame(job.input("samples"))
    if follows_data:
        frames = max(len(rows_of(samples, "train", need_gaze=phase == "gaze")), 1)
        stretch = min(max(USUAL_FRAMES / frames, 1), LONGEST_STRETCH)
        schedule = schedule.model_copy(update={"epochs": round(schedule.epochs * stretch)})
    start = next(map(read_bundle, job.all_inputs("pretrained", "fetched")), None)
    if start and "fetched" in job.inputs:
        architecture = {**architecture, **start[1]["architecture"]}
    path = job.output("model")
    checkpoint = Checkpoint(path.with_name(f".resume.{path.name}"), job.fingerprint)
    recipe = encoders.Recipe(
        model=model,
        architecture=architecture,
        schedule=schedule,
        seed=seed,
        device=choose_device(device, job.threads),
        checkpoint=checkpoint,
        precision=precision,
    )
    try:
        inputs = open_inputs(job.all_inputs("tensors", "frozen"), samples)
        if phase == "pretrain":
            weights, details = encoders.pretrain(recipe, inputs, samples)
        else:
            body = start[0] if start else None
            weights, details = encoders.train_gaze(recipe, inputs, samples, body)
    except UnsupportedError as reason:
        log.info("skipped: %s", reason)
        weights, details = {}, {"reason": str(reason)}
    write_bundle(path, weights, details)
    checkpoint.discard()


def extract_features(job: Job, surface: dict[str, str], model: str, device: str) -> None:
    """Run an encoder on every sample: its features are a surface, and its gaze a prediction."""
    samples, _ = read_frame(job.input("samples"))
    prediction = {"model": model}
    # The last phase that the data supported: without gaze labels, that is pretraining.
    phases = [read_bundle(path) for path in job.all_inputs("phases")]
    trained = [stored for stored in phases if "reason" not in stored[1]]
    no_gaze = phases[-1][1].get("reason")
    # One array: small ones, kept from every batch, would stop freed memory from being used again.
    gazes = np.empty((len(samples), len(GAZE)), np.float32)

    def features() -> Iterator[Batch]:
        inputs = open_inputs(job.all_inputs("tensors", "frozen"), samples)
        network = load_model(trained[-1], inputs.shape[1:])
        for rows, values, gaze in run_model(network, inputs, choose_device(device, job.threads)):
            gazes[rows] = gaze
            yield samples["sample_id"].iloc[rows].tolist(), values

    if not trained:
        write_skipped(job.output("surface"), phases[0][1]["reason"], surface)
    else:
        note = {"note": f"The encoder is pretrained but not fine-tuned: {no_gaze}."}
        write_surface(job.output("surface"), features(), surface | (note if no_gaze else {}))
    if no_gaze:
        write_skipped(job.output("prediction"), no_gaze, prediction)
    else:
        write_surface(job.output("prediction"), in_batches(samples["sample_id"], gazes), prediction)


def open_inputs(paths: Sequence[Path], samples: pd.DataFrame) -> Rows:
    """A row per sample, in the table's order."""
    if paths[0].suffix == ".npy":
        return Shards(paths)
    (path,) = paths
    surface = read_surface(path)
    if surface.reason:
        raise UnsupportedError(surface.reason)
    return surface.take(samples["sample_id"])
