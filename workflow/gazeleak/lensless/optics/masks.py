"""Generated point-spread functions, as (3, height, width) intensities."""

from collections.abc import Callable

import numpy as np
from scipy.ndimage import gaussian_filter, zoom

from gazeleak import draws
from gazeleak.arrays import FloatArray
from gazeleak.lensless.optics.resampling import resize

GRID = 384  # masks are designed at one size, so a seed is the same mask on any sensor
APERTURE = 0.8  # of the PSF's side
DISPERSION = (0.97, 1.0, 1.04)  # how strongly red, green and blue are bent
SPOT_WIDTHS = 150  # of a focus, in the PSF's side


def _surface(kind: str, seed: int, feature_size: float) -> FloatArray:
    """A smooth random height map of unit variance."""
    noise = draws.generator(seed, "psf", kind).standard_normal((GRID, GRID))
    smooth = gaussian_filter(noise, feature_size, mode="wrap")
    height: FloatArray = (smooth - smooth.mean()) / smooth.std()
    return height


def contour(seed: int) -> FloatArray:
    """The thin, closed curves that a contour phase mask throws: a random surface's level set."""
    height = _surface("contour", seed, feature_size=16)
    distance = height / np.maximum(np.hypot(*np.gradient(height)), 1e-6)
    offsets = np.abs(np.linspace(-1, 1, GRID))
    window = np.clip((APERTURE - offsets) / 0.05, 0, 1)
    # A mask is sharpest at the wavelength it was designed for.
    curves = np.stack([np.exp(-((distance / width) ** 2)) for width in (2.2, 1.3, 1.8)])
    psf: FloatArray = curves * np.outer(window, window)
    return psf


def diffuser(seed: int) -> FloatArray:
    """The caustics of a smooth random surface, by tracing parallel rays through it."""
    height = zoom(_surface("diffuser", seed, feature_size=10), 3, order=3)
    slopes = np.stack(np.gradient(height))
    starts = np.stack(np.meshgrid(*[np.linspace(-1, 1, len(height))] * 2, indexing="ij"))
    inside = (np.abs(starts) < APERTURE).all(axis=0)
    channels = []
    for bend in DISPERSION:
        ends = (starts + 0.055 * bend * slopes / slopes.std())[:, inside]
        counts = np.histogram2d(ends[0], ends[1], bins=GRID, range=[[-1, 1], [-1, 1]])[0]
        channels.append(gaussian_filter(counts, 0.8))
    return np.stack(channels)


MASKS: dict[str, Callable[[int], FloatArray]] = {"contour": contour, "diffuser": diffuser}


def generate_psf(kind: str, seed: int, side: int) -> FloatArray:
    """A square PSF whose channels each pass the same light."""
    psf = resize(MASKS[kind](seed), side, side)
    balanced: FloatArray = psf / psf.sum(axis=(1, 2), keepdims=True)
    return balanced


def spots(count: int, shape: tuple[int, int], rng: np.random.Generator) -> FloatArray:
    """The foci of random lenslets. A few give sharp copies; thousands, a diffuser's speckle.

    It is drawn at the size that it is used at, being quick enough to give each frame its own.
    """
    places = APERTURE * rng.uniform(-1, 1, (count, 2))
    psf = np.zeros((len(DISPERSION), *shape), np.float32)
    for channel, bend in zip(psf, DISPERSION, strict=True):
        rows, columns = ((1 + bend * places) / 2 * shape).astype(int).T
        np.add.at(channel, (rows, columns), 1 / count)
    width = max(shape) / SPOT_WIDTHS
    blurred: FloatArray = gaussian_filter(psf, (0, width, width))
    return blurred
