"""The learned inverse: a linear map from a measurement to the eye, fitted on other people's eyes.

A Wiener filter knows only that scenes are smooth. This map also knows what eyes look like, and it
need not guess the light that missed the sensor.
"""

import math
from collections.abc import Iterable
from dataclasses import dataclass, replace

import numpy as np
from scipy import fft, linalg

from gazeleak import draws
from gazeleak.arrays import FloatArray
from gazeleak.lensless.optics.camera import Camera
from gazeleak.lensless.optics.resampling import resize

LIGHT_PIXELS, SCENE_PIXELS = 1024, 6144  # larger measurements, and larger eyes, are shrunk to these
COMPONENTS = 512
KEYED_COMPONENTS = 128  # a keyed camera may need a new map for every frame
PENALTIES = (1e-3, 1e-2, 1e-1, 1.0, 10.0)  # as shares of the pixels' mean sum of squares
LEAST_NOISE = 1e-3  # of the peak; even a perfect sensor sees more than the components explain

Pairs = Iterable[tuple[FloatArray, FloatArray]]  # a measurement (3, h, w) and its grey crop


@dataclass(frozen=True)
class Inverse:
    """An eye is `mean_eye` plus a weighted sum of `components` (k, h, w).

    The components are principal ones, each as large as it typically is among the training eyes.
    """

    mean_eye: FloatArray
    components: FloatArray
    mean_light: FloatArray
    weights: FloatArray  # (values of a shrunk measurement, k)

    def __call__(self, measurement: FloatArray) -> FloatArray:
        """The grey scene, at the measurement's size."""
        amounts = (_light(measurement) - self.mean_light) @ self.weights
        scene = self.mean_eye + np.tensordot(amounts, self.components[: len(amounts)], 1)
        return resize(scene, *measurement.shape[1:])


def fit_inverse(training: Pairs, validation: Pairs) -> Inverse:
    """Ridge regression, with the penalty that recovers the validation eyes best."""
    (lights, eyes), (held_lights, held_eyes) = _stacked(training), _stacked(validation)
    mean_light, mean_eye = lights.mean(axis=0), eyes.mean(axis=0)
    centred, held = ((side - mean_eye).reshape(len(side), -1) for side in (eyes, held_eyes))
    axes = _principal_axes(centred)
    wanted, held_wanted = centred @ axes.T, held @ axes.T
    lights = (lights - mean_light).astype(np.float64)

    is_wide = len(lights) < lights.shape[1]  # then the frames' own products are the smaller matrix
    products = lights @ lights.T if is_wide else lights.T @ lights
    moments = wanted if is_wide else lights.T @ wanted
    unit = float(np.trace(products)) / lights.shape[1] or 1.0

    def solve(share: float) -> FloatArray:
        ridged = products.copy()
        ridged[np.diag_indices_from(ridged)] += share * unit
        solved = linalg.cho_solve(linalg.cho_factor(ridged.T, overwrite_a=True), moments)
        return np.asarray(lights.T @ solved if is_wide else solved, np.float32)

    weights = min(
        map(solve, PENALTIES),
        key=lambda each: np.square((held_lights - mean_light) @ each - held_wanted).sum(),
    )
    sizes = wanted.std(axis=0) + np.float32(1e-6)
    components = (sizes[:, None] * axes).reshape(-1, *mean_eye.shape)
    return Inverse(mean_eye, components, mean_light, weights / sizes)


class KeyedInverses:
    """The inverse for any camera of one size, from what a fitted inverse has learnt of eyes.

    Light adds up, so measuring the mean eye and each component takes the place of training pairs.
    """

    def __init__(self, fitted: Inverse, like: Camera) -> None:
        self.fitted = fitted
        self.padded = [fft.next_fast_len(n, real=True) for n in like.full_shape]
        scenes = np.concatenate([fitted.mean_eye[None], fitted.components[:KEYED_COMPONENTS]])
        self.spectra = fft.rfft2(resize(scenes, *like.shape), self.padded)

    def of(self, camera: Camera) -> Inverse:
        """This map reads the mean of the three channels, which takes a third of the work."""
        rows, columns = camera.window
        psf = fft.rfft2(camera.psf.mean(axis=0) / np.float32(camera.white), self.padded)
        caught = fft.ifft(self.spectra * psf, axis=1, overwrite_x=True)[:, rows]
        lights = fft.irfft(caught, self.padded[1])[:, :, columns]
        small = _shrunk(lights, LIGHT_PIXELS).reshape(len(lights), -1)
        mean = small[0]
        # Noise is independent between the pixels and the channels that one value averages.
        deviation = max(camera.noise, LEAST_NOISE) * lights[0].max()
        noise = deviation**2 * mean.size / (3 * lights[0].size)
        seen = small[1:].astype(np.float64)
        weights = np.linalg.solve(seen @ seen.T + (noise + 1e-12) * np.eye(len(seen)), seen).T
        thirds = np.tile(weights.astype(np.float32) / 3, (3, 1))
        return replace(self.fitted, mean_light=np.tile(mean, 3), weights=thirds)


def _shrunk(images: FloatArray, pixels: int) -> FloatArray:
    height, width = images.shape[-2:]
    scale = min(1.0, math.sqrt(pixels / (height * width)))
    return resize(images, max(1, round(scale * height)), max(1, round(scale * width)))


def _light(measurement: FloatArray) -> FloatArray:
    return _shrunk(measurement, LIGHT_PIXELS).astype(np.float32).ravel()


def _stacked(pairs: Pairs) -> tuple[FloatArray, FloatArray]:
    lights, eyes = [], []
    for measurement, crop in pairs:
        lights.append(_light(measurement))
        eyes.append(_shrunk(resize(crop, *measurement.shape[1:]), SCENE_PIXELS))
    return np.stack(lights), np.stack(eyes, dtype=np.float32)


def _principal_axes(centred: FloatArray) -> FloatArray:
    """Rows of length one, by a randomised singular value decomposition."""
    from sklearn.utils.extmath import randomized_svd  # slow to import, and only fitting needs it

    count, seed = min(COMPONENTS, *centred.shape), draws.integer_seed("inverse") % 2**32
    return np.asarray(randomized_svd(centred, count, n_iter=1, random_state=seed)[2])
