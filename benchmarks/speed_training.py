"""An epoch of a ViT-Tiny's gaze training, beside a plain float32 timm loop that decodes TIFFs.

Both start from the same weights, see the same batches, and end with a pass over validation.
"""

import copy
import tempfile
from collections.abc import Callable, Iterator, Sequence
from pathlib import Path

import numpy as np
import pandas as pd
import tifffile
import torch
import yaml
from torch import nn

from gazeleak import draws
from gazeleak.arrays import Array, IntArray
from gazeleak.audit.samples import sample_ids
from gazeleak.config.home import HOME
from gazeleak.config.load import load_config
from gazeleak.config.schema.base import Schedule
from gazeleak.config.schema.lensless import Lensless
from gazeleak.io.images import to_grey
from gazeleak.io.tensors import Shards, write_rows
from gazeleak.lensless.models import encoders
from gazeleak.lensless.models.gaze_model import HEAD_GAIN, GazeModel
from gazeleak.lensless.optics.camera import Camera, Levels
from gazeleak.lensless.optics.psf import make_psf
from gazeleak.lensless.samples import GAZE, training_rows
from gazeleak.lensless.surfaces.preprocess import IMAGENET_MEAN, IMAGENET_SD, to_tensor
from gazeleak.lensless.synthetic import dataset
from gazeleak.training.loop import MAX_GRADIENT_NORM, batches_of, rate_share
from racing import Conditions, Result, race


def default_size(conditions: Conditions) -> Result:
    return _compare(load_config({}).lensless, people=64, conditions=conditions)


def papers_size(conditions: Conditions) -> Result:
    paper = yaml.safe_load((HOME / "config" / "paper.yaml").read_text())["lensless"]
    changes = {key: paper[key] for key in ("tensors", "mae")} | {"synthetic": {"size": [640, 400]}}
    return _compare(load_config({"lensless": changes}).lensless, people=6, conditions=conditions)


def _compare(settings: Lensless, people: int, conditions: Conditions) -> Result:
    schedule = Schedule(**settings.mae.finetune.model_dump() | {"epochs": 1})
    architecture, cpu = settings.mae.model_dump(), torch.device("cpu")
    recipe = encoders.Recipe("mae", architecture, schedule, 0, cpu, None, conditions.precision)
    with tempfile.TemporaryDirectory() as folder:
        samples, files, inputs = _measurements(settings, people, Path(folder))
        start = encoders.start_gaze_model(recipe, inputs, samples, None)

        def ours() -> list[float]:
            (curve,) = encoders.train_gaze(recipe, inputs, samples)[1]["curves"]
            return [*curve["training"], *curve["validation"]]

        def plain() -> list[float]:
            return _plain_epoch(copy.deepcopy(start), _reader(files, settings), samples, schedule)

        times, expected, losses = race(plain, ours, conditions)
    evidence = (
        "training and validation errors of {:.2f} and {:.2f} degrees against our {:.2f} and {:.2f}"
    ).format(*expected, *losses)
    return Result(*times, np.allclose(losses, expected, rtol=0.05), evidence)


def _measurements(
    settings: Lensless, people: int, folder: Path
) -> tuple[pd.DataFrame, list[Path], Shards]:
    """Built-in eyes, as a TIFF per frame and as the tensors that the pipeline makes once."""
    names, sensor = dataset.people_of(settings.synthetic)[:people], settings.synthetic.size
    roles = {name: "train" if number % 10 else "validation" for number, name in enumerate(names)}
    samples = dataset.list_frames(settings.synthetic, roles)
    samples["sample_id"] = sample_ids(samples)
    camera = Camera(make_psf(settings.optics, sensor), sensor, settings.optics.noise)
    levels, side, files = Levels.for_noise(camera.noise), settings.tensors.encoder_size, []

    def tensors() -> Iterator[Array]:
        for name, frame in dataset.render_frames(samples, settings.synthetic):
            pixels = levels.encode(camera.measure(to_grey(frame), draws.generator(name)))
            files.append(folder / f"{name}.tiff")
            tifffile.imwrite(files[-1], pixels, photometric="rgb")
            yield to_tensor(levels.decode(pixels), side, settings.tensors)

    write_rows(folder / "tensors.npy", (len(samples), 3, side, side), tensors())
    return samples, files, Shards([folder / "tensors.npy"])


def _reader(files: Sequence[Path], settings: Lensless) -> Callable[[int], torch.Tensor]:
    levels = Levels.for_noise(settings.optics.noise)
    mean, sd = torch.tensor(IMAGENET_MEAN), torch.tensor(IMAGENET_SD)

    def resized(image: torch.Tensor, side: int) -> torch.Tensor:
        if image.shape[1:] == (side, side):
            return image
        return nn.functional.interpolate(image[None], side, mode="bilinear", antialias=True)[0]

    def read(row: int) -> torch.Tensor:
        image = torch.from_numpy(levels.decode(tifffile.imread(files[row])))
        large = (resized(image, settings.tensors.resize) - mean) / sd
        return resized(large, settings.tensors.encoder_size)

    return read


def _plain_epoch(
    model: GazeModel, read: Callable[[int], torch.Tensor], samples: pd.DataFrame, schedule: Schedule
) -> list[float]:
    """Of `model` it takes the weights alone: `model.body` is timm's ViT, run in timm's way."""
    training, validation = training_rows(samples, need_gaze=True)
    truth = torch.tensor(samples[GAZE].to_numpy(np.float32))

    def loss(rows: IntArray) -> torch.Tensor:
        images = model.standardise(torch.stack([read(row) for row in rows.tolist()]))
        gaze = nn.functional.normalize(model.mean_gaze + HEAD_GAIN * model.head(model.body(images)))
        return torch.rad2deg((gaze - truth[rows.tolist()]).norm(dim=1).mean())

    optimiser = torch.optim.AdamW(model.parameters(), weight_decay=schedule.weight_decay)
    batches = batches_of(draws.generator(0, "order", 0).permutation(training), schedule.batch_size)
    total = 0.0
    for step, rows in enumerate(batches):
        share = rate_share(schedule, (step + 0.5) / len(batches))
        optimiser.param_groups[0]["lr"] = schedule.learning_rate * share
        optimiser.zero_grad()
        torch.autograd.backward(value := loss(rows))
        nn.utils.clip_grad_norm_(model.parameters(), MAX_GRADIENT_NORM)
        optimiser.step()
        total += value.item() * len(rows)
    with torch.no_grad():
        batches = batches_of(validation, schedule.batch_size)
        held_out = sum(loss(rows).item() * len(rows) for rows in batches)
    return [total / len(training), held_out / len(validation)]
