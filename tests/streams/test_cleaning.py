from dataclasses import replace

import numpy as np
import pandas as pd
import pytest
from scipy.spatial.transform import Rotation

from gazeleak import angles
from gazeleak.audit.protocols import make_folds
from gazeleak.io.errors import InputError
from gazeleak.streams.cleaning import order, tidying
from gazeleak.streams.cleaning.resampling import EYE, HEAD, clean_segment
from gazeleak.streams.readers.corpus import NO_STREAM, Corpus, Stream, Track, listing
from recordings import corpus_of, index_of, settings, wandering

CLEANING = settings().cleaning


def sweep(time):
    """Gaze whose yaw is ten times the time."""
    time = np.asarray(time, dtype=float)
    return Track(time, angles.to_vectors(10 * time, 0 * time))


@pytest.mark.parametrize(
    ("time", "kept", "lost"),
    [
        ([0, 1, 1, np.nan, 2], [0, 1, 2], {"repeated": 1, "no_time": 1}),
        ([0, 1, 2, 0.5, 3, 4], [0, 1, 2, 3, 4], {"out_of_order": 1}),
        ([0, 1, 900, 2, 3], [0, 1, 2, 3], {"out_of_order": 1}),
        ([0, 1, 2, 3, 1.5, 2.5, 3.5, 4.5], [0, 1, 2, 3, 3.5, 4.5], {"out_of_order": 2}),
        ([5, 6, 7, -3, -2, -1], [-3, -2, -1, 5, 6, 7], {}),
        ([4, 1, 3, 0, 5, 2], [0, 1, 2, 3, 4, 5], {}),
    ],
    ids=["repeats", "early stamp", "late stamp", "clock steps back", "blocks swapped", "shuffled"],
)
def test_the_clock_is_put_in_order_and_the_cost_counted(time, kept, lost):
    track, counted = order.in_order(sweep(time))
    np.testing.assert_array_equal(track.time, kept)
    np.testing.assert_array_equal(track.values, sweep(kept).values)
    assert +counted == lost


def test_a_short_gap_is_bridged_and_a_long_one_never():
    time = np.arange(300) / 100
    time = time[~((time > 0.5) & (time < 0.6)) & ~((time > 1.505) & (time < 1.995))]
    yaw, _ = angles.to_angles(clean_segment(Stream(sweep(time)), 0, 3, CLEANING)[:, EYE])
    grid = np.arange(90) / 30
    np.testing.assert_allclose(
        yaw, np.where((grid > 1.5) & (grid < 2), np.nan, 10 * grid), atol=1e-3
    )


def test_flips_of_a_quaternions_sign_are_no_movement():
    stream = wandering(0)
    signs = np.random.default_rng(0).choice([-1, 1], (len(stream.head.time), 1))
    flipped = tidying.trusted_head(Track(stream.head.time, stream.head.values * signs))
    cleaned = [
        clean_segment(replace(stream, head=head), 0, 5, CLEANING) for head in (stream.head, flipped)
    ]
    np.testing.assert_allclose(np.abs(cleaned[0]), np.abs(cleaned[1]), atol=1e-6)


@pytest.mark.parametrize(
    ("frame", "yaw", "pitch"), [("head", 0, 5), ("level", 0, -15), ("world", 90, -15)]
)
def test_gaze_is_turned_into_the_heads_frame(frame, yaw, pitch):
    """The head faces 90 degrees right and 20 down, and the eye looks 5 above its axis."""
    time = np.arange(60) / 30
    head = Track(
        time, np.tile(Rotation.from_euler("YX", [90, 20], degrees=True).as_quat(), (60, 1))
    )
    gaze = Track(time, angles.to_vectors(np.full(60, yaw), np.full(60, pitch)))
    absolute = CLEANING.model_copy(update={"head_pose": "absolute"})
    clean = clean_segment(Stream(gaze, frame, head), 0, 2, absolute)
    assert angles.to_angles(clean[7, EYE]) == pytest.approx((0, 5), abs=1e-4)
    facing = Rotation.from_quat(clean[7, HEAD]).apply([0, 0, 1])
    assert angles.to_angles(facing) == pytest.approx((90, -20), abs=1e-4)
    relative = clean_segment(Stream(gaze, frame, head), 0, 2, CLEANING)
    assert np.abs(relative[7, HEAD]) == pytest.approx([0, 0, 0, 1], abs=1e-6)


def overlapping_spans(streams):
    spans = [(0, 4.01), (3, 7.003), (7.003, 9), (7.5, 8.5), (8.9, 13), (13, 16.5), (16, 20)]
    rows = [{"path": p, "person": p[0], "start": a, "end": b} for p in streams for a, b in spans]
    return Corpus(listing(pd.DataFrame(rows)), lambda path, _: streams[path])


@pytest.mark.parametrize("cut", [corpus_of, overlapping_spans])
@pytest.mark.parametrize("protocol", ["segments", "cross_recording"])
def test_no_source_sample_is_on_both_sides(cut, protocol):
    """Whatever happens to the source samples under evaluation, enrolment stays as it is."""
    paths = ["a1", "a2", "b1", "b2"]
    streams = {
        path: replace(wandering(i, rate=23), gaze_frame="world") for i, path in enumerate(paths)
    }
    before = index_of(cut(streams))
    ((fold,),) = make_folds(protocol, before.samples, [0], 0.1)
    evaluated = before.samples["sample_id"].isin(fold.evaluation)
    rng = np.random.default_rng(0)
    for path, start, end in before.samples.loc[evaluated, ["path", "start", "end"]].to_numpy():
        for track in (streams[path].gaze, streams[path].head):
            own = (track.time >= start) & (track.time < end)
            track.values[own] = angles.normalise(
                track.values[own] + rng.normal(0, 0.05, track.values[own].shape)
            )
    after = index_of(cut(streams))
    changed = [
        not np.array_equal(*pair, equal_nan=True)
        for pair in zip(before.segments, after.segments, strict=True)
    ]
    assert changed == evaluated.tolist()


def test_overlaps_are_trimmed_and_accounted_for():
    index = index_of(overlapping_spans({"a": wandering(0), "b": wandering(1)}))
    assert index.samples.query("person == 'a'")["start"].tolist() == [0, 4.01, 7.003, 9, 13, 16.5]
    assert (
        index.account[["segments", "segments_kept", "segments_overlapping"]].values.tolist()
        == [[7, 6, 1]] * 2
    )


def test_dead_frozen_and_copied_recordings_are_named_and_left_out():
    alive = wandering(9)
    constant = np.tile([0.1, 0.0, 0.995], (len(alive.gaze.time), 1))
    streams = {
        **{path: wandering(i) for i, path in enumerate(["a1", "b1", "c1"])},
        "a2": replace(alive, gaze=Track(alive.gaze.time, constant), gaze_frame="world"),
        "a3": replace(alive, gaze=Track(alive.gaze.time, constant * np.nan)),
        "b2": NO_STREAM,
        "b3": replace(
            alive, head=Track(alive.head.time, np.tile([0.0, 0, 0, 1], (len(constant), 1)))
        ),
        "c2": wandering(2),
        "d1": wandering(5, seconds=12),
    }
    index = index_of(corpus_of(streams))
    assert set(index.samples["path"]) == {"a1", "b1", "c1"}
    account = index.account.set_index("path")
    assert account["left_out"].dropna().to_dict() == {
        "a2": "its gaze is frozen",
        "a3": "its gaze is missing or invalid",
        "b2": "it is missing or has no samples",
        "b3": "its head pose is missing or frozen, unlike most",
    }
    assert account.loc["a2", "samples_frozen"] == account.loc["a3", "samples_invalid"] == 1000
    assert (account.loc["c2", "segments_duplicate"], account.loc["d1", "segments_rare_person"]) == (
        4,
        2,
    )
    assert "Left out because its gaze is frozen: «a2»." in index.notes


def test_head_pose_that_few_files_have_is_used_for_none():
    index = index_of(corpus_of({p: wandering(i, with_head=p == "a") for i, p in enumerate("abc")}))
    assert (index.has_head, len(index.samples)) == (False, 12)
    assert np.isnan(np.stack(index.segments)[..., HEAD]).all()


def test_the_label_filter_needs_both_events_and_recordings():
    streams = {
        f"{p}{i}": wandering(ord(p) + 9 * i, 10 if i == 1 else 40) for p in "ab" for i in range(4)
    }
    actions = ["common", "few events", "one recording", None, "common", "few events", None, None]
    strict = settings(labels={"min_events": 5, "min_recordings": 2})
    index = index_of(corpus_of(streams, action=actions), strict)
    assert index.samples["action"].fillna("none").value_counts().to_dict() == {
        "none": 24,
        "common": 16,
    }
    with pytest.raises(InputError, match=r"fewer than two people.*too rare.*streams\.labels"):
        index_of(corpus_of(streams, action=list("abcdefgh")), strict)


def test_only_usable_segments_count_as_events():
    streams = {
        "a1": wandering(0),
        "b1": wandering(1),
        "a2": wandering(2, seconds=5),
        "b2": wandering(3),
    }
    streams["b2"].gaze.values[:] = np.nan
    strict = settings(labels={"min_events": 5, "min_recordings": 1})
    index = index_of(corpus_of(streams, action=["common", "common", "rare", "rare"]), strict)
    assert set(index.samples["action"]) == {"common"}


def test_a_few_wild_stamps_cost_only_themselves():
    time = np.arange(1000) / 50
    time[300:304] += 1e4
    track, lost = order.in_order(Track(time, np.zeros((1000, 3))))
    assert (len(track.time), lost["out_of_order"]) == (996, 4)


def test_faults_that_show_only_after_resampling_are_not_learnt_from():
    alive = wandering(9)
    time, pose = alive.head.time, alive.head.values
    straight_ahead = Track(time, Rotation.from_quat(pose).apply([0, 0, 1]).round(6))
    streams = {
        **{path: wandering(i) for i, path in enumerate(["a1", "b1", "c1", "d1"])},
        "a2": replace(alive, gaze=straight_ahead, gaze_frame="world"),
        "b2": replace(alive, head=Track(time + 1000, pose)),
        "c2": replace(alive, head=Track(time, pose[np.minimum(np.arange(1000), 260)])),
    }
    account = index_of(corpus_of(streams)).account.set_index("path")
    assert account["left_out"].dropna().index.tolist() == ["a2", "b2"]
    assert account.loc["c2", ["segments_kept", "segments_little_head"]].tolist() == [1, 3]
