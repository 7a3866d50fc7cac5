"""Measurements through other optics: another mask, a worse sensor, or a key in the mask."""

import math
from collections.abc import Callable
from dataclasses import dataclass
from functools import lru_cache, partial
from pathlib import Path

import numpy as np
import pandas as pd

from gazeleak import draws
from gazeleak.arrays import FloatArray
from gazeleak.config.defences import CONTROL, KEYS, key_of
from gazeleak.config.schema.lensless import Reconstruction, Resizing
from gazeleak.io.errors import UnsupportedError
from gazeleak.io.images import to_grey
from gazeleak.io.progress import progress
from gazeleak.lensless.optics.camera import Camera
from gazeleak.lensless.optics.inverse import Inverse, KeyedInverses
from gazeleak.lensless.optics.inverse_training import TrainingEyes
from gazeleak.lensless.optics.masks import spots
from gazeleak.lensless.optics.reconstruction import Reconstructor
from gazeleak.lensless.optics.resampling import resize
from gazeleak.lensless.samples import read_frames
from gazeleak.lensless.surfaces.preprocess import IMAGENET_MEAN, IMAGENET_SD, to_tensor

Recover = Callable[[FloatArray], FloatArray]  # from a measurement to its grey scene

KEY_SPOTS = 30
KEYED_BY = {
    "person_key": ["person"],
    "session_key": ["person", "session"],
    "frame_key": ["sample_id"],
}


@dataclass(frozen=True)
class Bench:
    """The main run's optics and preprocessing."""

    root: Path
    psf: FloatArray
    sensor: tuple[int, int]
    noise: float
    noise_seed: int
    size: int
    resizing: Resizing
    reconstruction: Reconstruction
    seed: int  # of masks and keys
    inverse: Inverse | None = None  # with `eyes`, if the method is the learned one
    eyes: TrainingEyes | None = None


def measure(
    samples: pd.DataFrame, bench: Bench, defence: str, strength: float, knows_key: bool = True
) -> tuple[FloatArray, FloatArray]:
    """Each sample as the surface `lensless`, and as `reconstruction` with its own PSF.

    Under the control, each sample shows the eye of another, so that only its key is its own.
    """
    keys, sensor = _keys(samples, defence), _Sensor(bench, defence, strength)
    recoverer = _recoverer(sensor, knows_key)

    @lru_cache(maxsize=1 if defence != CONTROL else None)
    def optics(key: str) -> tuple[Camera, Recover]:
        camera = sensor.camera(key)
        return camera, recoverer(camera)

    ids, rows = samples["sample_id"].tolist(), np.arange(len(samples))
    if defence == CONTROL:
        rows = np.argsort(draws.uniform_for(ids, bench.seed, "shuffled eyes"))
    measured = np.empty((len(ids), 3 * bench.size**2), np.float32)
    scenes = np.empty((len(ids), bench.size**2), np.float32)
    frames = progress(read_frames(samples, bench.root), f"{defence} {strength:g}", len(ids))
    for row, frame in zip(rows, frames, strict=True):
        camera, scene = optics(keys[row])
        rng = draws.generator(bench.noise_seed, "noise", ids[row])
        light = sensor.read(camera, to_grey(frame), rng)
        measured[row] = to_tensor(light, bench.size, bench.resizing).ravel()
        scenes[row] = to_tensor(scene(light), bench.size, bench.resizing)[0].ravel()
    return measured, scenes


class _Sensor:
    """The cameras of one defence at one strength."""

    def __init__(self, bench: Bench, defence: str, strength: float) -> None:
        self.bench, self.defence, self.strength = bench, defence, strength
        self.noise = min(1.0, float(np.hypot(bench.noise, strength * (defence == "sensor_noise"))))
        self._psf_of = _psfs(bench, defence, strength)

    def camera(self, key: str) -> Camera:
        return Camera(self._psf_of(key), self.bench.sensor, self.noise)

    def read(self, camera: Camera, crop: FloatArray, rng: np.random.Generator) -> FloatArray:
        light = camera.measure(crop, rng)
        if self.defence == "sensor_binning":
            height, width = (max(1, round(side / 2**self.strength)) for side in camera.shape)
            light = resize(light, height, width)
        return resize(camera.levels.decode(camera.levels.encode(light)), *camera.shape)


def _recoverer(sensor: _Sensor, knows_key: bool) -> Callable[[Camera], Recover]:
    """How an attacker recovers the eyes that a camera took.

    Without the key, a solver takes the PSF that the key was mixed into. The learned inverse is then
    fitted through keys of the attacker's own drawing, and so learns what holds for any key.
    """
    bench, usual = sensor.bench, sensor.camera(draws.digest())
    inverse, eyes = bench.inverse, bench.eyes
    if inverse is None or eyes is None:
        return lambda camera: Reconstructor(
            camera.psf if knows_key else bench.psf, bench.sensor, bench.reconstruction
        )
    if not sensor.strength or sensor.defence == CONTROL:
        learned = inverse
    elif not knows_key:
        learned = eyes.learn(
            lambda crop, rng: sensor.read(sensor.camera(f"guess {rng.random()}"), crop, rng)
        )
    elif key_of(sensor.defence) in KEYED_BY:
        return KeyedInverses(inverse, usual).of
    else:
        learned = eyes.learn(partial(sensor.read, usual))
    return lambda _: learned


def reconstruct(
    tensors: FloatArray, scene: Recover, sensor: tuple[int, int], resizing: Resizing
) -> FloatArray:
    """From rows of the surface `lensless`, which are enlarged to the sensor's size again."""
    size = math.isqrt(tensors.shape[1] // 3)
    lights = (row.reshape(3, size, size) * IMAGENET_SD + IMAGENET_MEAN for row in tensors)
    shape = sensor[1], sensor[0]
    return np.stack(
        [to_tensor(scene(resize(light, *shape)), size, resizing)[0].ravel() for light in lights]
    )


def _keys(samples: pd.DataFrame, defence: str) -> list[str]:
    columns = KEYED_BY.get(key_of(defence), [])
    if samples[columns].isna().any(axis=None):
        raise UnsupportedError("the frames name no sessions to give keys to")
    return [draws.digest(*names) for names in samples[columns].to_numpy().tolist()]


def _psfs(bench: Bench, defence: str, strength: float) -> Callable[[str], FloatArray]:
    shape = bench.psf.shape[1], bench.psf.shape[2]
    if defence == "mask" and strength:
        return lambda _: spots(int(strength), shape, draws.generator(bench.seed, "mask"))
    if key_of(defence) in KEYS:
        return lambda key: (
            (1 - strength) * bench.psf
            + strength * spots(KEY_SPOTS, shape, draws.generator(bench.seed, "key", key))
        )
    return lambda _: bench.psf
