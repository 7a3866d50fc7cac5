import numpy as np
import pytest
from sklearn.linear_model import Ridge

from eyes import rendered
from gazeleak import draws
from gazeleak.io.images import to_grey, write_stack
from gazeleak.lensless.optics import inverse as inverses
from gazeleak.lensless.optics.camera import Camera
from gazeleak.lensless.optics.inverse_training import TrainingEyes
from gazeleak.lensless.optics.likeness import correlation, psnr, ssim
from gazeleak.lensless.optics.masks import spots
from gazeleak.lensless.optics.psf import make_psf
from gazeleak.lensless.optics.resampling import resize
from gazeleak.lensless.readers.index import to_samples
from gazeleak.lensless.readers.manifest import read as read_manifest
from gazeleak.lensless.samples import read_frames

SENSOR = (30, 20)  # so few pixels average little noise, and recover less than a real sensor


def camera_of(defaults, sensor=SENSOR, **changes):
    return Camera(
        make_psf(defaults.lensless.optics.model_copy(update=changes), sensor), sensor, 0.01
    )


def recovered(inverse, camera, crops):
    """The mean correlation of the recovered eyes, and that of the mean eye."""
    crops = [resize(crop, *camera.shape) for crop in crops]
    eyes = (inverse(camera.measure(crop, draws.generator(i))) for i, crop in enumerate(crops))
    return (
        np.mean([correlation(*pair) for pair in zip(crops, eyes, strict=True)]),
        np.mean([correlation(crop, inverse.mean_eye) for crop in crops]),
    )


@pytest.fixture(scope="module")
def eyes(tmp_path_factory):
    """The gallery's frames are in no file, so nothing can have been fitted on them."""
    roles, root = {"train": 20, "validation": 2, "gallery": 5}, tmp_path_factory.mktemp("eyes")
    samples, frames = rendered(
        roles, size=SENSOR, frames=5, training_frames=5, independent_frames=True
    )
    is_gallery = (samples["role"] == "gallery").to_numpy()
    stored = zip(samples["sample_id"][~is_gallery], frames[~is_gallery], strict=True)
    write_stack(root / "others.tiff", stored, frames.nbytes, {})
    samples["path"] = np.where(is_gallery, "absent.tiff", "others.tiff")
    samples["page"] = np.cumsum(~is_gallery) - 1
    return TrainingEyes.of(samples, root), list(map(to_grey, frames[is_gallery]))


@pytest.fixture(scope="module")
def learned(defaults, eyes):
    return eyes[0].learn(camera_of(defaults).measure)


def test_it_recovers_unseen_eyes_but_not_through_another_psf(defaults, eyes, learned):
    ours, mean_eye = recovered(learned, camera_of(defaults), eyes[1])
    assert ours > 0.85 > mean_eye
    assert recovered(learned, camera_of(defaults, psf_seed=1), eyes[1])[0] < mean_eye


def test_a_known_key_gives_the_eye_back_without_training_again(eyes, learned):
    first, second = (Camera(spots(30, (30, 30), draws.generator(k)), SENSOR, 0.01) for k in "ab")
    keyed = inverses.KeyedInverses(learned, first)
    assert recovered(keyed.of(second), second, eyes[1])[0] > 0.85
    assert recovered(keyed.of(first), second, eyes[1])[0] < 0.5


@pytest.mark.parametrize("count", [20, 80], ids=["fewer pairs than pixels", "more"])
def test_the_fit_is_scikit_learns_ridge(monkeypatch, count):
    monkeypatch.setattr(inverses, "PENALTIES", [0.1])
    rng = np.random.default_rng(0)
    lights, crops = rng.random((count, 3, 4, 4), "f"), rng.random((count, 4, 4), "f")
    pairs, flat = list(zip(lights, crops, strict=True)), lights.reshape(count, -1)
    expected = Ridge(0.1 * count * flat.var(axis=0).mean()).fit(flat, crops.reshape(count, -1))
    new = rng.random((3, 4, 4), "f")
    ours = inverses.fit_inverse(pairs, pairs)(new)
    np.testing.assert_allclose(ours.ravel(), expected.predict(new.reshape(1, -1))[0], atol=1e-3)


def test_without_training_people_it_learns_from_the_renderer(defaults, eyes, tmp_path):
    samples, _ = rendered({"gallery": 2}, size=SENSOR, frames=1)
    camera = camera_of(defaults)
    assert (
        recovered(TrainingEyes.of(samples, tmp_path).learn(camera.measure), camera, eyes[1])[0]
        > 0.85
    )


def test_real_eyes_come_back_through_the_measured_psf(defaults, real_data):
    folder = real_data / "mpiigaze-iris"
    samples = to_samples(read_manifest(folder / "frames.csv").frames)[::10]
    camera = camera_of(defaults, (40, 24), psf=str(real_data / "diffusercam" / "psf_sample.tif"))
    gallery = map(to_grey, read_frames(samples.query("role == 'gallery'"), folder))
    ours, mean_eye = recovered(
        TrainingEyes.of(samples, folder).learn(camera.measure), camera, gallery
    )
    assert ours > 0.9 > mean_eye


def test_the_likenesses_are_scikit_images():
    rng = np.random.default_rng(0)
    true = rng.random((12, 16))
    noisy = 0.8 * true + 0.1 * rng.random((12, 16))
    assert (ssim(true, noisy), psnr(true, noisy)) == pytest.approx((0.966836173, 21.206153476))
    assert correlation(true, noisy) == pytest.approx(np.corrcoef(true.ravel(), noisy.ravel())[0, 1])
    assert correlation(true, np.zeros_like(true)) == 0
