"""Training, storing and running the encoders. They see no identity and no gallery person."""

from collections.abc import Callable, Iterator, Mapping
from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd
import torch
from torch import nn

from gazeleak import angles, draws
from gazeleak.arrays import Array, FloatArray, IntArray
from gazeleak.config.schema.base import Schedule
from gazeleak.io.progress import progress
from gazeleak.io.tensors import Rows
from gazeleak.lensless.models.gaze_model import GazeModel, build_bottleneck, build_gspl
from gazeleak.lensless.models.mae import MaskedAutoencoder, build_mae
from gazeleak.lensless.samples import GAZE, training_rows
from gazeleak.training.loop import Task, batches_of, mean_loss, train
from gazeleak.training.resume import Checkpoint, Record
from gazeleak.training.weights import load_weights, under, weights_of

BUILDERS: dict[str, Callable[[tuple[int, ...], Mapping[str, Any]], GazeModel]] = {
    "mae": build_mae,
    "gspl": build_gspl,
    "bottleneck": build_bottleneck,
}
INFERENCE_BATCH = 128

Stored = tuple[dict[str, Array], dict[str, Any]]  # weights, and details


@dataclass(frozen=True)
class Recipe:
    """A model from `BUILDERS`, and how to train it."""

    model: str
    architecture: Mapping[str, Any]
    schedule: Schedule
    seed: int
    device: torch.device
    checkpoint: Checkpoint | None = None
    precision: str = "float32"  # of training; surfaces are always extracted in float32


def pretrain(recipe: Recipe, inputs: Rows, samples: pd.DataFrame) -> Stored:
    """Masked pretraining. The baseline is the held-out loss of predicting the mean image."""
    rows = training_rows(samples, need_gaze=False)
    torch.manual_seed(draws.integer_seed(recipe.seed, "pretrain"))
    model = MaskedAutoencoder(inputs.shape[1:], recipe.architecture)
    model.standardise.fit(inputs, rows[0])
    model.to(recipe.device)

    def loss(batch: IntArray, trust: float = 1.0) -> torch.Tensor:
        predicted, true = model(torch.from_numpy(inputs[batch]).to(recipe.device))
        return nn.functional.mse_loss(trust * predicted, true)

    task = Task(f"{recipe.model} pretraining", model, loss, *rows, precision=recipe.precision)
    record = train(task, recipe.schedule, recipe.seed, recipe.checkpoint)
    mean_image = Task(task.name, model, lambda batch: loss(batch, trust=0.0), *rows)
    baseline = mean_loss(mean_image, recipe.schedule.batch_size, recipe.seed)
    return weights_of(model), _details(recipe, "pretrain", "masked_mse", record, baseline)


def start_gaze_model(
    recipe: Recipe, inputs: Rows, samples: pd.DataFrame, pretrained: Mapping[str, Array] | None
) -> GazeModel:
    """The model before its first step: fresh, or with a pretrained body."""
    rows, _ = training_rows(samples, need_gaze=True)
    torch.manual_seed(draws.integer_seed(recipe.seed, recipe.model))
    model = BUILDERS[recipe.model](inputs.shape[1:], recipe.architecture)
    if not under("standardise", pretrained or {}):
        model.standardise.fit(inputs, rows)
    if pretrained is not None:
        _load_body(model, pretrained)
    model.mean_gaze.copy_(torch.tensor(samples[GAZE].to_numpy()[rows].mean(axis=0)))
    return model.to(recipe.device)


def train_gaze(
    recipe: Recipe,
    inputs: Rows,
    samples: pd.DataFrame,
    pretrained: Mapping[str, Array] | None = None,
) -> Stored:
    """Learn gaze. The loss is the chord to the true gaze in degrees, which is nearly the angle."""
    rows = training_rows(samples, need_gaze=True)
    model = start_gaze_model(recipe, inputs, samples, pretrained)
    truth = samples[GAZE].to_numpy(np.float32)

    def loss(batch: IntArray) -> torch.Tensor:
        _, gaze = model(torch.from_numpy(inputs[batch]).to(recipe.device))
        chords = (gaze - torch.from_numpy(truth[batch]).to(recipe.device)).norm(dim=1)
        return torch.rad2deg(chords.mean())

    task = Task(f"{recipe.model} gaze training", model, loss, *rows, precision=recipe.precision)
    record = train(task, recipe.schedule, recipe.seed, recipe.checkpoint)
    offsets = truth[rows[1]] - angles.normalise(truth[rows[0]].mean(axis=0))
    baseline = float(np.degrees(np.linalg.norm(offsets, axis=1).mean()))
    return weights_of(model), _details(recipe, "gaze", "degrees", record, baseline)


def load_model(stored: Stored, shape: tuple[int, ...]) -> GazeModel:
    """A stored model. One that was only pretrained has a body, and a head that means nothing."""
    weights, details = stored
    model = BUILDERS[details["model"]](shape, details["architecture"])
    if details["phase"] == "pretrain":
        _load_body(model, weights)
    else:
        load_weights(model, weights)
    return model.eval()


@torch.no_grad()
def run_model(
    model: GazeModel, inputs: Rows, device: torch.device
) -> Iterator[tuple[IntArray, FloatArray, FloatArray]]:
    """Rows, their surface values and their gaze, batch by batch."""
    model.to(device)
    for rows in progress(batches_of(np.arange(inputs.shape[0]), INFERENCE_BATCH), "batches"):
        features, gaze = model(torch.from_numpy(inputs[rows]).to(device))
        yield rows, features.cpu().numpy(), gaze.cpu().numpy()


def _load_body(model: GazeModel, pretrained: Mapping[str, Array]) -> None:
    """A fetched backbone has seen no training people, and comes without their statistics."""
    if statistics := under("standardise", pretrained):
        load_weights(model.standardise, statistics)
    load_weights(model.body, under("body", pretrained))


def _details(
    recipe: Recipe, phase: str, loss: str, record: Record, baseline: float
) -> dict[str, Any]:
    return {
        "model": recipe.model,
        "architecture": dict(recipe.architecture),
        "phase": phase,
        "curves": [
            {
                "phase": phase,
                "seed": recipe.seed,
                "loss": loss,
                "baseline": baseline,
                **record.curve(),
            }
        ],
    }
