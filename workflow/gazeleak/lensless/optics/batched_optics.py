"""The forward model's convolution in torch, many frames to an FFT, for a GPU."""

from collections.abc import Iterable, Iterator
from itertools import islice

import numpy as np
import torch
from scipy.fft import next_fast_len

from gazeleak.arrays import FloatArray
from gazeleak.lensless.optics.camera import Camera
from gazeleak.lensless.optics.resampling import resize

PIXELS_AT_ONCE = 2**24  # of padded frames; each takes about 50 bytes of the device's memory


def expose_in_batches(
    camera: Camera, frames: Iterable[FloatArray], device: torch.device
) -> Iterator[tuple[FloatArray, float]]:
    """What `camera.expose` gives for each grey frame."""
    padded = [next_fast_len(n, real=True) for n in camera.full_shape]
    psf = torch.tensor(camera.psf, device=device)
    spectrum = torch.fft.rfft2(psf, padded) / camera.white
    scenes = (resize(frame, *camera.shape) for frame in frames)
    while batch := list(islice(scenes, max(1, PIXELS_AT_ONCE // (padded[0] * padded[1])))):
        stacked = torch.from_numpy(np.stack(batch, dtype=np.float32)).to(device)
        full = torch.fft.irfft2(torch.fft.rfft2(stacked, padded)[:, None] * spectrum, padded)
        caught = full[:, :, *camera.window].cpu().numpy()
        yield from zip(caught, full.amax(dim=(1, 2, 3)).tolist(), strict=True)
