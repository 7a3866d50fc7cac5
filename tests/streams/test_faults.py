"""Faults of real stream files. Each gives the segments of its clean twin, or a message."""

import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import settings as hypothesis_settings
from hypothesis import strategies as st
from scipy.spatial.transform import Rotation

from gazeleak import angles
from gazeleak.io.errors import InputError
from gazeleak.streams.cleaning.placeholders import Runs
from gazeleak.streams.readers.manifest import read_manifest
from gazeleak.streams.readers.named_files import read_gazebasevr
from recordings import index_of, settings

GAZE, HEAD = ["gaze_x", "gaze_y", "gaze_z"], [f"head_q{axis}" for axis in "xyzw"]
BLINKS = np.r_[100:103, 410:425, 700:701]


def recording(seed, rows=1000):
    """At 50 Hz. The eye keeps clear of straight ahead, and the head turns through north."""
    rng = np.random.default_rng(seed)
    eye, head = np.cumsum(rng.normal(0, 0.2, (2, rows, 3)), axis=1)
    gaze = angles.to_vectors(15 + eye[:, 0], 10 + eye[:, 1])
    pose = Rotation.from_euler("YXZ", head - head.mean(axis=0) + [0, 20, 0], degrees=True).as_quat()
    return pd.DataFrame(np.c_[np.arange(rows) / 50, gaze, pose], columns=["time", *GAZE, *HEAD])


def indexed(folder, write, layout=None, manifest="path,person\na,p\nb,q\n"):
    """`write` gives a recording's file, as a table or as text."""
    for seed, name in enumerate("ab"):
        made = write(recording(seed))
        (folder / name).write_text(made if isinstance(made, str) else made.to_csv(index=False))
    (folder / "recordings.csv").write_text(manifest)
    streams = settings(format=layout or {})
    return index_of(read_manifest(folder / "recordings.csv", streams.format), streams)


def assert_alike(found, expected):
    assert found.samples["sample_id"].tolist() == expected.samples["sample_id"].tolist()
    assert len(found.segments) == 8
    np.testing.assert_allclose(found.segments, expected.segments, atol=2e-5)


def put(table, rows, columns, values):
    table = table.astype(dict.fromkeys(columns, object))
    table.loc[rows, columns] = values
    return table


def as_angles(table, scale=1.0):
    yaw, pitch = angles.to_angles(table[GAZE].to_numpy(float))
    return table.drop(columns=GAZE).assign(yaw=scale * yaw, pitch=scale * pitch)


def as_euler(table, scale=1.0):
    euler = Rotation.from_quat(table[HEAD]).as_euler("YXZ", degrees=True) % 360 * scale
    return table.drop(columns=HEAD).assign(y=euler[:, 0], x=euler[:, 1], z=euler[:, 2])


def reset(table, to):
    return table.assign(
        time=np.where(table.index < 600, 100 + table["time"], table["time"] - 12 + to)
    )


def opening(table, time):
    return pd.concat([pd.DataFrame({"time": time}), table])


@pytest.fixture(scope="module")
def clean(tmp_path_factory):
    return indexed(tmp_path_factory.mktemp("clean"), lambda table: table)


@pytest.fixture(scope="module")
def blinking(tmp_path_factory):
    return indexed(tmp_path_factory.mktemp("blinking"), lambda table: table.drop(index=BLINKS))


TWINS = {
    "semicolons": (lambda t: t.to_csv(index=False, sep=";", decimal=","), {}),
    "an index": (lambda t: t.to_csv(), {}),
    "shuffled": (lambda t: t.sample(frac=1, random_state=0), {}),
    "reversed": (lambda t: t[::-1], {}),
    "halves swapped": (lambda t: pd.concat([t[500:], t[:500]]), {}),
    "missing at first": (lambda t: opening(t, np.arange(-333, 0) / 50), {}),
    "no time at first": (lambda t: opening(t, [-32768] * 400), {}),
    "no clock at first": (lambda t: opening(t.assign(time=t["time"] + 1e6), [0] * 400), {}),
    "rows twice": (lambda t: t.loc[t.index.repeat(2)], {}),
    "a lost row first": (lambda t: pd.concat([t[["time"]], t]).sort_index(kind="stable"), {}),
    "a stretch twice": (lambda t: pd.concat([t[:600], t[200:]]), {}),
    "negative times": (lambda t: t.assign(time=t["time"] - 7), {}),
    "a wild stamp": (lambda t: pd.concat([t[:500], t[499:500].assign(time=-5), t[500:]]), {}),
    "a reset to the same stamps": (lambda t: reset(t, 100), {}),
    "a reset to other stamps": (lambda t: reset(t, 103.007), {}),
    "a reset to zero": (lambda t: reset(t, 0), {}),
    "many resets": (lambda t: t.assign(time=t.index % 200 / 50), {}),
    "ms since 1970": (lambda t: t.assign(time=t.index * 20 + 17 * 10**11), {"time_unit": "ms"}),
    "us": (lambda t: t.assign(time=t.index * 20_000).rename(columns={"time": "Time_us"}), {}),
    "ticks": (lambda t: t.assign(time=t.index * 200_000 + 638 * 10**15), {"time_unit": "ticks"}),
    "a longer header": (lambda t: t.to_csv(index=False).replace("\n", ",valid,event\n", 1), {}),
    "scalar first": (lambda t: t[["time", "head_qw", *HEAD[:3], *GAZE]], {}),
    "scalar listed first": (lambda t: t, {"head": ["head_qw", *HEAD[:3]]}),
    "signs flip": (lambda t: t.assign(**t[HEAD].mul((-1) ** (t.index // 3), axis=0)), {}),
    "euler wraps": (as_euler, {"head": list("yxz")}),
    "angles": (as_angles, {}),
    "radians": (lambda t: as_angles(t, np.pi / 180), {"angle_unit": "rad"}),
}


@pytest.mark.parametrize("fault", TWINS)
def test_a_faulty_file_gives_the_segments_of_its_twin(clean, tmp_path, fault):
    assert_alike(indexed(tmp_path, *TWINS[fault]), clean)


def marked(mark):
    return lambda table: put(table, BLINKS, [*GAZE, *HEAD], mark)


LOST = {
    **{repr(mark): marked(mark) for mark in ("nan", "NaN", "NA", ".", "", -32768, 1e8, 0)},
    "time too": lambda t: put(t, BLINKS, ["time", *GAZE, *HEAD], 1e8),
    "straight ahead": marked([0, 0, 1, 0, 0, 0, 1]),
    "any constant": marked([0.1, -0.2, 0.975, 0.5, 0.5, 0.5, 0.5]),
    "zero angles": lambda t: put(put(as_angles(t), BLINKS, ["yaw", "pitch"], 0), BLINKS, HEAD, 0),
    "time alone": lambda t: marked("")(t).to_csv(index=False).replace(",,,,,,,", ""),
}


@pytest.mark.parametrize("mark", LOST)
def test_lost_tracking_is_a_gap_however_it_is_written(blinking, tmp_path, mark):
    assert_alike(indexed(tmp_path, LOST[mark]), blinking)


def test_a_held_value_is_lost_tracking_but_a_coarse_one_is_not():
    table = recording(0)
    time, gaze = table["time"].to_numpy(), table[GAZE].to_numpy().copy()
    coarse = angles.to_vectors(*np.round(np.subtract(angles.to_angles(gaze), [[15], [10]])))
    assert not (Runs(coarse).held(time, 0.15) | Runs(coarse).stand_ins()).any()
    gaze[410:425] = gaze[409]
    assert np.flatnonzero(Runs(gaze).held(time, 0.15)).tolist() == list(range(410, 425))


def test_a_default_in_one_eye_leaves_the_other(clean, tmp_path):
    def both(table):
        return pd.concat(
            [table.assign(eye="L"), put(table, BLINKS, GAZE, [0, 0, 1]).assign(eye="R")]
        )

    assert_alike(indexed(tmp_path, both, {"eye": "eye"}), clean)


def test_two_eyes_one_after_the_other_are_not_taken_for_a_reset(tmp_path):
    index = indexed(tmp_path, lambda t: pd.concat([t, t.assign(gaze_x=t["gaze_x"] + 0.03)]))
    assert len(index.segments) == 8
    assert "streams.format.eye" in index.notes[0]


@pytest.mark.parametrize(
    ("write", "layout", "words"),
    [
        (lambda t: as_angles(t, np.pi / 180), {}, "gaze's angles .* radians"),
        (lambda t: as_euler(t, np.pi / 180), {"head": list("yxz")}, "head's angles .* radians"),
        (
            lambda t: t.assign(**dict(zip(HEAD, np.roll(t[HEAD], 1, 1).T, strict=True))),
            {},
            "scalar",
        ),
        (lambda t: put(t, range(100, 200), GAZE, [0, 0, 1]), {}, "frozen, held or default"),
        (lambda t: t.assign(validity=1), {}, "streams.format.valid"),
        (lambda t: reset(t, 0), {}, "the clock starts again"),
        (TWINS["a longer header"][0], {}, "more columns than any row"),
    ],
)
def test_a_doubt_becomes_a_note(clean, tmp_path, write, layout, words):
    assert clean.notes == []
    (note,) = indexed(tmp_path, write, layout).notes
    assert pd.Series(note).str.contains(f"^In «a, b», .*{words}").all()


def filling(table, decimals):
    """Split at their commas, the rows have just as many cells as the header."""
    rows = as_angles(table)[["time", "yaw", "pitch"]].to_numpy()
    cells = [(t, f"{y:.{decimals}f},{p:.{decimals}f}".replace(".", ",")) for t, y, p in rows]
    return "time,yaw,pitch,a,b\n" + "".join(f"{time},{rest}\n" for time, rest in cells)


def test_single_decimals_that_fill_the_header_get_a_note(tmp_path):
    assert "all whole numbers" in " ".join(indexed(tmp_path, lambda t: filling(t, 1)).notes)


def commas(table):
    return table.round(4).to_csv(index=False).replace(".", ",")


@pytest.mark.parametrize(
    ("write", "layout", "words"),
    [
        (commas, {}, "row 2: it has 16 cells.*commas mark decimals"),
        (lambda t: commas(t).replace("\n", ",x" * 12 + "\n", 1), {}, "row 2: .*mark decimals"),
        (lambda t: t.assign(time=t.index * 20), {}, "column 'time'.*perhaps to ms"),
        (as_angles, {"angle_unit": "rad"}, "row 2, column 'yaw'.*angle_unit"),
        (lambda t: as_angles(t, 40), {}, "row 2, column 'yaw'.*pixels"),
        (lambda t: as_angles(t).assign(gaze_left=0), {}, "lacks the column 'gaze_x'"),
        (lambda t: as_angles(t).assign(Roll=0), {}, "lacks the column 'gaze_x'"),
        (lambda t: as_angles(t).assign(EyeYaw=0), {}, "lacks the column 'gaze_x'"),
        (lambda t: as_angles(t).rename(columns={"yaw": "yaw (rad)"}), {}, "'pitch': it names no"),
        (lambda t: filling(t, 3), {}, "column 'pitch': '0.*' looks like the decimals"),
    ],
)
def test_an_ambiguous_file_is_refused(tmp_path, write, layout, words):
    with pytest.raises(InputError, match=words):
        indexed(tmp_path, write, layout)


def test_spans_on_a_clock_that_resets_are_refused(tmp_path):
    with pytest.raises(InputError, match="a, row 602, column 'time': the clock starts again"):
        indexed(tmp_path, lambda t: reset(t, 100), manifest="path,person,start,end\na,p,101,105\n")


@hypothesis_settings(max_examples=25)
@given(
    faults=st.sets(st.sampled_from(["rows twice", "negative times", "signs flip", "reversed"])),
    form=st.tuples(st.sampled_from(",;\t"), st.sampled_from(["\n", "\r\n"]), st.booleans()),
    mark=st.sampled_from(list(LOST)[:8]),
)
def test_faults_together_are_no_worse(blinking, tmp_path_factory, faults, form, mark):
    def write(table):
        for fault in sorted(faults):
            table = TWINS[fault][0](table)
        return LOST[mark](table).to_csv(sep=form[0], lineterminator=form[1], index=form[2])

    assert_alike(indexed(tmp_path_factory.mktemp("property"), write), blinking)


def test_gazebasevr_keeps_a_person_through_rounds_and_sessions(tmp_path):
    names = [
        "S_1001_S1_1_VRG.csv",
        "S_2001_S2_5_RAN.CSV",
        "S_1010_S1_1_VRG.csv",
        "S_1010_S2_1_VRG.csv",
    ]
    for seed, name in enumerate(names):
        yaw, pitch = as_angles(recording(seed, 2500))[["yaw", "pitch"]].to_numpy().T
        table = pd.DataFrame(
            {"n": np.arange(2500) * 4.0, "x": yaw, "y": pitch, "lx": 0, "xT": None}
        )
        put(table, BLINKS, ["x", "y"], "NaN").to_csv(tmp_path / name, index=False)
    (tmp_path / "._S_1001_S1_1_VRG.csv").write_bytes(b"\0")
    index = index_of(read_gazebasevr(tmp_path))
    assert index.samples[["person", "session", "action"]][::2].to_numpy().tolist() == [
        ["001", "round 1, session 1", "VRG"],
        ["001", "round 2, session 2", "RAN"],
        ["010", "round 1, session 1", "VRG"],
        ["010", "round 1, session 2", "VRG"],
    ]
    assert index.account["rate"].tolist() == pytest.approx([250] * 4)
    np.testing.assert_allclose(
        index.segments[0][0, :3], recording(0, 2500)[GAZE].iloc[0], atol=1e-6
    )


def by_label(table, labels):
    return table.assign(label=labels).sort_values("label", kind="stable")


@pytest.mark.parametrize("stretch", [1, 7, 60, 400])
def test_a_file_sorted_by_a_label_gives_the_segments_of_its_twin(clean, tmp_path, stretch):
    labels = np.resize([0, 1, 0, 2, 2, 1, 1, 0, 0], 1000).repeat(stretch)[:1000]
    index = indexed(tmp_path, lambda table: by_label(table, labels))
    assert_alike(index, clean)
    assert index.notes == []


@pytest.mark.parametrize("layout", [{}, {"head": list("yxz")}])
def test_a_row_without_its_gaze_cells_does_not_pass_the_head_off_as_gaze(tmp_path, layout):
    def table_of(table):
        return as_euler(as_angles(table))[["time", "yaw", "pitch", *"yxz"]]

    def cut(table):
        lost = put(table_of(table), BLINKS, ["yaw", "pitch"], "")
        return lost.to_csv(index=False).replace(",,,", ",")

    expected = indexed(tmp_path, lambda table: table_of(table).drop(index=BLINKS), layout)
    found = indexed(tmp_path, cut, layout)
    assert_alike(found, expected)
    assert "some rows end early" in found.notes[-1]


@pytest.mark.parametrize("shuffled", [False, True])
def test_two_eyes_with_one_stamp_make_no_saccades(tmp_path, shuffled):
    def both(table):
        yaw = 0.3 * np.sin(table["time"] * (5 + table["gaze_x"][0]))
        eyes = [table[["time"]].assign(yaw=yaw + side, pitch=10) for side in (-2, 2)]
        rows = pd.concat(eyes).sort_index(kind="stable")
        return rows.sample(frac=1, random_state=0) if shuffled else rows

    yaw, _ = angles.to_angles(np.concatenate(indexed(tmp_path, both).segments)[:, :3])
    assert np.ptp(yaw) == pytest.approx(0.6, abs=0.02)


def test_gaze_that_is_snapped_to_its_fixations_is_kept():
    gaze = recording(0)[GAZE].to_numpy().repeat(np.resize([15, 1, 1, 1], 1000), axis=0)
    assert not Runs(gaze).held(np.arange(len(gaze)) / 50, 0.15).any()


def test_a_second_trial_with_the_same_stimulus_is_no_copy(tmp_path):
    def trials(table):
        rng = np.random.default_rng(round(1e6 * table["gaze_x"][0]))
        targets = rng.uniform(-15, 15, (12, 2)).repeat(50, axis=0)
        gaze = np.concatenate([targets[late : late + 500] for late in (10, 14)])
        yaw, pitch = (gaze + rng.normal(0, 0.1, gaze.shape)).T
        return pd.DataFrame({"time": table.index % 500 / 50, "yaw": yaw, "pitch": pitch})

    assert len(indexed(tmp_path, trials).segments) == 8
    with pytest.raises(InputError, match="row 502, column 'time': the clock starts again"):
        indexed(tmp_path, trials, manifest="path,person,start,end\na,p,1,5\n")


def test_straight_ahead_is_a_default_in_the_world_too(tmp_path):
    def in_world(table):
        gaze = Rotation.from_quat(table[HEAD]).apply(table[GAZE].to_numpy(float, copy=True))
        return table.assign(**dict(zip(GAZE, gaze.T, strict=True))).round(6)

    world = {"gaze_frame": "world"}
    expected = indexed(tmp_path, lambda t: put(in_world(t), BLINKS, GAZE, ""), world)
    found = indexed(tmp_path, lambda t: in_world(put(t, BLINKS, GAZE, [0, 0, 1])), world)
    assert_alike(found, expected)
