"""The attackers' shortcuts give what the plain way gives."""

import numpy as np
import pytest
import torch
from scipy.linalg import eigh
from scipy.spatial.distance import cdist

from gazeleak.audit.attack import attack_surface
from gazeleak.audit.attack_plan import AttackPlan
from gazeleak.audit.attackers import knn, repeats
from gazeleak.audit.attackers.densities import Counts, Nearby
from gazeleak.audit.attackers.discriminant import Scatter
from gazeleak.audit.attackers.enrolment import Enrolment
from planted import gallery, surface


@pytest.mark.parametrize("people", [3, 3000])  # with so many, the sums wrap around
@pytest.mark.parametrize("width", [1, 5, 17])
def test_nearby_counts_are_a_convolution_with_a_triangle_that_leaves_out_the_missing(width, people):
    counts = np.random.default_rng(0).poisson(2, (40, people))
    triangle = 1 - np.abs(np.arange(-width + 1, width)) / width
    expected = np.vstack(
        [counts[0], np.apply_along_axis(np.convolve, 0, counts[1:], triangle, "same")]
    )
    codes, who = np.divmod(np.arange(counts.size).repeat(counts.ravel()), people)
    nearby = Nearby(Counts.of(who, codes, 40), 17)
    np.testing.assert_allclose(nearby.everywhere(width), expected, rtol=1e-6)
    np.testing.assert_allclose(nearby.at_filled(width), expected.T[counts.T > 0], rtol=1e-6)


@pytest.mark.parametrize("n_people", [4, 30])
def test_a_space_has_the_variances_of_the_generalised_eigenproblem(n_people):
    rng, people = np.random.default_rng(0), np.arange(n_people).repeat(20)
    centres = rng.normal(size=(n_people, 6))
    features = (centres[people] + rng.normal(size=(len(people), 6))).astype(np.float32)
    means = features.reshape(n_people, 20, 6).mean(axis=1)
    between, within = (np.cov(each.T, bias=True) for each in (means, features - means[people]))
    space = Scatter(features, people).space(1e-7)
    expected = eigh(between, within)[0][::-1][:3]
    np.testing.assert_allclose(space.variances[:3], expected, rtol=1e-3)
    np.testing.assert_allclose(space(means).var(axis=0)[:3], expected, rtol=1e-3)


def test_repeated_rows_are_fitted_and_scored_as_they_would_be_one_by_one(defaults, monkeypatch):
    samples, rng = gallery(4, frames=400), np.random.default_rng(0)
    drawn = rng.binomial(5, 0.2 + 0.15 * samples["person"].str[1].astype(int))
    data = surface(samples, np.eye(6, dtype=np.float32)[drawn])
    assert len(repeats.distinct_rows(torch.tensor(data.values))[0]) == 6
    plan = AttackPlan(["linear", "mlp", "knn", "whitened", "forest"], [0], defaults.attackers)
    once = attack_surface(data, samples, ["blocks"], plan)["blocks"]
    monkeypatch.setattr(repeats, "FEW", 0)
    each = attack_surface(data, samples, ["blocks"], plan)["blocks"]
    np.testing.assert_allclose(np.exp(once.values), np.exp(each.values), atol=0.005)


def test_rows_that_differ_by_less_than_their_key_shows_are_not_merged():
    features = torch.tensor([[1e6, 0], [1e6, 1e-6]]).repeat(50, 1)
    assert repeats.distinct_rows(features) is None


@pytest.mark.parametrize("offset", [0, 1000])
def test_neighbours_in_a_wide_surface_are_those_of_exact_distances(offset):
    """With the offset, float32 cannot tell the distances apart."""
    rng, people = np.random.default_rng(0), np.arange(300) % 10
    enrolled, tried = np.split(np.float32(offset + rng.normal(size=(400, 80))), [300])
    sides = torch.tensor(enrolled), torch.tensor(people)
    scores = knn.Neighbours(Enrolment(*sides, *sides, 10, 0), 5)(torch.tensor(tried))
    expected = np.eye(10)[people[cdist(tried, enrolled).argsort()[:, :5]]].sum(axis=1)
    np.testing.assert_allclose(scores.exp() - knn.PRIOR_VOTES / 10, expected, atol=1e-5)
