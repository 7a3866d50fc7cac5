"""How like the true eye a recovered one is. Images are grey, with white at 1."""

from collections.abc import Callable

import numpy as np
from scipy.ndimage import uniform_filter

from gazeleak.arrays import FloatArray

SSIM_WINDOW = 7


def correlation(true: FloatArray, recovered: FloatArray) -> float:
    """Pearson's, over the pixels. A blank image correlates with nothing."""
    first, second = true - true.mean(), recovered - recovered.mean()
    return float(np.sum(first * second) / (np.linalg.norm(first) * np.linalg.norm(second) + 1e-12))


def psnr(true: FloatArray, recovered: FloatArray) -> float:
    """The peak signal-to-noise ratio, in decibels, up to 100."""
    return float(-10 * np.log10(max(np.square(true - recovered).mean(), 1e-10)))


def ssim(true: FloatArray, recovered: FloatArray) -> float:
    """Structural similarity (Wang et al., 2004), over every square window inside the image."""
    side = min(SSIM_WINDOW, *true.shape)
    inside = tuple(slice(side // 2, n - (side - 1) // 2) for n in true.shape)
    a, b = true.astype(np.float64), recovered.astype(np.float64)
    mean_a, mean_b, squares, products = (
        uniform_filter(each, side)[inside] for each in (a, b, a * a + b * b, a * b)
    )
    unbiased, levels = side**2 / (side**2 - 1), mean_a**2 + mean_b**2
    brightness = (2 * mean_a * mean_b + 0.01**2) / (levels + 0.01**2)
    covariance, variances = unbiased * (products - mean_a * mean_b), unbiased * (squares - levels)
    return float(np.mean(brightness * (2 * covariance + 0.03**2) / (variances + 0.03**2)))


LIKENESSES: dict[str, Callable[[FloatArray, FloatArray], float]] = {
    measure.__name__: measure for measure in (correlation, psnr, ssim)
}
