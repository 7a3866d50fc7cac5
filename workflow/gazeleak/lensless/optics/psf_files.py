"""A measured PSF's file, and what about it would make the simulation mislead."""

from pathlib import Path

import numpy as np

from gazeleak.arrays import Array
from gazeleak.io import arrays
from gazeleak.io.errors import bad_input
from gazeleak.io.images import check_size, read_image

COLOUR_MAPS = ["viridis", "plasma", "inferno", "magma", "cividis", "turbo", "jet", "hot"]
GREY = 12  # counts of 255 between a pixel's channels, or between it and a map's colour
TINTED = 60
SAMPLED = 20_000  # pixels
SATURATED = (
    "The PSF is saturated: {:,} of its values are clipped at its peak, so the simulation is more "
    "blurred than the camera. Capture it with a shorter exposure."
)
COLOUR_MAPPED = (
    "The PSF looks like a colour-mapped picture of one, whose colours are not amounts of light. "
    "Use the capture itself, or its array as .npy or .mat."
)
BYTE_PAIRS = (
    "The PSF looks like a camera's raw buffer, with each pixel split into two bytes. If it is, "
    "save buffer.view(numpy.uint16) instead."
)
ONE_PIXEL = (
    "One pixel holds most of the PSF's light, as a hot pixel would. Measurements will look like "
    "the crops."
)


def read_psf(path: Path) -> Array:
    """(h, w) or (h, w, 3), as stored."""
    if path.suffix.casefold() not in arrays.SUFFIXES:
        return read_image(path)
    stored = arrays.read_array(path, "psf")
    if stored.ndim == 3 and stored.shape[0] == 3 and stored.shape[2] != 3:
        stored = np.moveaxis(stored, 0, -1)
    if stored.dtype.kind not in "biuf" or stored.ndim < 2 or stored.shape[2:] not in ((), (3,)):
        cause = f"it holds {stored.dtype} of shape {stored.shape}"
        raise bad_input(path, cause, "Save intensities of shape (h, w), (h, w, 3) or (3, h, w)")
    check_size(path, stored.shape[1], stored.shape[0])
    if not stored.size or not np.isfinite(stored).all():
        raise bad_input(path, "it is empty, or some values are NaN or infinite", "Repair it")
    return stored


def doubts_about(stored: Array) -> list[str]:
    if _is_colour_mapped(stored):
        return [COLOUR_MAPPED]
    if stored.dtype == np.uint8 and stored.ndim == 2 and stored.shape[1] % 2 == 0:
        # A pixel's low byte runs through all values, and its high byte through few.
        even, odd = (len(np.unique(stored[:, start::2])) for start in (0, 1))
        if max(even, odd) > max(32, 4 * min(even, odd)):
            return [BYTE_PAIRS]
    # Towards a true peak, ever fewer pixels are as bright. Clipping piles them up.
    low, peak = float(stored.min()), float(stored.max())
    clipped = int(np.sum(stored == stored.max()))
    near = max(0.02 * (peak - low), 0 if stored.dtype.kind == "f" else 1)
    below = int(np.sum(stored >= peak - near)) - clipped
    is_clipped = peak > low and clipped > max(3, 2 * below)
    return [SATURATED.format(clipped)] if is_clipped else []


def _is_colour_mapped(stored: Array) -> bool:
    """Whether the background is a strong colour, or the colours follow a well-known map."""
    if stored.ndim != 3 or stored.dtype != np.uint8:
        return False
    pixels = stored.reshape(-1, 3)
    pixels = pixels[:: max(1, len(pixels) // SAMPLED) | 1].astype(np.int16)
    pixels = pixels[pixels.min(axis=1) < 255 - GREY]  # a figure's margins are white
    coloured = pixels[np.ptp(pixels, axis=1) > GREY]
    if not len(coloured):
        return False
    if np.median(np.ptp(pixels, axis=1)) > TINTED:
        return True

    from matplotlib import colormaps  # slow to import

    for name in COLOUR_MAPS:
        colours = colormaps[name](np.arange(256), bytes=True)[:, :3].astype(np.int16)
        distances = np.abs(coloured[:, None] - colours).max(axis=2)
        places = distances.argmin(axis=1)[distances.min(axis=1) <= GREY]
        if len(places) >= 0.8 * len(coloured) and np.ptp(places) > 110:
            return True
    return False
