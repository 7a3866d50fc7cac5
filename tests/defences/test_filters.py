from dataclasses import replace
from pkgutil import resolve_name

import numpy as np
import pandas as pd
import pytest
import torch
from scipy import stats
from scipy.spatial.transform import Rotation
from sklearn.linear_model import LogisticRegression

from gazeleak import angles
from gazeleak.config.defences import DEFENCES
from gazeleak.config.schema.base import Schedule
from gazeleak.defences import vectors
from gazeleak.defences.own import own_filter
from gazeleak.io.errors import InputError
from gazeleak.lensless.defences import defended_surfaces as surfaces
from gazeleak.lensless.models.encoders import Recipe
from gazeleak.lensless.samples import GAZE
from gazeleak.lensless.surfaces.gaze_split import centres, tokenise
from gazeleak.streams.filters.defended import defend

NAN = np.nan
CODE = {name: resolve_name(f"gazeleak.{d.code}") for name, d in DEFENCES.items() if d.code}
FILTERS = {name: code for name, code in CODE.items() if DEFENCES[name].surface == "gaze"}
TRACE = np.random.default_rng(0).normal(0, 10, (60, 5))


def apply(name, trace, strength):
    return FILTERS[name](np.asarray(trace, float), strength, np.random.default_rng(1))


@pytest.mark.parametrize("name", FILTERS)
def test_a_filter_is_causal_and_does_nothing_at_zero(name):
    np.testing.assert_allclose(apply(name, TRACE, 0), TRACE, atol=1e-12)
    np.testing.assert_array_equal(apply(name, TRACE[:23], 4), apply(name, TRACE, 4)[:23])
    assert np.abs(apply(name, TRACE, 4) - TRACE).mean() > 0.5


@pytest.mark.parametrize(
    ("name", "expected"),
    [
        ("spatial", [0, 4, 6, NAN, 10, -2]),
        ("temporal", [0.9, 0.9, 0.9, NAN, NAN, NAN]),
        ("smoothing", [0.9, 2, 10 / 3, NAN, 8, 4]),
    ],
)
def test_hand_worked_traces(name, expected):
    trace = np.array([0.9, 3.1, 6, NAN, 10, -2])[:, None]
    np.testing.assert_allclose(apply(name, trace, 2)[:, 0], expected)


@pytest.mark.parametrize("name", ["temporal", "smoothing", "gaussian"])
def test_the_stated_delay_is_how_far_a_ramp_lags(name):
    ramp = np.arange(10_000.0)[:, None]
    assert (ramp - apply(name, ramp, 9))[10:].mean() == pytest.approx(
        9 * DEFENCES[name].lag, abs=0.2
    )


def test_the_noises_have_their_stated_distributions():
    still = np.zeros((20_000, 2))
    assert stats.kstest(apply("gaussian", still, 3).ravel(), "norm", (0, 3)).pvalue > 0.01
    x, y = apply("laplace", still, 3).T
    assert stats.kstest(np.hypot(x, y), "gamma", (2, 0, 1.5)).pvalue > 0.01
    assert stats.kstest(np.arctan2(y, x), "uniform", (-np.pi, 2 * np.pi)).pvalue > 0.01


def test_a_streams_eye_and_head_are_both_defended():
    yaw = np.array([170.0, 179, -172])  # the head turns through behind
    head = Rotation.from_euler("Y", yaw[:, None], degrees=True).as_quat()
    segment = np.c_[angles.to_vectors(np.array([0.0, 4, 8]), np.zeros(3)), head]
    smooth = defend(segment, True, FILTERS["smoothing"], 1, np.random.default_rng(0))
    np.testing.assert_allclose(angles.to_angles(smooth[:, :3])[0], [0, 2, 6], atol=1e-9)
    facing = Rotation.from_quat(smooth[:, 3:]).apply([0, 0, 1])
    np.testing.assert_allclose(angles.to_angles(facing)[0], [170, 174.5, -176.5])


@pytest.fixture(scope="module")
def embedding():
    """Gaze lies in the first two values and the person in the next three, all then mixed."""
    rng, people = np.random.default_rng(0), np.repeat(np.arange(60), 40)
    values = rng.normal(size=(len(people), 12))
    values[:, 2:5] = 0.2 * values[:, 2:5] + rng.normal(size=(60, 3))[people]
    samples = pd.DataFrame({"person": people.astype(str), "session": "1", "recording": "1"})
    samples["role"] = np.select([people < 44, people < 50], ["train", "validation"], "gallery")
    samples = samples.assign(sample_id=samples.index.astype(str), eye=None)
    samples[GAZE] = angles.to_vectors(*(10 * values[:, :2].T))
    schedule = Schedule(epochs=12, batch_size=64, learning_rate=0.01, weight_decay=0.01)
    recipe = Recipe("bottleneck", {}, schedule, 0, torch.device("cpu"))
    mixed = (values @ (np.eye(12) + 0.15 * rng.normal(size=(12, 12)))).astype(np.float32)
    return surfaces.Undefended(samples, mixed, 0, recipe=lambda _: recipe)


def identity_and_error(embedding, defended):
    gallery = np.flatnonzero(embedding.samples["role"] == "gallery")
    values, people = defended.values[gallery], embedding.samples["person"].iloc[gallery]
    values = (values - values.mean(axis=0)) / values.std(axis=0)
    probe = LogisticRegression(max_iter=1000).fit(values[::2], people[::2])
    gaze = surfaces.read_gaze(embedding.samples, defended).values
    error = angles.angle_between(gaze, embedding.samples[GAZE].to_numpy()[gallery]).mean()
    return probe.score(values[1::2], people[1::2]), error


@pytest.mark.parametrize(
    ("name", "strength", "most"),
    [("erasure", 3, 0.2), ("bottleneck", 2.5, 0.2), ("adversarial", 9, 0.6)],
)
def test_a_learnt_defence_hides_new_people_and_keeps_their_gaze(embedding, name, strength, most):
    assert identity_and_error(embedding, surfaces.Defended(embedding.values))[0] > 0.85
    rate, error = identity_and_error(embedding, CODE[name](embedding, strength))
    assert rate < most
    assert error < 2.5  # a blind guess is off by 12.5


@pytest.mark.parametrize("name", ["noise", "erasure", "bottleneck", "adversarial"])
def test_no_defence_learns_from_the_gallery(embedding, name):
    changed, last = embedding.values.copy(), slice(-200, None)
    changed[last] = 100 * changed[last] + 7
    first, second = (
        CODE[name](clean, 2).values[:-200]
        for clean in (embedding, replace(embedding, values=changed))
    )
    np.testing.assert_allclose(first, second, atol=1e-5)


@pytest.mark.parametrize("name", ["noise", "erasure", "rotation"])
def test_a_vector_is_unchanged_at_zero(embedding, name):
    np.testing.assert_allclose(CODE[name](embedding, 0).values, embedding.values)


def test_a_rotation_turns_every_vector_by_its_angle_and_keeps_distances(embedding):
    values, turned = embedding.values, vectors.rotate(embedding.values, 60, seed=0)
    np.testing.assert_allclose(turned @ turned[:9].T, values @ values[:9].T, atol=1e-4)
    np.testing.assert_allclose(np.sum(turned * values, 1) / np.sum(values**2, 1), 0.5, atol=1e-5)


def test_a_coarser_token_is_the_coarser_grids(defaults, embedding):
    fine, gaze = defaults.lensless.gaze_split, embedding.samples[GAZE].to_numpy()
    tokens = replace(embedding, values=tokenise(gaze, fine), grid=fine)
    coarse = fine.model_copy(update={"rows": 2, "columns": 4})
    defended = surfaces.token_grid(tokens, 2)
    np.testing.assert_array_equal(defended.gaze, centres(coarse)[tokenise(gaze, coarse)])
    assert len(set(defended.values)) == len(set(tokenise(gaze, coarse)))
    np.testing.assert_array_equal(surfaces.token_grid(tokens, 0).values, tokens.values)


def test_a_filter_never_reaches_from_one_recording_into_the_next(embedding):
    held = surfaces.filtered(embedding, 99, FILTERS["temporal"], "embedding").values
    np.testing.assert_array_equal(held, np.repeat(embedding.values[::40], 40, axis=0))


@pytest.mark.parametrize(
    ("body", "words"),
    [
        ("x[1:]", r"shape \(59, 5\)"),
        ("x[:, :2]", r"shape \(60, 2\)"),
        ("x * float('nan')", "not finite"),
        ("1 / 0", "ZeroDivisionError.*line 1"),
    ],
)
def test_a_faulty_function_of_the_users_is_named(tmp_path, monkeypatch, body, words):
    monkeypatch.chdir(tmp_path)
    monkeypatch.syspath_prepend(tmp_path)
    (tmp_path / f"{tmp_path.name}.py").write_text(f"def f(x, strength, rng): return {body}")
    with pytest.raises(InputError, match=f":f: .*{words}"):
        own_filter(f"{tmp_path.name}:f")(TRACE, 1, np.random.default_rng(0))
