"""Scores are worked through in batches. Tiny ones must give what the definitions give."""

import numpy as np
import pytest
import torch

from gazeleak.audit import attack, grouping, views
from gazeleak.audit.attack import attack_surface
from gazeleak.audit.attack_plan import AttackPlan
from gazeleak.audit.attackers import knn, linear
from gazeleak.audit.attackers.enrolment import Enrolment
from gazeleak.audit.selection import strongest
from gazeleak.audit.statistics import metrics
from gazeleak.audit.windows import sum_windows
from gazeleak.config.attackers import STRONGEST
from planted import accuracy, clusters, gallery, surface


def test_no_result_depends_on_the_size_of_a_batch(defaults, monkeypatch):
    samples = gallery(6, frames=90)
    data = surface(samples, clusters(samples, "person"))
    plan = AttackPlan(["linear", "knn", "whitened", STRONGEST], [0, 1], defaults.attackers)

    def results():
        scores = attack_surface(data, samples, ["blocks"], plan)["blocks"]
        summed = sum_windows(scores, 4)
        windows = np.concatenate([summed.values, strongest(summed).values])
        counted = metrics.tally(scores.evaluation("whitened"), metrics.METRICS["top1"])
        assert counted.rates.mean() == pytest.approx(accuracy(scores, "whitened"))
        return np.exp(scores.values), np.exp(windows), counted.confusion

    whole = results()
    for module in (grouping, metrics, views):
        monkeypatch.setattr(module, "VALUES_AT_ONCE", 50)
    monkeypatch.setattr(attack, "ROWS_AT_ONCE", 7)
    monkeypatch.setattr(knn, "DISTANCES_AT_ONCE", 1000)
    monkeypatch.setattr(linear, "LOGITS_AT_ONCE", 1)
    for batched, expected in zip(results(), whole, strict=True):
        np.testing.assert_allclose(batched, expected, atol=5e-3)


def test_neighbours_tied_for_the_last_place_share_it_by_hand():
    sides = torch.tensor([[0.0], [1], [1], [1], [9], [10]]), torch.tensor([0, 1, 1, 2, 2, 2])
    scores = knn.Neighbours(Enrolment(*sides, *sides, 3, 0), 2)(torch.tensor([[0.0], [10]]))
    votes = scores.exp() - knn.PRIOR_VOTES * torch.tensor([1, 2, 3]) / 6
    torch.testing.assert_close(votes, torch.tensor([[1, 2 / 3, 1 / 3], [0, 0, 2]]))
