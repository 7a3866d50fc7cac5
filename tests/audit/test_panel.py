from dataclasses import replace

import numpy as np
import pandas as pd
import pytest
import torch
from pytorch_metric_learning.losses import MultiSimilarityLoss

from gazeleak.audit import enrolled
from gazeleak.audit.attackers.convolutions import Movement, draw_banks, transform
from gazeleak.audit.attackers.densenet import multi_similarity
from gazeleak.audit.attackers.discriminant import match
from gazeleak.audit.counting import Counter
from gazeleak.audit.protocols import divide, make_folds
from gazeleak.audit.samples import order_note
from gazeleak.audit.statistics.notes import notes_table
from gazeleak.audit.statistics.panel_rows import ALL_METRICS, gather, panel_rows, windows_of
from gazeleak.audit.target import stream_target
from gazeleak.config.load import load_config, merge
from panels import CONFIG, panel_of, rates, results, target_of, verdict
from planted import clusters, gallery

MOVING = {
    "kind": "sequence",
    "rate": 100,
    "layout": {"movement": {"groups": [[0, 1]], "degrees": 1}},
}


@pytest.mark.parametrize(
    "protocol", ["blocks", "random", "cross_recording", "cross_session", "segments"]
)
def test_a_rotated_protocol_evaluates_every_sample_once_and_never_enrols_it(protocol):
    samples = gallery(4, sessions=3, recordings=3, frames=5).query(
        "person != 'p0' or session != 's2'"
    )
    (folds,) = make_folds(f"{protocol}_rotated", samples, [0], 0.1)
    assert sorted(name for fold in folds for name in fold.evaluation) == sorted(
        samples["sample_id"]
    )
    depth = {"cross_session": 2, "cross_recording": 3}.get(protocol, 4)
    for fold in folds:
        sides = (
            {tuple(name.split("-")[:depth]) for name in ids}
            for ids in (fold.enrolment, fold.evaluation)
        )
        assert not set.intersection(*sides)


@pytest.mark.parametrize(
    ("names", "is_guess"),
    [
        (["pre", "post"], False),
        (["Feb", "March", "Apr"], False),
        (["28 Jan 2026", "3 Feb 2026", "1 Jan 2027"], False),
        (["28.01.2026", "03.02.2026"], False),
        (["day2", "day10"], False),
        (["baseline", "follow-up"], False),
        (["home", "lab"], True),
    ],
)
def test_sessions_come_in_the_order_of_their_names_or_with_a_note(names, is_guess):
    samples = gallery(2, sessions=len(names), frames=4)
    samples["session"] = samples["session"].map({f"s{i}": name for i, name in enumerate(names)})
    ((_, evaluated),) = divide("cross_session", samples)
    assert set(evaluated["session"]) == {names[-1]}
    assert bool(order_note(samples, "session")) == is_guess


def walks(samples, seed=0):
    """Random walks whose steps are as smooth as the person is, and of one size for everyone."""
    rng = np.random.default_rng(seed)
    for name, person in zip(samples["sample_id"], samples["person"], strict=True):
        steps = rng.normal(size=(208, 2))
        steps = steps[8:] + steps[7 - int(person[1:]) : -1 - int(person[1:])]
        path = 0.1 * steps.cumsum(axis=0)
        yield name, np.float32((path - path.mean(axis=0)) / path.std(axis=0))


def moving(samples, **changes):
    settings = load_config({"attackers": merge(CONFIG.attackers.model_dump(), changes)}).attackers
    return stream_target(walks(samples), MOVING, settings), settings


@pytest.mark.parametrize("kind", ["vector", "tokens", "stream"])
def test_no_attack_changes_when_the_evaluation_labels_are_shuffled(monkeypatch, kind):
    """Whole evaluated recordings change hands. Every attacker must score each as it did before."""
    samples = gallery(5, sessions=2, frames=32 if kind != "stream" else 16)
    values = clusters(samples, "person", 3)
    target = (
        target_of(samples, (values > 0).astype(int), 3)
        if kind == "tokens"
        else target_of(samples, values)
    )
    target = moving(samples, dynamics={"kernels": 16})[0] if kind == "stream" else target
    real = enrolled.Enrolled.scores

    def scores_by_window(people):
        seen = {}

        def recorded(self, target, evaluated, windows):
            for attacker, which, scores in real(self, target, evaluated, windows):
                firsts = evaluated["sample_id"].to_numpy()[windows[which].firsts]
                seen[attacker, which] = pd.DataFrame(scores, firsts).sort_index()
                yield attacker, which, scores

        monkeypatch.setattr(enrolled.Enrolled, "scores", recorded)
        panel = panel_of(samples.assign(person=people), target, ["cross_session"], 16)
        panel.plan = replace(panel.plan, checked=False)
        list(panel.attack(target))
        return seen

    others = samples["person"].map({f"p{i}": f"p{(i + 2) % 5}" for i in range(5)})
    before, after = map(
        scores_by_window,
        (samples["person"], others.where(samples["session"] == "s1", samples["person"])),
    )
    assert len({attacker for attacker, _ in before}) >= 12
    assert before.keys() == after.keys()
    for key, scores in before.items():
        pd.testing.assert_frame_equal(scores, after[key], obj=str(key))


def test_a_feature_is_the_share_of_a_convolution_beyond_its_threshold():
    trace = np.random.default_rng(0).normal(size=(70, 2)).cumsum(axis=0).astype(np.float32)
    trace[30:33] = np.nan
    movement = Movement(30, [[0, 1]])
    banks = draw_banks(movement, 16, ["fine"])
    features = transform([trace[:20], trace], movement, banks)[1].reshape(len(banks), 12, 4)
    velocity = 5 * np.arcsinh(30 * np.diff(trace, axis=0) / 5)
    for bank, found in zip(banks, features, strict=True):
        starts = range(len(velocity) - bank.offsets[-1])
        outputs = np.array(
            [bank.weights @ velocity[s + bank.offsets][:, bank.channels].ravel() for s in starts]
        )
        outputs = outputs[~np.isnan(outputs[:, 0])]
        shares = [
            (outputs * np.sign(limit) > np.abs(limit)).mean(axis=0) for limit in bank.thresholds
        ]
        np.testing.assert_allclose(found**2 - 0.01, shares, atol=1e-5)


def test_the_attackers_of_streams_read_the_movement_that_pooling_loses():
    samples = gallery(4, sessions=2, frames=16)
    densenet = {"layers": 3, "growth": 8, "embedding": 8, "crop": 128}
    densenet["train"] = {"epochs": 12, "batch_size": 8, "learning_rate": 0.02}
    target, settings = moving(samples, dynamics={"kernels": 128}, densenet=densenet)
    found = rates(samples, target, "cross_session", attackers=["densenet"], settings=settings)
    assert found["linear"].value < 0.45
    assert min(found["dynamics"].value, found["densenet"].value) > 0.7


def test_folds_that_evaluate_alike_but_enrol_differently_share_no_checkpoint():
    samples, names = gallery(3, frames=8), []
    densenet = {"layers": 1, "growth": 2, "embedding": 2, "train": {"epochs": 1}}
    target, settings = moving(samples, dynamics={"kernels": 16}, densenet=densenet)
    panel = panel_of(samples, target, ["blocks", "max_gap"], 1, ["densenet"], settings)
    panel.plan = replace(panel.plan, checkpoint=names.append)
    first, second = panel.enrol(target)
    assert first.evaluation == second.evaluation
    assert len(set(names)) == 2


def test_the_metric_loss_is_pytorch_metric_learnings():
    torch.manual_seed(0)
    embeddings, people = torch.randn(12, 5), torch.arange(12) % 3
    expected = MultiSimilarityLoss(alpha=2, beta=50, base=0.5)(embeddings, people)
    assert float(multi_similarity(embeddings, people)) == pytest.approx(float(expected), rel=1e-5)


def test_a_value_that_is_constant_in_enrolment_cannot_drown_the_others():
    samples = gallery(6, frames=11)
    people = samples["person"].str[1].astype(int).to_numpy()
    values = np.float32(np.column_stack([clusters(samples, "person", 4, 9), np.full(66, 0.1)]))
    later = values + np.float32([0, 0, 0, 0, 0.01])
    assert (match(values, people, 0.6)(later).argmax(axis=1) == people).all()


def worn(people, seed=0):
    """Each wearing moves half of the directions four times as far as people differ in any."""
    samples = gallery(people, sessions=2, frames=8)
    wearing = clusters(samples, ["person", "session"], 24, 8, seed) * (np.arange(24) < 12)
    turn = np.linalg.qr(np.random.default_rng(9).normal(size=(24, 24)))[0]
    return samples, (clusters(samples, "person", 24, 2, seed + 1) + wearing) @ turn


def test_background_people_teach_what_a_wearing_changes():
    samples, values = worn(160)
    is_gallery = samples["person"].str[1:].astype(int) < 10
    roles = samples.assign(role=np.where(is_gallery, "gallery", "train"))
    alone = rates(samples[is_gallery], values[is_gallery], "cross_session_rotated")
    assert "background" not in alone
    assert max(rate.value for rate in alone.values()) < 0.6
    assert rates(roles, values, "cross_session_rotated")["background"].value > 0.9


def test_a_copy_of_a_gallery_recording_is_no_background():
    samples, values = worn(14)
    number = samples["person"].str[1:].astype(int)
    values[(number == 13) & (samples["session"] == "s0")] = values[
        (number == 0) & (samples["session"] == "s1")
    ]
    roles = samples.assign(role=np.where(number < 8, "gallery", "train"))
    panel = panel_of(roles, target_of(samples, values), ["cross_session"])
    about = panel.layout.described("cross_session")
    assert about["n_background"] == 5
    assert "copies of the gallery's recordings: «p13»" in about["notes"][0]


def test_people_who_sit_out_serve_as_background_and_withhold_a_pass():
    samples = gallery(50, sessions=2, frames=8)
    samples = samples[(samples["session"] == "s0") | (samples["person"].str[1:].astype(int) < 30)]
    found = rates(samples, clusters(samples, "person", 3, 0), "cross_session_rotated")
    assert found["background"].about["n_background"] == 20
    assert "20 of the 50 people are evaluated under no judged protocol" in verdict(found, 0.5).doubt


def test_linkage_assigns_one_to_one_and_stays_out_of_the_highest():
    scores, counter = np.array([[9.0, 1, 0], [8, 7, 0], [8, 7, 6]]), Counter(3, ["top1", "linkage"])
    for for_linkage in (False, True):
        counter.expect(1, np.arange(3), for_linkage)
    counter.add(1, "mlp", scores, np.arange(3))
    counter.link("mlp", scores, np.arange(3))
    about = {"surface": "s", "protocol": "blocks", "classes": [0, 1, 2]}
    stored = [counter.stored({**about, "windows": [{"asked": 1, "size": 1}]})]
    attacks = gather(stored, "s", windows_of(stored, "s")[0], ALL_METRICS)
    rows = {
        (r["attacker"], r["metric"]): r["value"] for r in panel_rows(attacks, CONFIG.statistics)
    }
    assert (rows["mlp", "linkage"], rows["highest", "top1"]) == pytest.approx((1, 1 / 3))
    assert ("highest", "linkage") not in rows


def test_fusion_adds_up_leaks_of_different_kinds():
    samples = gallery(16, sessions=2, frames=100)
    who = samples["person"].str[1:].astype(int).to_numpy()
    values = np.random.default_rng(0).normal(size=(len(who), 2))
    values[:, 0] += 3 * (who % 4)
    values[:, 1] = (
        values[:, 1] + np.where(who // 4 % 2, 1, -1) * values[np.arange(len(who)) - 1 - who // 8, 1]
    )
    found = rates(samples, values, "cross_session", 25)
    assert found.pop("fusion").value > max(rate.value for rate in found.values()) + 0.3


@pytest.mark.parametrize(
    ("window", "words"), [(30, "fewer than 30 evaluation"), ("5s", "needs a clock")]
)
def test_a_window_that_is_left_out_gets_a_note(window, words):
    samples = gallery(3, frames=16)
    scores = results(samples, target_of(samples, clusters(samples, "person")), "blocks", window)
    (text,) = notes_table([], [scores.metadata]).query("kind == 'skipped'")["text"]
    assert f"The window of {window} is left out" in text
    assert words in text


def test_the_planted_signal_is_missed_if_preparation_loses_a_column(monkeypatch):
    samples = gallery(12, frames=40)
    values = clusters(samples, "person", 4, 0)
    values[3, 0] = -1e9
    assert rates(samples, values)["cosine"].about["found"] > 0.9
    real = enrolled._values

    def flattened(target, some):
        own = real(target, some)
        return own * (np.arange(own.shape[1]) > 0)

    monkeypatch.setattr(enrolled, "_values", flattened)
    assert rates(samples, values)["cosine"].about["found"] < 0.5


@pytest.mark.parametrize("kind", ["tokens", "amounts"])
def test_equal_samples_give_exactly_chance_whatever_the_rounding(kind):
    samples = gallery(7, frames=43)
    rows = np.tile(np.arange(1, 38), (len(samples), 1))
    target = target_of(samples, rows, 37) if kind == "tokens" else target_of(samples, rows / 7)
    found = {name: rate.value for name, rate in rates(samples, target, "blocks").items()}
    assert len(found) > 5
    assert found == pytest.approx(dict.fromkeys(found, 1 / 7), abs=1e-9)
