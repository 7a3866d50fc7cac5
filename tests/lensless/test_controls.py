import numpy as np
import pandas as pd
import pytest
import timm
import torch
from safetensors.torch import save_file
from scipy import ndimage
from scipy.spatial.distance import jensenshannon

from gazeleak import angles
from gazeleak.audit.statistics.utility import error_table
from gazeleak.io.errors import InputError
from gazeleak.lensless.jobs.extract_resnet import load_resnet, resnet_features
from gazeleak.lensless.jobs.storing import cues
from gazeleak.lensless.models import resnet_weights
from gazeleak.lensless.models.calibration import calibration_errors, fit_correction
from gazeleak.lensless.optics.camera import Camera
from gazeleak.lensless.optics.psf import make_psf
from gazeleak.lensless.samples import GAZE
from gazeleak.lensless.surfaces.token_use import divergences, token_rows
from planted import gallery, surface


def test_cues_of_two_lit_pixels():
    frame = np.zeros((2, 4))
    frame[1, [0, 2]] = 1
    np.testing.assert_allclose(cues(frame), [3 / 8, 3 / 4, 1 / 4, 0, 1 / 4, 3 / 16])
    assert cues(np.zeros((2, 4)))[:2].tolist() == [0.5, 0.5]


def test_the_centroid_is_scipys():
    frame = np.random.default_rng(0).random((30, 50)) ** 8
    y, x = ndimage.center_of_mass(frame)
    np.testing.assert_allclose(cues(frame)[:2], [(x + 0.5) / 50, (y + 0.5) / 30])


@pytest.mark.parametrize(("right", "down"), [(2, 0), (-3, 1)])
def test_a_shifted_psf_shifts_the_measurement(defaults, right, down):
    optics, scene = defaults.lensless.optics, np.random.default_rng(0).random((40, 64), np.float32)
    shifted = optics.model_copy(update={"psf_shift": (right, down)})
    before, after = (
        Camera(make_psf(settings, (64, 40)), (64, 40), 0).measure(scene, np.random.default_rng())
        for settings in (optics, shifted)
    )
    moved = np.roll(before, (down, right), axis=(1, 2))
    np.testing.assert_allclose(after[:, 4:-4, 4:-4], moved[:, 4:-4, 4:-4], atol=1e-5)


def test_divergences_are_scipys_on_smoothed_counts():
    counts = np.array([[9.0, 0, 0, 1], [0, 5, 5, 0]])
    expected = jensenshannon(counts[0] + 1, counts[1] + 1, base=2) ** 2
    np.testing.assert_allclose(divergences(counts, counts, 1), [[0, expected], [expected, 0]])


def statistics_of(samples, tokens):
    stored = surface(samples, tokens, "token")
    stored.metadata.update(vocabulary=128, surface="token")
    return pd.DataFrame(token_rows(stored, samples, 1.0)).set_index("statistic")


def test_token_use_worked_by_hand():
    """Two people alternate between two bins of their own, and two share a fifth."""
    samples = gallery(4, sessions=2, frames=8)
    person = samples["person"].str[1].astype(int)
    tokens = np.where(person < 2, 2 * person + samples["frame"] % 2, 9)
    found = statistics_of(samples, np.where(samples["session"] == "s0", tokens, 99))["value"]
    assert found.iloc[:3].tolist() == [5, pytest.approx(2), 1.5]
    assert found["js_within"] == pytest.approx(0)
    assert np.isnan(found["js_ratio"])


def test_only_the_matched_ratio_is_one_when_people_do_not_differ():
    samples = gallery(36, frames=100)
    found = statistics_of(samples, np.random.default_rng(0).integers(0, 128, 3600))
    assert found.loc["js_ratio_matched", "low"] < 1 < found.loc["js_ratio_matched", "high"]
    assert found.loc["js_ratio", "low"] > 1.1


def test_unequal_numbers_of_frames_do_not_make_people_differ():
    samples = gallery(12, frames=1200)
    samples = samples[samples["frame"] < 100 * (samples["person"].str[1:].astype(int) + 1)]
    found = statistics_of(samples, np.random.default_rng(0).integers(0, 20, len(samples)))
    assert found.loc["js_ratio_matched", "value"] == pytest.approx(1, abs=0.25)
    assert found.loc["js_between", ["n_people", "n_evaluated"]].tolist() == [6, 6 * 700]


def test_a_correction_undoes_a_planted_distortion():
    true = np.random.default_rng(0).uniform(-20, 20, (60, 2))
    seen = true @ [[0.8, 0.1], [0, 1.2]] + [5, -3]
    truth, predicted = (angles.to_vectors(*side.T) for side in (true, seen))
    corrected = fit_correction(predicted[:20], truth[:20], 1e-9)(predicted[20:])
    assert angles.angle_between(corrected, truth[20:]).max() < 1e-6


def test_calibration_is_tested_on_frames_that_it_never_saw(defaults):
    """The tracker is off by 3 degrees, and by 7 in the last quarter, which is evaluated."""
    samples = gallery(3, frames=40)
    yaw, level = 10 * np.sin(samples["frame"].to_numpy()), np.zeros(120)
    samples[GAZE] = angles.to_vectors(yaw, level)
    gaze = angles.to_vectors(yaw + np.where(samples["frame"] < 30, 3, 7), level)
    settings = defaults.lensless.controls.calibration
    errors, skipped = calibration_errors(
        samples, surface(samples, gaze), ["blocks", "cross_session"], settings
    )
    np.testing.assert_allclose(error_table(errors)["value"], [7, 4, 3])
    assert list(skipped) == ["cross_session"]


def test_resnet_features_are_timms_with_the_published_weights(resnet_file):
    images = np.random.default_rng(0).normal(size=(2, 3, 224, 224)).astype(np.float32)
    (ours,) = resnet_features(load_resnet(resnet_file), images, torch.device("cpu"))
    overlay = {"file": str(resnet_file)}
    theirs = timm.create_model("resnet18.a1_in1k", pretrained=True, pretrained_cfg_overlay=overlay)
    with torch.no_grad():
        mapped = theirs.eval().forward_features(torch.from_numpy(images))
    np.testing.assert_allclose(ours, mapped.mean(dim=(2, 3)), atol=1e-4)


@pytest.mark.parametrize(
    ("model", "words"),
    [
        (None, "no such file"),
        ("text", "cannot be read"),
        ("resnet10t", "does not hold a ResNet-18"),
        ("resnet18", "never been trained"),
    ],
)
def test_nothing_stands_in_for_the_weights(tmp_path, model, words):
    path = tmp_path / "model.safetensors"
    if model == "text":
        path.write_text("weights")
    elif model:
        save_file(timm.create_model(model).state_dict(), path)
    with pytest.raises(InputError, match=words):
        resnet_weights.check_weights(path)


def test_a_failed_download_says_what_to_do(monkeypatch):
    def offline(*_):
        raise ConnectionError

    monkeypatch.setattr(resnet_weights, "hf_hub_download", offline)
    with pytest.raises(InputError, match="Run the target fetch where there is a network"):
        resnet_weights.download()
