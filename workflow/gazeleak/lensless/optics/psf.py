"""The run's point-spread function, generated or measured."""

from pathlib import Path

import numpy as np

from gazeleak.arrays import Array, FloatArray
from gazeleak.config.schema.lensless import Psf
from gazeleak.io.errors import InputError, bad_input
from gazeleak.lensless.optics.masks import MASKS, generate_psf
from gazeleak.lensless.optics.psf_files import COLOUR_MAPPED, ONE_PIXEL, doubts_about, read_psf
from gazeleak.lensless.optics.resampling import resize

MIN_AUTO_SENSOR = 64  # a PSF resized to fewer pixels is a blur, with none of its structure left
CORNER = 0.05  # of each side
MIN_PEAK_OVER_NOISE = 8


def sensor_size(frame_size: tuple[int, int], settings: Psf) -> tuple[int, int]:
    """(width, height) of the simulated sensor, to which frames are resized."""
    if settings.sensor_size != "auto":
        return settings.sensor_size
    factor = -(-MIN_AUTO_SENSOR // max(frame_size))
    return frame_size[0] * factor, frame_size[1] * factor


def make_psf(settings: Psf, sensor: tuple[int, int], notes: list[str] | None = None) -> FloatArray:
    """The PSF (3, h, w), scaled so that its strongest channel sums to 1. Doubts join `notes`."""
    native = settings.psf_scale == "native"
    side = max(1, round(max(sensor) * (1.0 if native else float(settings.psf_scale))))
    if settings.psf in MASKS:
        psf = generate_psf(settings.psf, settings.psf_seed, side)
    else:
        psf, doubts = _measured(Path(settings.psf), settings, None if native else side)
        if notes is not None:
            notes += doubts
    psf = _shifted(psf, *settings.psf_shift)
    scaled: FloatArray = (psf / psf.sum(axis=(1, 2)).max()).astype(np.float32)
    return scaled


def _shifted(psf: FloatArray, right: int, down: int) -> FloatArray:
    """Padding one side by twice the shift moves the PSF from its centre, and loses no light."""
    sides = [(max(2 * shift, 0), max(-2 * shift, 0)) for shift in (0, down, right)]
    return np.pad(psf, sides)


def _measured(path: Path, settings: Psf, side: int | None) -> tuple[FloatArray, list[str]]:
    if not path.exists():
        kinds = ", ".join(MASKS)
        raise bad_input(
            f"{path} (key 'lensless.optics.psf')",
            "there is no such file",
            f"Name a measured PSF, or one of: {kinds}",
        )
    stored = read_psf(path)
    pixels, doubts = stored.astype(np.float32), doubts_about(stored)
    psf = pixels[None] if pixels.ndim == 2 else np.moveaxis(pixels, -1, 0)
    corner = _darkest_corner(psf)
    dark = np.median(corner, axis=1) if settings.dark_level == "auto" else settings.dark_level
    psf = psf - np.reshape(dark, (-1, 1, 1)).astype(np.float32)
    noise = 1.4826 * np.median(np.abs(corner - np.median(corner, axis=1, keepdims=True)))
    if stored.dtype.kind in "iu":
        noise = max(noise, 1.0)  # noise below one count rounds to a deviation of zero
    floor = MIN_PEAK_OVER_NOISE * noise if settings.dark_level == "auto" else 0
    is_lit = psf.max() > floor
    if side is not None:
        # Resizing first averages the dark noise away; clipping it first would leave a haze.
        height, width = (max(1, round(n * side / max(psf.shape[1:]))) for n in psf.shape[1:])
        psf = resize(psf, height, width)
    if not is_lit or psf.max() <= 0:
        if COLOUR_MAPPED in doubts:  # whose white margins were taken for its dark level
            raise InputError(f"{path}: {COLOUR_MAPPED}")
        raise bad_input(
            path,
            "the PSF is all black, or holds nothing above its dark level",
            "Name a capture of a point source, or set lensless.optics.dark_level",
        )
    psf = np.maximum(psf, 0)
    if psf.sum(axis=0).max() > 0.5 * psf.sum():
        doubts.append(ONE_PIXEL)
    return np.broadcast_to(psf, (3, *psf.shape[1:])), doubts


def _darkest_corner(psf: Array) -> Array:
    """(channels, pixels) of the corner that the least light reaches."""
    height, width = (max(1, round(CORNER * side)) for side in psf.shape[1:])
    corners = [
        psf[:, rows, columns].reshape(len(psf), -1)
        for rows in (slice(height), slice(-height, None))
        for columns in (slice(width), slice(-width, None))
    ]
    return min(corners, key=lambda corner: float(corner.mean()))
