"""The views, attackers and metrics of the controls, each against another implementation."""

import numpy as np
import pandas as pd
import pytest
import torch
from scipy import optimize, stats
from scipy.spatial.distance import cdist
from sklearn.linear_model import LinearRegression
from sklearn.metrics import roc_curve
from sklearn.neighbors import KNeighborsClassifier
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler
from statsmodels.stats.multitest import multipletests

from gazeleak.audit import views
from gazeleak.audit.attack import attack_surface, fit_attack
from gazeleak.audit.attack_plan import AttackPlan
from gazeleak.audit.attackers.enrolment import Enrolment
from gazeleak.audit.attackers.template import fit_templates
from gazeleak.audit.protocols import make_folds
from gazeleak.audit.samples import person_codes
from gazeleak.audit.scores import DEFAULT_KEY, Scores
from gazeleak.audit.statistics import verification
from gazeleak.audit.statistics.leakage import holm, leakage_table
from gazeleak.audit.statistics.variant_rates import comparison_table, mean_of_trainings
from gazeleak.config.schema.audit import TemplateMatcher
from planted import accuracy, binomial_band, clusters, gallery, scores_of, surface


def test_neighbours_vote_as_scikit_learns(defaults):
    samples = gallery(5, frames=60)
    data = surface(samples, clusters(samples, "person", 4) * [1, 10, 100, 1])
    classes = samples.set_index("sample_id")["person"].map(person_codes(samples))
    ((fold,),) = make_folds("blocks", samples, [0], 0.1)
    ours = fit_attack(data, classes, fold, 0, AttackPlan(["knn"], [0], defaults.attackers))
    theirs = make_pipeline(StandardScaler(), KNeighborsClassifier(5))
    theirs.fit(data.take(fold.training), classes[list(fold.training)])
    held_out = data.take(fold.evaluation)
    votes = np.exp(ours.score("knn", held_out)) * 5.5 - 0.5 * np.bincount(
        classes[list(fold.training)]
    ) / len(fold.training)
    np.testing.assert_allclose(votes, 5 * theirs.predict_proba(held_out), atol=1e-4)


def test_tied_neighbours_all_vote_whatever_their_order(defaults):
    """Everyone emits token 0 a tenth of the time, but for the last person, who always does."""
    samples = gallery(4, frames=80)
    own = samples["person"].str[1].astype(int)
    tokens = np.where((own == 3) | (samples["frame"] % 10 == 0), 0, own + 1)
    plan = AttackPlan(["knn"], [0], defaults.attackers)
    scores = attack_surface(surface(samples, tokens, "token"), samples, ["blocks"], plan)["blocks"]
    assert accuracy(scores, "knn") == pytest.approx((3 * 0.9 + 1) / 4)


def test_residuals_are_those_of_least_squares_on_training_alone():
    rng = np.random.default_rng(0)
    cues = rng.normal(5, [1e-3, 1, 40], (90, 3))
    values = np.hstack([cues @ rng.normal(size=(3, 7)) + rng.normal(size=(90, 7)), cues])
    fitted = LinearRegression().fit(cues[:60], values[:60, :7])
    expected = values[60:, :7] - fitted.predict(cues[60:])
    for keep, wanted in ((False, expected), (True, np.hstack([expected, cues[60:]]))):
        found = views.residualise(values[:60], 3, keep)(values[60:])
        np.testing.assert_allclose(found, wanted, atol=1e-4)


def test_identity_that_lies_in_the_cues_is_gone_from_the_residuals(defaults):
    samples = gallery(8, frames=200)
    rng, cues = np.random.default_rng(1), clusters(samples, "person", 6, 3.0)
    values = cues @ rng.normal(size=(6, 20)) + rng.normal(size=(1600, 20))
    border = np.tile(rng.normal(size=30), (1600, 1))  # constant pixels
    pixels = surface(samples, np.hstack([values, border], dtype=np.float32))
    both = views.join([pixels, surface(samples[::-1], cues[::-1])])

    def rate(keep):
        plan = AttackPlan(
            ["template"], [0], defaults.attackers, [views.Step("residualise", (6, keep))]
        )
        return accuracy(attack_surface(both, samples, ["blocks"], plan)["blocks"], "template")

    low, high = binomial_band(400, 1 / 8)
    assert low <= rate(keep=False) <= high
    assert rate(keep=True) > 0.9


def test_leaving_each_block_out_evaluates_every_frame_once(defaults):
    samples = gallery(frames=42)
    data, plan = (
        surface(samples, clusters(samples, "person")),
        AttackPlan(["linear"], [0, 1], defaults.attackers),
    )
    scores = attack_surface(data, samples, ["leave_block_out"], plan)["leave_block_out"]
    key = {"surface": "s", "protocol": "leave_block_out", **DEFAULT_KEY}
    labelled = Scores(scores.rows, scores.values, {**scores.metadata, **key})
    row = leakage_table([labelled], defaults.statistics).iloc[0]
    assert (row["n_evaluated"], row["value"]) == (168, pytest.approx(accuracy(scores, "linear")))


def test_holms_correction_is_statsmodels():
    p_values = pd.Series([0.04, 0.001, 0.6, 0.04, 0.012, np.nan, 0.3, 0.02, 0.015])
    families = pd.Series([0, 0, 1, 0, 0, 0, 0, 1, 1])
    corrected = holm(pd.DataFrame({"p_value": p_values, "family": families}), ["family"])
    assert np.isnan(corrected[5])
    for _, own in p_values.dropna().groupby(families):
        np.testing.assert_allclose(corrected[own.index], multipletests(own, method="holm")[1])


def test_the_equal_error_rate_is_where_scikit_learns_roc_crosses():
    rng = np.random.default_rng(2)
    genuine, impostor = rng.normal(2, 1, 4000), rng.normal(0, 1, (4000, 3))
    trials = verification.Trials(np.arange(4000) % 4, genuine, impostor)
    threshold, by_person = verification.equal_error(trials)
    accepts, hits, _ = roc_curve([1] * 4000 + [0] * 12000, np.append(genuine, impostor))
    crossing = optimize.brentq(lambda x: 1 - x - np.interp(x, accepts, hits), 0, 1)
    assert by_person.mean() == pytest.approx(crossing, abs=3e-4)
    assert by_person.mean() == pytest.approx(stats.norm.cdf(-1), abs=0.01)
    assert threshold == pytest.approx(1, abs=0.05)


@pytest.mark.parametrize(("genuine", "rate"), [(0.0, 0.5), (1.0, 0.0), (-1.0, 1.0)])
def test_the_equal_error_rate_of_constant_scores(genuine, rate):
    trials = verification.Trials(np.array([0, 1]), np.full(2, genuine), np.zeros((2, 1)))
    assert verification.equal_error(trials)[1].tolist() == [rate, rate]


def test_a_templates_score_is_scipys_mahalanobis_distance():
    rng, labels = np.random.default_rng(0), np.arange(90) % 3
    values = np.cumsum(rng.normal(size=(90, 4)), axis=1) + rng.normal(size=(3, 4))[labels]
    sides = torch.tensor(values), torch.tensor(labels)
    matcher = fit_templates(Enrolment(*sides, *sides, 3, 0), TemplateMatcher(shrinkage=1e-9))
    means = np.stack([values[labels == person].mean(axis=0) for person in range(3)])
    inverse = np.linalg.inv(np.cov((values - means[labels]).T, bias=True))
    expected = cdist(values, means, "mahalanobis", VI=inverse)
    np.testing.assert_allclose(-matcher(sides[0]), expected, rtol=1e-5)


def test_the_threshold_comes_from_twelve_people_and_is_tried_on_twenty_four(defaults):
    samples, settings = gallery(36, frames=20), defaults.lensless.controls.verification
    plan = AttackPlan(["template"], [0], defaults.attackers)
    data = surface(samples, clusters(samples, "person"))
    scores = attack_surface(data, samples, ["blocks"], plan)["blocks"]
    groups = verification.split_people({code: code for code in range(36)}, settings)
    assert [len(group) for group in groups.values()] == [12, 24]
    assert not set(groups["calibration"]) & set(groups["evaluation"])

    by_code = defaults.statistics.model_copy(update={"by_code": True})  # or scores pick the groups

    def table(values):
        found = verification.verify(Scores(scores.rows, values, scores.metadata), settings, by_code)
        return pd.DataFrame(row for rows, _ in found for row in rows).set_index(["group", "metric"])

    others = scores.rows["person"].isin(groups["evaluation"]).to_numpy()
    usual, shifted = table(scores.values), table(scores.values - 100 * others[:, None])
    pd.testing.assert_frame_equal(usual.loc["calibration"], shifted.loc["calibration"])
    own = usual.loc[("evaluation", "eer"), "value"]
    assert shifted.loc["evaluation", "value"].tolist() == pytest.approx([own, 0, 1], abs=0.003)


def test_variants_differ_from_main_only_where_they_share_its_samples(defaults):
    def attack(variant, guesses, people=(0, 0, 1, 1)):
        scores = scores_of(list(people), guesses)
        return Scores(scores.rows, scores.values, {**scores.metadata, "variant": variant})

    trainings = [attack("main", [[0, 0, 1, 1]] * 2), attack("b", [[0, 1, 0, 0], [0, 0, 1, 0]])]
    others = attack("others", [[0, 1, 1, 1]], people=(0, 1, 1, 1))
    attacks = [*trainings, *mean_of_trainings(trainings, "mean"), others]
    table = comparison_table(attacks, {}, {}, defaults.statistics).set_index("variant")
    assert table["value"].tolist() == [1, 0.5, 0.75, 1]
    np.testing.assert_array_equal(table["difference"], [np.nan, -0.5, -0.25, np.nan])
    assert table.loc["mean", "sd"] == pytest.approx(np.std([1, 0.5], ddof=1))
    assert table.loc["mean", "n_evaluated"] == 4
