import numpy as np
import pytest
import tifffile
import torch
from PIL import Image
from scipy import signal, stats

from gazeleak import draws
from gazeleak.config.schema.lensless import Resizing
from gazeleak.io.errors import InputError
from gazeleak.lensless.optics.batched_optics import expose_in_batches
from gazeleak.lensless.optics.camera import Camera, Levels
from gazeleak.lensless.optics.psf import make_psf, sensor_size
from gazeleak.lensless.surfaces.preprocess import to_tensor

RNG = np.random.default_rng(0)
FRAME = RNG.random((20, 31), dtype=np.float32)


def psf_from(defaults, sensor=(64, 48), **changes):
    changes = {key: str(value) if key == "psf" else value for key, value in changes.items()}
    return make_psf(defaults.lensless.optics.model_copy(update=changes), sensor)


@pytest.mark.parametrize("psf_shape", [(5, 7), (8, 6), (20, 31), (45, 52)])
def test_the_simulation_is_scipys_linear_convolution(psf_shape):
    psf = np.random.default_rng(1).random((3, *psf_shape), dtype=np.float32)
    expected = np.stack([signal.convolve(FRAME, channel, "same", "direct") for channel in psf])
    white = max(signal.convolve2d(np.ones_like(FRAME), channel).max() for channel in psf)
    measured = Camera(psf, (31, 20), noise=0).measure(FRAME, RNG)
    np.testing.assert_allclose(measured * white, expected, atol=1e-5 * expected.max())


@pytest.mark.parametrize("device", [None, "cpu", "cuda"])
@pytest.mark.parametrize("psf_shape", [(5, 7), (21, 30), (45, 52), (90, 101)])
def test_the_peak_is_that_of_all_the_light_even_where_it_misses_the_sensor(
    psf_shape, device, request
):
    if device == "cuda":
        request.getfixturevalue("cuda")
    rows, columns = (np.linspace(-1, 1, n, dtype=np.float32) for n in psf_shape)
    central = np.exp(-9 * (rows[:, None] ** 2 + columns**2))
    with_glare = central.copy()
    with_glare[0, 0] = 3  # a lamp in the frame's corner then peaks far off the sensor
    lamp = np.zeros_like(FRAME)
    lamp[0, 0] = 1
    frames = [FRAME, lamp, lamp[::-1, ::-1].copy(), 0 * FRAME, FRAME - 0.5]
    for channel in (central, with_glare, 1 - central):
        camera = Camera(np.stack([channel, channel / 2, channel]), (31, 20), 0.01)
        exposures = (
            expose_in_batches(camera, frames, torch.device(device))
            if device
            else map(camera.expose, frames)
        )
        for frame, (caught, peak) in zip(frames, exposures, strict=True):
            full = signal.convolve2d(frame, channel) / camera.white
            top, left = ((n - 1) // 2 for n in psf_shape)
            np.testing.assert_allclose(caught[0], full[top:, left:][:20, :31], atol=1e-6)
            assert peak == pytest.approx(full.max(), abs=1e-6)


def test_the_noise_is_normal_and_independent():
    noise = draws.standard_normal(np.random.default_rng(0), (3, 333, 999)).ravel()
    assert stats.kstest(noise, "norm").pvalue > 0.01
    assert (np.abs(noise) > 4).sum() == pytest.approx(2 * stats.norm.sf(4) * noise.size, rel=0.4)
    half = (noise.size + 1) // 2  # values this far apart come from the same two draws
    for lag, power in [(1, 1), (half, 1), (half, 2)]:
        assert abs(np.corrcoef(noise[:-lag] ** power, noise[lag:] ** power)[0, 1]) < 0.005


@pytest.mark.parametrize("brightness", [0.1, 1.0])
def test_noise_is_a_hundredth_of_each_frames_peak(defaults, brightness):
    psf, frame = psf_from(defaults), np.full((48, 64), brightness, np.float32)
    noise = Camera(psf, (64, 48), 0.01).measure(frame, RNG) - Camera(psf, (64, 48), 0).measure(
        frame, RNG
    )
    assert noise.std() == pytest.approx(0.01 * brightness, rel=0.03)
    assert abs(np.corrcoef(noise[0].ravel(), noise[1].ravel())[0, 1]) < 0.07


def test_stored_values_keep_brightness_and_are_never_clipped(defaults):
    camera, levels = Camera(psf_from(defaults), (64, 48), 0.01), Levels.for_noise(0.01)
    means = []
    for brightness in (0.25, 1.0):
        measured = camera.measure(np.full((48, 64), brightness, np.float32), RNG)
        stored = levels.encode(measured)
        assert (stored.dtype, stored.shape) == (np.uint16, (48, 64, 3))
        np.testing.assert_allclose(levels.decode(stored), measured, atol=1e-5)
        means.append(levels.decode(stored).mean())
    assert means[1] / means[0] == pytest.approx(4, rel=0.01)


@pytest.mark.parametrize("kind", ["contour", "diffuser"])
def test_generated_psfs_spread_light_in_colour_and_follow_their_seed(defaults, kind):
    psf = psf_from(defaults, psf=kind)
    assert psf.shape == (3, 64, 64)
    np.testing.assert_allclose(psf.sum(axis=(1, 2)), 1, rtol=1e-5)
    assert 0 <= psf.min() < psf.max() < 0.01
    assert not np.allclose(psf[0], psf[2])
    np.testing.assert_array_equal(psf, psf_from(defaults, psf=kind))
    assert np.corrcoef(psf.ravel(), psf_from(defaults, psf=kind, psf_seed=1).ravel())[0, 1] < 0.6


@pytest.mark.parametrize("dtype", [np.uint8, np.uint16])
@pytest.mark.parametrize("colour", [False, True])
def test_a_measured_psf_loses_its_dark_level(defaults, tmp_path, dtype, colour):
    light = np.zeros((3, 40, 60))
    light[:, 10, 20], light[:, 25, 41] = 60, 180
    light[2] /= 2 if colour else 1
    pixels = (np.moveaxis(light, 0, -1) + 17).astype(dtype)
    tifffile.imwrite(tmp_path / "psf.tif", pixels if colour else pixels[..., 0])
    psf = psf_from(defaults, psf=tmp_path / "psf.tif", psf_scale="native")
    np.testing.assert_allclose(psf, light / 240, atol=1e-6)
    smaller = psf_from(defaults, (30, 30), psf=tmp_path / "psf.tif")
    assert smaller.shape == (3, 20, 30)
    assert smaller[0, :9].sum() == pytest.approx(0.25, abs=1e-5)


@pytest.mark.parametrize(
    "pixels",
    [
        np.zeros((50, 50)),
        np.full((50, 50), 41),
        RNG.normal(41, 4, (200, 200)),
        RNG.poisson(0.3, (200, 200)),
    ],
    ids=["black", "flat", "dark frame", "faint dark frame"],
)
def test_a_psf_without_light_is_refused(defaults, tmp_path, pixels):
    Image.fromarray(pixels.astype(np.uint8)).save(tmp_path / "psf.png")
    with pytest.raises(InputError, match=r"psf\.png: the PSF is all black"):
        psf_from(defaults, psf=tmp_path / "psf.png")


def test_a_misspelt_kind_of_psf_lists_the_kinds(defaults):
    with pytest.raises(InputError, match=r"difuser.*contour, diffuser"):
        psf_from(defaults, psf="difuser")


@pytest.mark.parametrize("name", ["diffusercam/psf_sample.tif", "lenslet/psf_8holes.png"])
def test_real_psfs_have_dark_corners_and_bright_structure(defaults, real_data, name):
    psf = psf_from(defaults, (128, 80), psf=real_data / name)[0]
    assert psf[-4:, -4:].mean() < 0.01 * psf.mean()
    assert psf.max() > 10 * psf.mean()


def test_tiny_frames_get_a_larger_sensor(defaults):
    assert sensor_size((15, 9), defaults.lensless.optics) == (75, 45)
    assert sensor_size((640, 400), defaults.lensless.optics) == (640, 400)


@pytest.mark.parametrize("shape", [(9, 15), (3, 64, 96), (3, 400, 640)])
@pytest.mark.parametrize("antialias", [True, False])
def test_preprocessing_is_the_papers_steps_in_torch(shape, antialias):
    image = RNG.random(shape, dtype=np.float32)

    def resized(batch, side):
        return torch.nn.functional.interpolate(
            batch, (side, side), mode="bilinear", antialias=antialias
        )

    large = resized(torch.from_numpy(image).expand(1, 3, *shape[-2:]), 224)
    mean, sd = torch.tensor([[0.485, 0.456, 0.406], [0.229, 0.224, 0.225]])[..., None, None]
    ours = to_tensor(image, 32, Resizing(resize=224, antialias=antialias))
    assert ours.size == 3072
    np.testing.assert_allclose(ours, resized((large - mean) / sd, 32)[0], atol=2e-4)
