from dataclasses import replace

import numpy as np
import pytest
import torch
from sklearn.decomposition import PCA
from sklearn.linear_model import LogisticRegression
from sklearn.neural_network import MLPClassifier
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler
from torch import nn

from gazeleak.audit import views
from gazeleak.audit.attack import attack_surface, fit_attack
from gazeleak.audit.attack_plan import AttackPlan
from gazeleak.audit.attackers import channels
from gazeleak.audit.attackers.enrolment import Enrolment
from gazeleak.audit.attackers.linear import fit_linear
from gazeleak.audit.attackers.perceptron import Perceptron
from gazeleak.audit.pooling import pool
from gazeleak.audit.protocols import make_folds
from gazeleak.audit.samples import person_codes
from gazeleak.audit.scores import read_scores, write_scores
from gazeleak.training.weights import weights_of
from planted import accuracy, binomial_band, clusters, gallery, surface

BOTH = ["linear", "mlp"]


def setting(samples):
    classes = samples.set_index("sample_id")["person"].map(person_codes(samples))
    return classes, make_folds("blocks", samples, [0], 0.1)[0][0]


@pytest.mark.parametrize(("people", "width"), [(5, 3), (6, 400)])
def test_the_linear_probe_finds_scikit_learns_optimum(defaults, people, width):
    samples = gallery(people, frames=80)
    # Correlated features of unlike scale, as pixels are.
    data = surface(samples, np.cumsum(clusters(samples, "person", width, 0.4), axis=1) + 50)
    classes, fold = setting(samples)
    ours = fit_attack(data, classes, fold, 0, AttackPlan(["linear"], [0], defaults.attackers))
    theirs = make_pipeline(StandardScaler(), LogisticRegression(tol=1e-9, max_iter=20000))
    theirs.fit(data.take(fold.training).astype(float), classes[list(fold.training)])
    held_out = data.take(fold.evaluation)
    np.testing.assert_allclose(
        np.exp(ours.score("linear", held_out)), theirs.predict_proba(held_out), atol=0.02
    )


@pytest.mark.parametrize("kind", ["tokens", "far apart", "constant columns", "wide"])
def test_the_linear_probe_converges_in_few_steps_when_people_have_unequal_shares(defaults, kind):
    rng = np.random.default_rng(0)
    people = np.repeat(np.arange(12), [1, 2, 3, 5, 8, 13, 21, 34, 55, 89, 144, 233])
    width, spread = {"far apart": (4, 20), "wide": (700, 0.1)}.get(kind, (16, 0.5))
    values = spread * rng.normal(size=(12, width))[people] + rng.normal(size=(len(people), width))
    values = np.eye(width)[values.argmax(axis=1)] if kind == "tokens" else values.cumsum(axis=1)
    values[:, : 8 * (kind == "constant columns")] = 0
    values = StandardScaler().fit_transform(values)
    sides = torch.tensor(values).float(), torch.tensor(people)
    settings = defaults.attackers.linear.model_copy(update={"max_iterations": 60})
    ours = fit_linear(Enrolment(*sides, *sides, 12, 0), settings)(sides[0]).softmax(dim=1)
    theirs = LogisticRegression(tol=1e-9, max_iter=20000).fit(values, people)
    np.testing.assert_allclose(ours.detach(), theirs.predict_proba(values), atol=0.02)


def test_the_mlp_is_as_strong_as_scikit_learns_where_no_line_separates(defaults):
    samples = gallery(4, frames=800)
    rng = np.random.default_rng(0)
    radius = samples["person"].str[1].astype(int).to_numpy() + rng.normal(1, 0.3, len(samples))
    turn = rng.uniform(0, 2 * np.pi, len(samples))
    data = surface(samples, np.column_stack([radius * np.cos(turn), radius * np.sin(turn)]))
    classes, fold = setting(samples)
    theirs = make_pipeline(
        StandardScaler(), MLPClassifier((256,), early_stopping=True, random_state=0)
    )
    theirs.fit(data.take(fold.enrolment), classes[list(fold.enrolment)])
    expected = theirs.score(data.take(fold.evaluation), classes[list(fold.evaluation)])
    scores = attack_surface(data, samples, ["blocks"], AttackPlan(BOTH, [0], defaults.attackers))[
        "blocks"
    ]
    best_possible = 0.928  # rings 1 apart with deviation 0.3: 1 - 1.5 * Phi(-0.5 / 0.3)
    assert expected - 0.02 <= accuracy(scores, "mlp") <= best_possible + 0.03
    assert accuracy(scores, "linear") < 0.45


@pytest.mark.parametrize(
    ("width", "people", "dtype", "error"),
    [
        (5, 3, torch.float32, 1e-5),
        (8, 3, torch.bfloat16, 1e-5),  # too narrow to be given up to bfloat16
        (100, 3, torch.bfloat16, 0.05),
        (5, 100, torch.bfloat16, 0.05),
    ],
)
def test_the_mlps_gradients_are_autograds(width, people, dtype, error):
    torch.manual_seed(0)
    first, second = nn.Linear(width, 7), nn.Linear(7, people)
    x, y = torch.randn(11, width), torch.arange(11) % 3
    parameters = [*first.parameters(), *second.parameters()]
    expected = torch.autograd.grad(
        nn.functional.cross_entropy(second(first(x).relu()), y), parameters
    )
    net = Perceptron(first, second, dtype)
    net.set_gradients(net.prepare(x), y[None])
    net.parameters.copy_(net.parameters.grad)
    net.copy_to(first, second)
    for ours, theirs in zip(parameters, expected, strict=True):
        assert (ours - theirs).norm() <= error * theirs.norm()


def test_bfloat16_weakens_neither_probe_and_leaves_the_linear_optimum_where_it_is(defaults):
    samples = gallery(20, frames=40)
    data = surface(samples, clusters(samples, "person", 900, 0.2))
    plans = (
        AttackPlan(BOTH, [0], defaults.attackers, precision=p) for p in ("float32", "bfloat16")
    )
    full, half = (attack_surface(data, samples, ["blocks"], plan)["blocks"] for plan in plans)
    assert not np.array_equal(full.values, half.values)
    np.testing.assert_allclose(
        *(np.exp(scores.evaluation("linear").values) for scores in (full, half)), atol=0.02
    )
    assert 0.1 < accuracy(full, "mlp") <= accuracy(half, "mlp") + 0.03


def test_three_equal_channels_are_fitted_as_they_would_be_one_by_one(defaults, monkeypatch):
    samples = gallery(5, frames=80)
    grey = clusters(samples, "person", 20, 0.4)
    data = surface(samples, np.hstack([grey, (grey - 0.4) / 0.2, 3 * grey]))
    assert channels.count_repeats(torch.tensor(views.standardise(data.values)(data.values))) == 3
    plan = AttackPlan(BOTH, [0], defaults.attackers)
    merged = attack_surface(data, samples, ["blocks"], plan)["blocks"]
    monkeypatch.setattr(channels, "ROUNDING", -1)
    apart = attack_surface(data, samples, ["blocks"], plan)["blocks"]
    np.testing.assert_allclose(np.exp(merged.values), np.exp(apart.values), atol=0.01)


def test_one_value_in_which_channels_differ_keeps_them_apart():
    features = torch.randn(200, 4).repeat(1, 3)
    features[199, 11] += 0.001
    assert channels.count_repeats(features) == 1


def test_a_seeds_scores_do_not_depend_on_the_other_seeds(defaults):
    samples = gallery()
    data = surface(samples, clusters(samples, "person"))
    both, alone = (
        attack_surface(data, samples, ["blocks"], AttackPlan(BOTH, seeds, defaults.attackers))[
            "blocks"
        ]
        for seeds in ([0, 1], [1])
    )
    np.testing.assert_array_equal(both.where(both.rows["seed"] == 1).values, alone.values)


def test_pca_is_scikit_learns():
    training, other = np.split(clusters(gallery(), "person", 12) * np.arange(1, 13), 2)
    expected = PCA(3, svd_solver="full").fit(training).transform(other)
    np.testing.assert_allclose(np.abs(views.pca(training, 3)(other)), np.abs(expected), atol=1e-8)


@pytest.mark.parametrize("view", ["plain", "pca", "token"])
def test_evaluation_samples_change_nothing_that_an_attack_fits(defaults, view):
    samples = gallery()
    classes, fold = setting(samples)
    values = clusters(samples, "person")
    kind = "token" if view == "token" else "vector"
    values = np.rint(values[:, 0]).astype(int) if kind == "token" else values
    evaluated = samples["sample_id"].isin(fold.evaluation).to_numpy()
    changed = values.copy()
    changed[evaluated] = 1000 * values[evaluated][::-1] + 77
    relabelled = classes.where(~evaluated, 0)
    plan = AttackPlan(
        BOTH, [0], defaults.attackers, [views.Step("pca", (2,))] if view == "pca" else []
    )
    first = fit_attack(surface(samples, values, kind), classes, fold, 0, plan)
    second = fit_attack(surface(samples, changed, kind), relabelled, fold, 0, plan)
    np.testing.assert_array_equal(first.view(values), second.view(values))
    for name in BOTH:
        np.testing.assert_equal(weights_of(first.models[name]), weights_of(second.models[name]))

    # The same through the whole path: only the evaluation samples' own scores may move.
    before, after = (
        attack_surface(surface(samples, v, kind), samples, ["blocks"], plan)["blocks"]
        for v in (values, changed)
    )
    validation = (before.rows["part"] == "validation").to_numpy()
    np.testing.assert_array_equal(before.values[validation], after.values[validation])
    assert not np.array_equal(before.values, after.values)


def test_tokens_are_categories_and_not_magnitudes(defaults):
    samples = gallery(2, frames=80)
    tokens = 2 * (samples["frame"] % 10) + (samples["person"] == "p1")  # odd against even
    plan = AttackPlan(["linear"], [0], defaults.attackers)
    scores = attack_surface(surface(samples, tokens, "token"), samples, ["blocks"], plan)
    assert accuracy(scores["blocks"], "linear") == 1


def test_a_signal_in_sessions_alone_does_not_cross_them(defaults):
    samples = gallery(people=30, sessions=2, frames=16)
    data = surface(samples, clusters(samples, ["person", "session"], width=20, separation=3))
    plan = AttackPlan(["linear"], [0], defaults.attackers)
    scores = attack_surface(data, samples, ["blocks", "cross_session"], plan)
    assert accuracy(scores["blocks"], "linear") > 0.95
    assert accuracy(scores["cross_session"], "linear") <= binomial_band(30, 1 / 30)[1]


def test_scores_are_stored_whole_without_peoples_names(defaults, tmp_path):
    samples = gallery(3, sessions=2).query("not (person == 'p0' and session == 's1')")
    data = surface(samples, clusters(samples, "person", separation=5))
    plan = AttackPlan(["linear"], [0, 1], defaults.attackers)
    scores = attack_surface(data, samples, ["cross_session"], plan)["cross_session"]
    write_scores(tmp_path / "a.parquet", scores, {"surface": "s"})
    stored = read_scores(tmp_path / "a.parquet")
    assert stored.values.shape == (2 * (8 + 80), 2)
    assert set(stored.rows["person"]) == {person_codes(samples)[name] for name in ("p1", "p2")}
    np.testing.assert_allclose(np.exp(stored.values).sum(axis=1), 1, atol=1e-5)
    assert accuracy(stored, "linear") == 1


@pytest.mark.usefixtures("cuda")
@pytest.mark.parametrize(("width", "precision"), [(8, "float32"), (2048, "bfloat16")])
def test_cuda_agrees_with_the_cpu(defaults, width, precision):
    samples = gallery(8, frames=200)
    data = surface(samples, clusters(samples, "person", width))
    plan = AttackPlan(BOTH, [0], defaults.attackers)
    cpu, cuda = (
        attack_surface(data, samples, ["blocks"], each)
        for each in (plan, replace(plan, device="cuda", precision=precision))
    )
    for name in BOTH:
        assert accuracy(cuda["blocks"], name) == pytest.approx(
            accuracy(cpu["blocks"], name), abs=0.02
        )


def test_the_mlp_does_not_give_up_on_a_faint_signal_beside_a_strong_nuisance(defaults):
    """As in an action encoder's embedding: what is not identity dominates every feature."""
    samples, rng = gallery(20, frames=40), np.random.default_rng(0)
    nuisance = rng.standard_normal((3, 64))[rng.integers(3, size=len(samples))]
    data = surface(samples, nuisance + 0.02 * clusters(samples, "person", 64, separation=0.5))
    plan = AttackPlan(["mlp"], [0], defaults.attackers)
    assert accuracy(attack_surface(data, samples, ["blocks"], plan)["blocks"], "mlp") > 0.25


def test_pooling_and_imputing_by_hand():
    steps = np.array([[1, np.nan, np.nan], [3, 5, np.nan]], dtype=np.float32)
    np.testing.assert_array_equal(pool(steps, skewed=False), [2, 5, np.nan, 1, 0, np.nan])
    assert views.impute(steps)(np.full((1, 3), np.nan)).tolist() == [[2, 5, 0]]
