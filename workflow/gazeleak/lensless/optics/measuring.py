"""The stored pixels of each sample's measurement."""

from collections.abc import Iterable, Iterator
from pathlib import Path

import numpy as np
import pandas as pd

from gazeleak import draws
from gazeleak.arrays import Array, FloatArray
from gazeleak.io.images import full_scale, to_grey
from gazeleak.io.progress import progress
from gazeleak.lensless.optics.camera import Camera
from gazeleak.lensless.optics.resampling import resize
from gazeleak.lensless.samples import captures, read_frames


def measure_frames(
    samples: pd.DataFrame, root: Path, camera: Camera, seed: int, device: str = "cpu"
) -> Iterator[Array]:
    """A sample's noise depends on the seed and on its id alone, whatever the device."""
    frames = map(to_grey, read_frames(samples, root))
    exposures = _on_gpu(camera, frames) if device == "cuda" else map(camera.expose, frames)
    named = zip(samples["sample_id"], exposures, strict=True)
    for name, exposure in progress(named, "frames", len(samples)):
        rng = draws.generator(seed, "noise", name)
        yield camera.levels.encode(camera.add_noise(*exposure, rng))


def _on_gpu(camera: Camera, frames: Iterable[FloatArray]) -> Iterator[tuple[FloatArray, float]]:
    """Only where the config names CUDA: merely to look for it, each job would import torch."""
    from gazeleak.lensless.optics.batched_optics import expose_in_batches
    from gazeleak.training.device import choose_device

    return expose_in_batches(camera, frames, choose_device("cuda", 1))


def captured_frames(samples: pd.DataFrame, root: Path, camera: Camera) -> Iterator[Array]:
    """Real captures, stored as simulated ones are. White is the top of their bit depth."""
    if samples["capture"].notna().all():
        samples = captures(samples)
    for pixels in progress(read_frames(samples, root), "captures", len(samples)):
        planes = np.moveaxis(np.atleast_3d(pixels), -1, 0) / np.float32(full_scale(pixels.dtype))
        light = np.broadcast_to(resize(planes, *camera.shape), (3, *camera.shape))
        yield camera.levels.encode(light)
