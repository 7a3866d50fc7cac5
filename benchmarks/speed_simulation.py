"""A 640x400 frame through a measured PSF of 1028x771 in three channels, with noise."""

import numpy as np
from scipy import fft, signal

from gazeleak import draws
from gazeleak.arrays import FloatArray
from gazeleak.config.load import load_config
from gazeleak.lensless.optics.camera import Camera
from gazeleak.lensless.optics.psf import make_psf
from gazeleak.lensless.optics.resampling import resize
from iris_crops import iris_crops
from racing import Conditions, Result, race, real_data

WIDTH, HEIGHT, FRAMES = 640, 400, 15


def simulation(conditions: Conditions) -> Result:
    changes = {"psf": str(real_data("diffusercam/psf_sample.tif")), "psf_scale": 1028 / WIDTH}
    optics = load_config({}).lensless.optics.model_copy(update=changes)
    psf = make_psf(optics, (WIDTH, HEIGHT)).astype(np.float32)
    assert psf.shape == (3, 771, 1028)
    crops = iris_crops()[1]
    frames = [resize(crop, HEIGHT, WIDTH) for crop in crops[:: len(crops) // FRAMES]]
    camera = Camera(psf, (WIDTH, HEIGHT), optics.noise)
    top, left = ((n - 1) // 2 for n in psf.shape[1:])

    def convolved(frame: FloatArray) -> tuple[FloatArray, float]:
        """In float32, as ours is."""
        channels = [signal.fftconvolve(frame, channel) for channel in psf]
        caught = [channel[top : top + HEIGHT, left : left + WIDTH] for channel in channels]
        return np.stack(caught), max(float(channel.max()) for channel in channels)

    def with_scipy() -> FloatArray:
        rng = np.random.default_rng(0)
        for clean, peak in map(convolved, frames):
            noisy = clean + optics.noise * peak * rng.standard_normal(clean.shape, np.float32)
        return noisy

    def ours() -> FloatArray:
        for number, frame in enumerate(frames):
            noisy = camera.measure(frame, draws.generator(number))
        return noisy

    with fft.set_workers(conditions.threads):
        times, *noisy = race(with_scipy, ours, conditions)
    white, error = convolved(np.ones_like(frames[0]))[1], 0.0
    for frame in frames:
        (expected, peak), (clean, our_peak) = convolved(frame), camera.expose(frame)
        worst = max(np.abs(clean * white - expected).max(), abs(our_peak * white - peak))
        error = max(error, worst / peak)
    spread = (noisy[1] * white - expected).std() / (noisy[0] - expected).std()
    evidence = f"within {error:.1e} of the peak before noise, with {spread:.3f} times the noise"
    agrees = error <= 1e-5 and abs(spread - 1) < 0.01
    return Result(times[0] / len(frames), times[1] / len(frames), agrees, evidence)
