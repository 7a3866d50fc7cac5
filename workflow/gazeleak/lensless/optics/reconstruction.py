"""What an attacker who knows the PSF can see: the grey scene, from its measurement."""

import numpy as np
from scipy import fft

from gazeleak.arrays import FloatArray
from gazeleak.config.schema.lensless import Reconstruction

COUPLING = 0.3  # ADMM's penalty on the measurement, where a sensor pixel weighs 1


class Reconstructor:
    """For a PSF (3, h, w) and a sensor of (width, height), as in `optics.Camera`."""

    def __init__(self, psf: FloatArray, sensor: tuple[int, int], settings: Reconstruction) -> None:
        self.settings, shape = settings, (sensor[1], sensor[0])
        sides = list(zip(shape, psf.shape[1:], strict=True))
        self.padded = [fft.next_fast_len(n + m - 1, real=True) for n, m in sides]
        self.scene = tuple(slice(n) for n in shape)
        caught = [slice((m - 1) // 2, (m - 1) // 2 + n) for n, m in sides]
        self.sensor = (slice(None), *caught)
        spectrum = fft.rfft2(psf.astype(np.float32), self.padded)
        white = fft.irfft2(fft.rfft2(np.ones(shape), self.padded) * spectrum, self.padded).max()
        self.spectrum = spectrum / np.float32(white)
        self.power = np.square(np.abs(self.spectrum)).sum(axis=0)
        down, across = fft.fftfreq(self.padded[0])[:, None], fft.rfftfreq(self.padded[1])
        roughness = 4 * np.sin(np.pi * down) ** 2 + 4 * np.sin(np.pi * across) ** 2
        self.typical = float(self.power.mean())
        self.prior = (settings.smoothness * self.typical * (roughness + 0.01)).astype(np.float32)
        # Beyond the sensor, light is taken to fade from its edge; a hard edge would ring.
        self.margins = [(s.start, n - s.stop) for s, n in zip(caught, self.padded, strict=True)]
        fades = [
            np.pad(np.ones(n), margin, mode="linear_ramp")
            for n, margin in zip(shape, self.margins, strict=True)
        ]
        self.fade = np.square(np.outer(*fades)).astype(np.float32)

    def __call__(self, measurement: FloatArray) -> FloatArray:
        return (self.wiener if self.settings.method == "wiener" else self.iterative)(measurement)

    def wiener(self, measurement: FloatArray) -> FloatArray:
        """One division of spectra. It has to guess the light that missed the sensor."""
        return np.asarray(fft.irfft2(self._wiener(measurement), self.padded)[self.scene])

    def iterative(self, measurement: FloatArray) -> FloatArray:
        """Least squares on the sensor's pixels alone, for a smooth scene that is never negative.

        It is solved by ADMM, with one copy of the uncropped measurement and one of the scene.
        """
        bound = COUPLING * self.typical
        divisor = COUPLING * self.power + bound + self.prior
        estimate = self._wiener(measurement)
        light_debt = np.zeros((3, *self.padded), np.float32)
        scene_debt, allowed = np.zeros_like(light_debt[0]), np.zeros_like(light_debt[0])
        for _ in range(self.settings.iterations):
            light = fft.irfft2(estimate * self.spectrum, self.padded) + light_debt
            scene = fft.irfft2(estimate, self.padded) + scene_debt
            fitted = light.copy()
            fitted[self.sensor] = (measurement + COUPLING * light[self.sensor]) / (1 + COUPLING)
            allowed[self.scene] = np.maximum(scene[self.scene], 0)
            light_debt, scene_debt = light - fitted, scene - allowed
            from_light = (self.spectrum.conj() * fft.rfft2(fitted - light_debt)).sum(axis=0)
            estimate = (COUPLING * from_light + bound * fft.rfft2(allowed - scene_debt)) / divisor
        return np.array(allowed[self.scene])

    def _wiener(self, measurement: FloatArray) -> FloatArray:
        light = np.pad(measurement, [(0, 0), *self.margins], mode="edge") * self.fade
        matched = (self.spectrum.conj() * fft.rfft2(light)).sum(axis=0)
        return np.asarray(matched / (self.power + self.prior))
