"""The forward model: from a grey frame to a lensless measurement."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path

import numpy as np
from scipy import fft

from gazeleak import draws
from gazeleak.arrays import Array, FloatArray
from gazeleak.io.tensors import read_bundle
from gazeleak.lensless.optics.resampling import resize

FULL_SCALE = 2**16 - 1
HEADROOM = 6  # standard deviations of noise that fit below black and above white


@dataclass(frozen=True)
class Levels:
    """The 16-bit values that stand for no light, and for the peak of an all-white frame.

    They hold for a whole run: scaling each frame would hide its brightness, which leaks.
    """

    black: int
    white: int

    @classmethod
    def for_noise(cls, noise: float) -> "Levels":
        black = round(FULL_SCALE * HEADROOM * noise / (1 + 2 * HEADROOM * noise))
        return cls(black, FULL_SCALE - black)

    def encode(self, measurement: FloatArray) -> Array:
        """(3, h, w) to 16-bit RGB pixels (h, w, 3)."""
        pixels = np.rint(self.black + (self.white - self.black) * measurement)
        return np.moveaxis(np.clip(pixels, 0, FULL_SCALE).astype(np.uint16), 0, -1)

    def decode(self, pixels: Array) -> FloatArray:
        values = np.moveaxis(pixels, -1, 0).astype(np.float32, order="C")
        return (values - self.black) / (self.white - self.black)


def read_optics(path: Path) -> tuple[FloatArray, tuple[int, int]]:
    """The PSF (3, h, w) and the sensor's (width, height), as the job `prepare_psf` stores them."""
    arrays, details = read_bundle(path)
    return arrays["psf"], details["sensor"]


class Convolver:
    """Circular convolution with each channel of a PSF, over at least `size` (rows, columns)."""

    def __init__(self, psf: FloatArray, size: Sequence[int]) -> None:
        self.size = [fft.next_fast_len(n, real=True) for n in size]
        self._spectra = fft.rfft2(psf, self.size)

    def channels(self, scene: FloatArray) -> Iterator[FloatArray]:
        """The channels of a grey scene are equal, so they share one FFT."""
        # Rows first, so that those of the padding need no transform.
        spectrum = fft.fft(fft.rfft(scene, self.size[1]), self.size[0], axis=0, overwrite_x=True)
        for psf_spectrum in self._spectra:
            rows = fft.ifft(spectrum * psf_spectrum, axis=0, overwrite_x=True)
            yield fft.irfft(rows, self.size[1])


class Camera:
    """A PSF (3, h, w) in front of a sensor of (width, height) pixels."""

    def __init__(self, psf: FloatArray, sensor: tuple[int, int], noise: float) -> None:
        self.psf, self.shape, self.noise = psf.astype(np.float32), (sensor[1], sensor[0]), noise
        self.levels = Levels.for_noise(noise)
        self.full_shape = [n + m - 1 for n, m in zip(self.shape, psf.shape[1:], strict=True)]
        # The sensor catches only the centre of Px.
        corner = [(full - n) // 2 for full, n in zip(self.full_shape, self.shape, strict=True)]
        self.window = tuple(slice(at, at + n) for at, n in zip(corner, self.shape, strict=True))
        # Padding to the full length is what makes the convolution linear rather than circular.
        self._linear = Convolver(self.psf, self.full_shape)
        white = np.ones(self.shape, np.float32)
        self.white = float(self.convolve(white).max())
        # With less, the ends wrap round onto each other, but this much keeps them off the sensor.
        sides = zip(self.full_shape, corner, psf.shape[1:], strict=True)
        self._short = Convolver(self.psf, [max(full - at, m) for full, at, m in sides])
        self._is_short_enough = self.psf.min() >= 0 and self._expose_short(white) is not None

    def convolve(self, scene: FloatArray) -> FloatArray:
        """Px, uncropped."""
        rows, columns = self.full_shape
        return np.stack([channel[:rows, :columns] for channel in self._linear.channels(scene)])

    def expose(self, frame: FloatArray) -> tuple[FloatArray, float]:
        """What the sensor catches (3, h, w) of a grey frame, and the peak of all Px. White is 1."""
        scene = resize(frame, *self.shape) / self.white
        if self._is_short_enough and scene.min() >= 0 and (exposed := self._expose_short(scene)):
            return exposed
        caught, peaks = [], []
        for channel in self._linear.channels(scene):
            caught.append(channel[self.window])
            peaks.append(float(channel.max()))
        return np.stack(caught), max(peaks)

    def add_noise(self, clean: FloatArray, peak: float, rng: np.random.Generator) -> FloatArray:
        noisy = draws.standard_normal(rng, clean.shape)
        noisy *= self.noise * max(peak, 0.0)
        noisy += clean
        return noisy

    def measure(self, frame: FloatArray, rng: np.random.Generator) -> FloatArray:
        """A noisy measurement (3, h, w) of a grey frame; an all-white frame peaks at 1."""
        return self.add_noise(*self.expose(frame), rng)

    def _expose_short(self, scene: FloatArray) -> tuple[FloatArray, float] | None:
        """None if the peak is in doubt.

        Light only adds up, so no value of Px exceeds the one that it wraps onto. A highest value
        onto which nothing has wrapped is therefore the true peak.
        """
        sides = zip(self.full_shape, self._short.size, strict=True)
        top, left = (max(full - size, 0) for full, size in sides)
        caught, peak, wrapped = np.empty((len(self.psf), *self.shape), np.float32), 0.0, 0.0
        for plane, channel in zip(caught, self._short.channels(scene), strict=True):
            plane[:] = channel[self.window]
            peak = max(peak, float(channel[top:, left:].max()))
            edges = channel[:top], channel[top:, :left]
            wrapped = max(wrapped, *(float(edge.max(initial=0)) for edge in edges))
        return (caught, peak) if peak >= wrapped else None
