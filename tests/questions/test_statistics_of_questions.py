"""A small version of benchmarks/calibration_questions.py, and figures against other libraries."""

import numpy as np
import pytest
from scipy import stats
from sklearn.metrics import roc_curve

from calibration_questions import MARGIN, inferred, outcomes, projected
from gazeleak import api
from gazeleak.audit.accepting import Accepts
from gazeleak.audit.statistics.intervals import over_people


@pytest.mark.parametrize(
    ("people", "windows", "attackers"),
    [(10, 50, (1, 1)), (60, 1, (1, 1)), (60, 50, (12, 1)), (60, 50, (1, 12))],
)
def test_compare_is_seldom_wrong_at_the_margin(people, windows, attackers):
    shares = outcomes(0.08, 0.08 + MARGIN, people, windows, attackers, 200)
    assert max(shares.get("worse", 0), shares.get("no worse", 0)) <= 0.05


def test_compare_finds_a_doubling():
    assert outcomes(0.08, 0.16, 60, 50, (1, 1), 200)["worse"] >= 0.8


@pytest.mark.parametrize("is_category", [True, False])
def test_a_trait_is_found_only_if_it_is_there(is_category):
    assert np.mean([inferred(seed, 0, is_category) < 0.05 for seed in range(25)]) <= 0.12
    assert inferred(0, 4, is_category, width=192) < 0.01


@pytest.mark.parametrize(("width", "noise"), [(4, 0.1), (128, 3)])
def test_a_projection_holds_the_rate_among_fifty_times_the_people(width, noise):
    _, held, wide = projected(width, noise, 10)
    assert held >= 0.9
    assert wide < 0.45


def test_verification_figures_are_scikit_learns():
    rng, people = np.random.default_rng(0), np.arange(3000) % 40
    is_own = people[:, None] == np.arange(40)
    scores = np.exp(rng.normal(size=is_own.shape) + 2 * is_own)
    accepts = Accepts(40)
    accepts.add(scores, people)
    ours = {figure["metric"]: figure["mean"] for figure in accepts.figures()}
    false, true, _ = roc_curve(is_own.ravel(), scores.ravel())
    assert ours["eer"] == pytest.approx(false[np.abs(1 - true - false).argmin()], abs=0.002)
    assert ours["eer"] == pytest.approx(stats.norm.cdf(-1), abs=0.01)
    for rate in (0.01, 0.001):
        assert ours[f"tar_{rate}"] == pytest.approx(np.interp(rate, false, true), abs=0.002)


def test_equal_scores_verify_at_chance():
    accepts = Accepts(5)
    accepts.add(np.zeros((50, 5)), np.arange(50) % 5)
    assert next(accepts.figures())["mean"] == pytest.approx(0.5, abs=0.01)


def test_a_plan_with_one_window_each_has_the_binomials_power():
    people = api.plan(0.2, 0.1, windows=1).people
    most = (
        np.sum(stats.beta.ppf(0.975, np.arange(people) + 1, people - np.arange(people)) < 0.2) - 1
    )
    assert stats.binom.cdf(most, people, 0.1) == pytest.approx(0.8, abs=0.06)


def test_a_planned_study_passes_the_real_verdict_four_times_in_five(defaults):
    people, rng = api.plan(0.2, 0.1).people, np.random.default_rng(0)
    seen = rng.binomial(20, rng.beta(0.4, 3.6, (400, people))) / 20
    highs = np.array([over_people(row, np.ones(people), defaults.statistics)[1] for row in seen])
    assert np.mean(highs < 0.2) == pytest.approx(0.8, abs=0.07)
    assert api.plan(0.1, 0.1).people is None
    assert api.plan(0.1, 0.6).outcome == "over"
