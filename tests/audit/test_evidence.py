from itertools import combinations

import numpy as np
import pandas as pd
import pytest
import torch
from scipy.special import log_softmax
from sklearn.discriminant_analysis import LinearDiscriminantAnalysis
from sklearn.metrics import log_loss, top_k_accuracy_score

from gazeleak.audit.attack import attack_surface
from gazeleak.audit.attack_plan import AttackPlan
from gazeleak.audit.attackers.enrolment import Enrolment
from gazeleak.audit.attackers.whitened import Discriminant
from gazeleak.audit.scores import DEFAULT_KEY, Scores
from gazeleak.audit.selection import strongest
from gazeleak.audit.statistics import curves
from gazeleak.audit.statistics.leakage import leakage_table
from gazeleak.audit.windows import sum_windows
from planted import accuracy, clusters, gallery, scores_of, surface


@pytest.fixture
def attack(defaults):
    def run(samples, values, attackers, protocol="blocks", seeds=(0,)):
        plan = AttackPlan(attackers, seeds, defaults.attackers, checked=True)
        scores = attack_surface(surface(samples, values), samples, [protocol], plan)[protocol]
        about = {"surface": "s", "protocol": protocol, **DEFAULT_KEY, **scores.metadata}
        return Scores(scores.rows, scores.values, about)

    return run


def row_of(scores, settings, **wanted):
    table = leakage_table([scores], settings)
    return table[(table[list(wanted)] == pd.Series(wanted)).all(axis=1)].iloc[0]


def test_the_whitened_attacker_is_scikit_learns_discriminant():
    rng, labels = np.random.default_rng(0), np.arange(200) % 4
    values = np.cumsum(rng.normal(size=(200, 9)), axis=1) + rng.normal(size=(4, 9))[labels]
    sides = torch.tensor(values), torch.tensor(labels)
    ours = Discriminant(Enrolment(*sides, *sides, 4, 0))
    ours.shrink(0.1)
    theirs = LinearDiscriminantAnalysis("lsqr", shrinkage=0.1).fit(values, labels)
    np.testing.assert_allclose(ours(sides[0]).softmax(1), theirs.predict_proba(values), atol=1e-5)


def test_whitening_finds_a_faint_direction_under_a_strong_one(attack):
    samples = gallery(4, frames=80)
    shared = 3000 * np.random.default_rng(1).normal(size=(320, 1))
    scores = attack(samples, shared + clusters(samples, "person", 6, 4.0), ["linear", "whitened"])
    assert accuracy(scores, "linear") < 0.5 < accuracy(scores, "whitened")


def test_the_forest_finds_islands_and_is_then_the_strongest(attack):
    samples = gallery(4, frames=200)
    rng, person = np.random.default_rng(0), samples["person"].str[1].astype(int).to_numpy()
    stripes = 4 * rng.integers(0, 10, 800) + person + 0.8 * rng.random(800)
    scores = attack(samples, stripes[:, None], ["linear", "forest", "strongest"])
    chosen = strongest(scores)
    assert chosen.metadata["chosen"] == "forest"
    assert accuracy(scores, "linear") < 0.4 < 0.9 < accuracy(chosen, "strongest")
    wide = attack(samples, np.tile(stripes[:, None], 40), ["linear", "forest"])
    assert set(wide.rows["attacker"]) == {"linear"}


@pytest.mark.parametrize("protocol", ["blocks", "random", "leave_block_out", "cross_session"])
def test_the_strongest_is_chosen_on_enrolment_alone(attack, protocol):
    samples = gallery(4, sessions=3, frames=16)
    rows = attack(samples, clusters(samples, "person"), ["knn", "strongest"], protocol, (0, 1)).rows
    for _, split in rows.groupby(["seed", "fold"]):
        parts = split.groupby("part")["sample_id"].agg(set)
        assert not parts.get("selection", set()) & parts["evaluation"]
    chosen_on = set(rows.query("part == 'selection' and seed == 0 and fold == 0")["sample_id"])
    if protocol == "blocks":
        assert chosen_on == {f"{p}-0-0-{f}" for p in range(4) for f in (9, 10, 11)}
    if protocol == "cross_session":
        assert chosen_on == {f"{p}-1-0-{f}" for p in range(4) for f in range(16)}


def test_the_strongest_is_not_whichever_did_best_on_evaluation():
    def part(attacker, name, guesses):
        scores = scores_of([0, 1], [guesses])
        return scores.rows.assign(attacker=attacker, part=name), scores.values

    rows, values = zip(
        *[part("a", "selection", [0, 1]), part("a", "evaluation", [1, 0])],
        *[part("b", "selection", [0, 0]), part("b", "evaluation", [0, 1])],
        strict=True,
    )
    scores = Scores(pd.concat(rows, ignore_index=True), np.vstack(values), {"classes": [0, 1]})
    assert accuracy(strongest(scores), "strongest") == 0


def test_windows_sum_the_evidence_of_one_recording_at_a_time():
    scores = scores_of([0] * 7 + [1], [[0] * 8])
    scores.metadata["prior"] = [0.5, 0.5]
    values = np.log([[0.6, 0.4]] * 2 + [[0.1, 0.9]] * 2 + [[0.8, 0.2]] * 4)
    rows = scores.rows.assign(recording=[1, 1, 1, 1, 2, 2, 2, 1])
    summed = sum_windows(Scores(rows, values, scores.metadata), 3)
    assert summed.rows["sample_id"].tolist() == ["0", "4", "7"]
    np.testing.assert_allclose(np.exp(summed.values[:, 0]), [0.2, 64 / 65, 0.8], rtol=1e-6)
    assert "For 1 of the people, every window has fewer" in summed.metadata["note"]
    assert sum_windows(Scores(rows, values, scores.metadata), 5).reason


def test_a_window_undoes_noise(attack):
    samples = gallery(6, frames=400)
    scores = attack(samples, clusters(samples, "person", 8, 0.4), ["whitened"])
    assert accuracy(scores, "whitened") < 0.5 < 0.85 < accuracy(sum_windows(scores, 25), "whitened")


def test_a_window_counts_the_prior_once(attack):
    """Or the person with the most samples would win every window."""
    samples = gallery(6, frames=1200).query("person == 'p0' or frame < 400")
    scores = attack(samples, clusters(samples, "person", 8, 0.3), ["linear", "whitened"])
    for attacker in ("linear", "whitened"):
        assert accuracy(sum_windows(scores, 50), attacker) > 0.85


def random_scores(people=6, each=9):
    labels, rng = np.repeat(np.arange(people), each), np.random.default_rng(0)
    logits = rng.normal(size=(len(labels), people)) + np.eye(people)[labels]
    scores = scores_of(labels.tolist(), [labels])
    return labels, Scores(scores.rows, log_softmax(logits, axis=1), scores.metadata)


def test_bits_are_the_log_loss_against_the_prior(defaults):
    labels, scores = random_scores()
    expected = np.log2(6) - log_loss(labels, np.exp(scores.values)) / np.log(2)
    assert row_of(scores, defaults.statistics, metric="bits")["value"] == pytest.approx(expected)


def test_curves_agree_with_scikit_learn_and_with_every_smaller_gallery(defaults):
    labels, scores = random_scores()
    points = pd.DataFrame(curves.curve_rows(scores, "mlp", defaults.statistics))
    value = points.set_index(["curve", "x"])["value"]
    assert value["rank", 3] == pytest.approx(top_k_accuracy_score(labels, scores.values, k=3))
    wins = [
        scores.values[row, list(group)].max() == scores.values[row, label]
        for group in combinations(range(6), 3)
        for row, label in enumerate(labels)
        if label in group
    ]
    assert value["gallery_size", 3] == pytest.approx(np.mean(wins))
    by_person = (scores.values.argmax(axis=1) == labels).reshape(6, 9).mean(axis=1)
    np.testing.assert_allclose(value["person"], np.sort(by_person)[::-1])
    assert row_of(scores, defaults.statistics, metric="top1")["highest_person"] == by_person.max()


@pytest.mark.parametrize(("separation", "least", "most"), [(0.0, 0, 0.03), (8.0, 0.99, 1)])
def test_open_set_identification_needs_people_who_differ(attack, defaults, separation, least, most):
    samples = gallery(9, frames=120)
    scores = attack(samples, clusters(samples, "person", 8, separation), ["whitened"])
    row = row_of(scores, defaults.statistics, metric="open_set")
    assert (row["n_people"], row["false_alarms"]) == (6, 0.01)
    assert least <= row["value"] <= most


def test_copies_are_counted_and_every_attacker_finds_the_planted_signal(attack):
    samples = gallery(12, frames=24)
    values = clusters(samples, "person", 2, 0.0)
    values[[22, 23, 47]] = values[[0, 1, 24]]
    about = attack(samples, values, ["linear", "mlp", "knn", "whitened", "forest"]).metadata
    assert about["copies"] == 3
    assert len(about["planted"]) == 5
    assert min(about["planted"].values()) > 0.95
