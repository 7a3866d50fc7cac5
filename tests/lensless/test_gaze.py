import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from sklearn.linear_model import Ridge

from gazeleak import angles
from gazeleak.audit.statistics.utility import error_table
from gazeleak.lensless.models.gaze_error import gaze_errors
from gazeleak.lensless.models.ridge import fit_ridge
from gazeleak.lensless.samples import GAZE
from gazeleak.lensless.surfaces.gaze_split import centres, split_gaze, tokenise
from planted import gallery, surface


def test_hand_worked_tokens(defaults):
    grid = defaults.lensless.gaze_split  # bins are 5.625 wide and 7.5 high
    yaw, pitch = np.array([[-44, -29], [44, 29], [1, 1], [-1, -1], [6, 8], [80, -70]], float).T
    assert tokenise(angles.to_vectors(yaw, pitch), grid).tolist() == [0, 127, 72, 55, 89, 15]
    assert angles.to_angles(centres(grid)[72]) == pytest.approx((2.8125, 3.75))
    assert tokenise(centres(grid), grid).tolist() == list(range(128))


@given(yaw=st.floats(-179, 179), pitch=st.floats(-89, 89))
def test_gaze_is_exactly_centre_plus_residual(defaults, yaw, pitch):
    grid = defaults.lensless.gaze_split
    predicted = angles.to_vectors(np.array([yaw]), np.array([pitch])).astype(np.float32)
    tokens, residual, gaze = split_gaze(predicted, grid)
    np.testing.assert_array_equal(centres(grid)[tokens] + residual, gaze)
    np.testing.assert_allclose(gaze, predicted, atol=1e-6)


def test_ridge_is_scikit_learns():
    rng = np.random.default_rng(0)
    pixels = rng.normal(5, 1, (1500, 3, 4, 4)).astype(np.float32)
    gaze = angles.to_vectors(10 * pixels[:, 0, 0, 0] - 50.0, rng.normal(0, 5, 1500))
    train, validation, test = np.split(np.arange(1500), [1100, 1300])
    predict, alpha = fit_ridge(pixels, gaze, train, validation)
    flat = pixels.reshape(1500, -1).astype(float)
    expected = Ridge(alpha).fit(flat[train], gaze[train]).predict(flat[test])
    np.testing.assert_allclose(predict(test), angles.normalise(expected), atol=1e-8)
    assert np.abs(angles.to_angles(predict(test))[0] - angles.to_angles(gaze[test])[0]).mean() < 1


def test_hand_worked_gaze_errors():
    samples = gallery(3, frames=8)
    samples["role"] = np.where(samples["person"] == "p0", "train", "gallery")
    yaw = samples["person"].map({"p0": 0.0, "p1": 10.0, "p2": -20.0}).to_numpy()
    samples[GAZE] = angles.to_vectors(yaw, 0 * yaw)
    predicted = surface(samples, angles.to_vectors(yaw + samples["frame"].to_numpy(), 0 * yaw))
    predicted.metadata["model"] = "mae"
    errors = gaze_errors(samples, {"gaze": predicted}, ["blocks", "cross_session"])
    everything, blocks = error_table(errors).to_dict("records")
    assert (everything["value"], everything["baseline"]) == pytest.approx((3.5, 15))
    assert (blocks["value"], blocks["n_evaluated"]) == pytest.approx((6.5, 4))
