from dataclasses import replace

import numpy as np
import pytest
from scipy.spatial.transform import Rotation
from sklearn.metrics import balanced_accuracy_score

from gazeleak.audit.protocols import make_folds
from gazeleak.audit.scores import Scores
from gazeleak.streams import geometry
from gazeleak.streams.models.action_accuracy import compare_actions, utility_rows
from gazeleak.streams.models.tasks import identify_people, recognise_actions
from gazeleak.streams.readers.corpus import Track
from gazeleak.streams.readers.synthetic import generate
from gazeleak.training.resume import Checkpoint
from planted import accuracy, binomial_band, scores_of
from recordings import REPRESENTATIONS, index_of, settings, setup_of


def study(epochs=2, **changes):
    small = {"people": 4, "sessions": 1, "segments": 8, "seconds": [1, 3], "actions": 3}
    streams = settings(epochs, synthetic=small | changes)
    return index_of(generate(streams.synthetic), streams), streams


def fold_of(index, protocol="segments"):
    return make_folds(protocol, index.samples, [0], 0.1)[0][0]


@pytest.fixture(scope="module")
def no_identity():
    return study(8, people=6, segments=30, seconds=[3, 4], person=0, session=0)


@pytest.mark.parametrize("name", REPRESENTATIONS)
def test_with_person_and_session_off_identity_is_at_chance_and_action_is_not(
    no_identity, defaults, name
):
    index, streams = no_identity
    setup, fold = setup_of(index, name, streams), fold_of(index, "cross_recording")
    low, high = binomial_band(len(fold.evaluation), 1 / 6)
    assert low <= accuracy(identify_people(setup, fold).scores, "supcon") <= high
    top1 = next(utility_rows(recognise_actions(setup, fold).scores, defaults.statistics))
    assert top1["value"] > top1["baseline"] + 0.25


def test_a_person_effect_is_found_across_recordings():
    index, streams = study(10, segments=30, person=2, session=0)
    fold = fold_of(index, "cross_recording")
    scores = identify_people(setup_of(index, "raw", streams), fold).scores
    assert accuracy(scores, "supcon") > 2 * 0.25
    assert scores.metadata["shared_recording"] == "no"
    assert scores.metadata["within_evaluation"]["shared_recording"] == "yes"


@pytest.mark.parametrize("name", REPRESENTATIONS)
def test_a_constant_heading_offset_changes_no_prediction(name):
    index, streams = study()
    corpus, rng = generate(streams.synthetic), np.random.default_rng(0)

    def turned(path, head_path):
        """The same recording in world coordinates, made facing another way."""
        stream = corpus.load(path, head_path)
        head = Rotation.from_euler("Y", rng.uniform(0, 360), degrees=True) * Rotation.from_quat(
            stream.head.values
        )
        gaze = Track(stream.gaze.time, geometry.rotate(head.as_matrix(), stream.gaze.values))
        return replace(
            stream, gaze=gaze, gaze_frame="world", head=Track(stream.head.time, head.as_quat())
        )

    first, second = (
        setup_of(index_of(replace(corpus, load=turned), streams), name, streams) for _ in "ab"
    )
    ids = index.samples["sample_id"].tolist()
    classifier = identify_people(first, fold_of(index)).classifiers[0][0]
    before, after = (classifier.apply(setup.segments(ids))[1] for setup in (first, second))
    np.testing.assert_allclose(before, after, atol=1e-4)
    np.testing.assert_array_equal(before.argmax(axis=1), after.argmax(axis=1))


@pytest.mark.parametrize("task", [identify_people, recognise_actions])
def test_evaluation_segments_change_nothing_that_is_trained(task):
    index, streams = study()
    setup, fold = setup_of(index, "raw", streams), fold_of(index)
    spoilt = {
        name: 99 * values[::-1] if name in fold.evaluation else values
        for name, values in setup.sequences.items()
    }
    np.testing.assert_equal(
        task(replace(setup, sequences=spoilt), fold).stored(""), task(setup, fold).stored("")
    )


def test_only_the_identity_head_stops_early_and_a_rerun_resumes(tmp_path):
    index, streams = study(person=0, session=0)
    setup = setup_of(index, "engineered", streams)
    resuming = replace(setup, checkpoint=lambda phase: Checkpoint(tmp_path / phase, "same"))
    first, second = (identify_people(resuming, fold_of(index)).stored("") for _ in "ab")
    np.testing.assert_equal(first, second)
    pretraining, head = first[1]["curves"]
    assert pretraining["kept_epoch"] == 2
    assert len(head["validation"]) == np.argmin(head["validation"]) + 1 + 5 < 30
    assert recognise_actions(setup, fold_of(index)).stored("")[1]["curves"][1]["kept_epoch"] == 30


def test_seeds_after_a_resumed_one_keep_to_the_precision_that_it_began_with(tmp_path):
    index, streams = study()
    setup, fold = setup_of(index, "heatmap", streams, seeds=(0, 1)), fold_of(index)
    reduced = replace(setup, precision="bfloat16")
    unbroken, full = (identify_people(each, fold).stored("")[0] for each in (reduced, setup))
    assert any(not np.array_equal(unbroken[name], full[name]) for name in full)

    def checkpoint(phase):
        return Checkpoint(tmp_path / phase, "same")

    identify_people(replace(reduced, seeds=(0,), checkpoint=checkpoint), fold)
    resumed = identify_people(replace(setup, checkpoint=checkpoint), fold)
    np.testing.assert_equal(resumed.stored("")[0], unbroken)


def action_scores(labels, guesses, surface):
    scores = scores_of(labels, guesses, surface)
    rows = scores.rows.assign(label=scores.rows["person"], person=np.arange(len(scores.rows)) % 2)
    return Scores(rows, scores.values, {**scores.metadata, "training_counts": [1, 9, 3]})


def test_hand_worked_action_accuracy_and_gap(defaults):
    labels = [0, 0, 0, 0, 1, 2]
    guesses = [[0, 0, 0, 0, 0, 2], [0, 0, 1, 1, 1, 0]]
    other = action_scores(labels, guesses, "heatmap")
    top1, balanced = utility_rows(other, defaults.statistics)
    assert (top1["value"], top1["baseline"]) == pytest.approx(((5 + 3) / 12, 1 / 6))
    expected = np.mean([balanced_accuracy_score(labels, seed) for seed in guesses])
    assert (balanced["value"], balanced["baseline"]) == pytest.approx((expected, 1 / 3))
    (gap,) = compare_actions(action_scores(labels, [labels] * 2, "raw"), other, defaults.statistics)
    assert (gap["value"], gap["reduction"], gap["unit"]) == (
        pytest.approx(1 / 3),
        pytest.approx(1 / 3),
        "seed",
    )
    assert gap["tost_high"] == pytest.approx(
        1 / 3 + 6.3138 / 6, abs=1e-4
    )  # t(0.95, 1) standard errors


@pytest.mark.usefixtures("cuda")
@pytest.mark.parametrize("name", REPRESENTATIONS)
def test_cuda_learns_actions_too(no_identity, defaults, name):
    index, streams = no_identity
    outcome = recognise_actions(
        setup_of(index, name, streams, device="cuda"), fold_of(index, "cross_recording")
    )
    top1 = next(utility_rows(outcome.scores, defaults.statistics))
    assert top1["value"] > top1["baseline"] + 0.25
