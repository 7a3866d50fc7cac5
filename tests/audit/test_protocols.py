from collections import Counter

import numpy as np
import pandas as pd
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from gazeleak import draws
from gazeleak.audit.protocols import PROTOCOLS, describe_folds, make_folds, used_ids
from gazeleak.audit.samples import LEVELS, person_codes, units
from gazeleak.audit.tiles import tile, tile_members
from gazeleak.io.errors import UnsupportedError
from planted import gallery, surface


def fold_of(name, samples, seed=0):
    return make_folds(name, samples, [seed], 0.1)[0][-1]


def frames_of(ids):
    return {int(name.rpartition("-")[2]) for name in ids}


def test_blocks_is_the_papers_split():
    fold = fold_of("blocks", gallery(people=36, sessions=2, frames=100))
    assert (len(fold.training), len(fold.validation), len(fold.evaluation)) == (2430, 270, 900)
    assert set(fold.enrolment) == {f"{p}-0-0-{f}" for p in range(36) for f in range(75)}
    assert set(fold.evaluation) == {f"{p}-0-0-{f}" for p in range(36) for f in range(75, 100)}
    assert set(pd.Series(fold.validation).str.split("-").str[0].value_counts()) == {7, 8}


def test_the_last_unit_in_natural_order_is_held_out():
    samples = gallery(people=2, sessions=11, recordings=2, frames=2)
    assert {s[2:-2] for s in fold_of("cross_session", samples).evaluation} == {"10-0", "10-1"}
    assert {s[2:-2] for s in fold_of("cross_recording", samples).evaluation} == {"10-1"}


@pytest.mark.parametrize("name", [*PROTOCOLS, "segments"])
def test_parts_are_disjoint_and_ignore_row_order(name):
    samples = gallery(sessions=2, recordings=2)
    fold = fold_of(name, samples)
    ids = fold.enrolment + fold.evaluation
    assert len(set(ids)) == len(ids)
    assert fold_of(name, samples.sample(frac=1, random_state=1)) == fold
    assert set(fold_of(name, samples, seed=1).validation) != set(fold.validation)


@pytest.mark.parametrize(
    ("name", "sessions", "recordings", "shared_recording", "shared_session"),
    [
        ("blocks", 2, 1, "yes", "yes"),
        ("blocks", 0, 1, "yes", "yes"),
        ("blocks", 1, 0, "unknown", "yes"),
        ("blocks", 0, 0, "unknown", "unknown"),
        ("cross_recording", 0, 2, "no", "unknown"),
        ("cross_recording", 2, 2, "no", "yes"),
        ("cross_recording", 2, 1, "no", "no"),
        ("cross_session", 2, 0, "no", "no"),
    ],
)
def test_every_fold_says_what_its_sides_share(
    name, sessions, recordings, shared_recording, shared_session
):
    samples = gallery(sessions=sessions, recordings=recordings)
    described = describe_folds(samples, [fold_of(name, samples)])
    assert described["shared_recording"] == shared_recording
    assert described["shared_session"] == shared_session


@pytest.mark.parametrize("name", ["cross_recording", "cross_session"])
@pytest.mark.parametrize("known", [0, 1])
def test_a_session_or_recording_is_never_invented(name, known):
    with pytest.raises(UnsupportedError, match="two known"):
        fold_of(name, gallery(sessions=known, recordings=known))


def test_a_person_with_one_session_sits_out_of_cross_session():
    samples = gallery(people=3, sessions=2).query("not (person == 'p1' and session == 's1')")
    described = describe_folds(samples, [fold_of("cross_session", samples)])
    codes = person_codes(samples)
    assert (described["classes"], described["n_gallery"]) == (sorted([codes["p0"], codes["p2"]]), 3)


def test_segments_puts_everyone_with_three_samples_in_all_three_parts():
    samples = gallery(4, frames=40)
    samples = samples[
        samples["frame"] < samples["person"].map({"p0": 40, "p1": 10, "p2": 3, "p3": 2})
    ]
    fold = fold_of("segments", samples)
    counts = [
        Counter(name[0] for name in part)
        for part in (fold.training, fold.validation, fold.evaluation)
    ]
    assert counts == [{"0": 32, "1": 8, "2": 1}, *[{"0": 4, "1": 1, "2": 1}] * 2]


def test_max_gap_and_leave_block_out_use_the_papers_quarters():
    samples, quarters = gallery(frames=100), [set(range(i, i + 25)) for i in (0, 25, 50, 75)]
    gap = fold_of("max_gap", samples)
    assert (frames_of(gap.enrolment), frames_of(gap.evaluation)) == (quarters[0], quarters[3])
    (folds,) = make_folds("leave_block_out", samples, [0], 0.1)
    assert [frames_of(fold.evaluation) for fold in folds] == quarters
    assert folds[3] == fold_of("blocks", samples)


def test_random_keeps_the_counts_of_blocks_and_follows_the_seed():
    samples = gallery(sessions=2, frames=100)
    first, second = (fold_of("random", samples, seed) for seed in (0, 1))
    assert Counter(name[:5] for name in first.evaluation) == {f"{p}-0-0": 25 for p in range(4)}
    assert len(frames_of(first.evaluation)) > 50
    assert set(first.evaluation) != set(second.evaluation)


@pytest.mark.parametrize("name", PROTOCOLS)
@settings(max_examples=8)
@given(st.lists(st.integers(12, 30), min_size=3, max_size=3), st.integers(1, 4), st.booleans())
def test_no_source_frame_is_on_both_sides(name, lengths, window, two_eyes):
    """Whatever the lengths, within tiles, and when each frame gives two samples."""
    samples = gallery(3, sessions=2, recordings=2, frames=30)
    samples = samples[samples["frame"] < samples["person"].map(lambda p: lengths[int(p[1])])]
    samples = samples.assign(source=samples["sample_id"])
    if two_eyes:
        samples = pd.concat([samples, samples.assign(sample_id=samples["source"] + " right")])
    divided, sources = samples, samples.groupby("sample_id")["source"].agg(set)
    if name == "tiles":
        _, divided = tile(surface(samples, np.ones((len(samples), 1))), samples, window)
        sources = tile_members(samples, window).groupby("tile")["source"].agg(set)
        assert {len(frames) for frames in sources} == {window}
    for fold in make_folds(name, divided, [0], 0.1)[0]:
        enrolled, evaluated = (
            set().union(*sources[list(ids)]) for ids in (fold.enrolment, fold.evaluation)
        )
        assert {frame[0] for frame in enrolled} == {frame[0] for frame in evaluated} == set("012")
        assert not enrolled & evaluated


def test_tiles_enrol_the_earlier_half_as_histograms_and_means():
    samples = gallery(2, sessions=2, frames=110)
    tokens = surface(samples, samples["frame"] % 2, "token")
    tokens.metadata["vocabulary"] = 3
    histograms, tiles = tile(tokens, samples, 25)
    fold = fold_of("tiles", tiles)
    assert (frames_of(fold.enrolment), frames_of(fold.evaluation)) == ({0, 25}, {50, 75})
    np.testing.assert_allclose(histograms.take(["1-0-0-25"]), [[12 / 25, 13 / 25, 0]])
    means, _ = tile(surface(samples, samples[["frame"]].astype(float)), samples, 25)
    assert means.take(["0-0-0-0", "0-0-0-75"]).tolist() == [[12], [87]]


@pytest.mark.parametrize("name", ["blocks", "max_gap", "cross_recording", "cross_session"])
def test_the_samples_that_a_protocol_uses_divide_as_all_do(name):
    samples = gallery(sessions=2, recordings=2, frames=21)
    used = samples[samples["sample_id"].isin(used_ids([name], samples))]
    assert len(used) == 4 * 21 * (4 if "cross" in name else 1)
    assert fold_of(name, used) == fold_of(name, samples)


def test_a_tile_never_spans_two_sessions():
    members = tile_members(gallery(2, sessions=4, recordings=0, frames=25), 20)
    assert members.groupby("tile")["session"].nunique().tolist() == [1] * 8


def test_person_codes_do_not_follow_the_names():
    codes = person_codes(gallery(20, frames=1))
    assert sorted(codes.values()) == list(range(20))
    assert abs(np.corrcoef([codes[f"p{i}"] for i in range(20)], range(20))[0, 1]) < 0.6


@pytest.mark.parametrize("keys", [(), ("example",), (3, None, 'a"]')])
def test_a_names_draw_is_the_one_that_its_seed_gives(keys):
    names = ["p1/0", "", 'quoted "é"\\', "眼"]
    expected = [draws.integer_seed(*keys, name) / 2**63 for name in names]
    assert draws.uniform_for(names, *keys).tolist() == expected


@pytest.mark.parametrize("level", LEVELS)
def test_units_are_the_groups_that_pandas_finds(level):
    rng = np.random.default_rng(0)
    samples = pd.DataFrame(
        {"person": rng.choice(list("zba"), 200)}
        | {key: rng.choice(np.array(["2", "1", None]), 200) for key in LEVELS[1:]},
        dtype="string",
    )
    keys = list(LEVELS[: LEVELS.index(level) + 1])
    groups = samples.dropna(subset=level).groupby(keys, sort=False, dropna=False)
    found = [list(unit.index) for unit in units(samples, level)]
    assert found == [list(group.index) for _, group in groups]
    assert not list(units(samples[:0], level))
