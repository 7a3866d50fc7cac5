import gzip
import json

import numpy as np
import pandas as pd
import pytest
from scipy.spatial.transform import Rotation

from gazeleak import angles
from gazeleak.config.schema.streams import HoloAssist
from gazeleak.io.errors import InputError
from gazeleak.streams import geometry
from gazeleak.streams.readers.holoassist import read_holoassist
from gazeleak.streams.readers.manifest import read_manifest
from gazeleak.streams.readers.stream_files import read_stream
from recordings import index_of, settings

# The eye looks 30 degrees right, and the head faces 90 degrees right.
C, S, H = np.cos(np.pi / 6), 0.5, np.sqrt(0.5)
STANDARD = {
    "gaze_x": S,
    "gaze_y": 0,
    "gaze_z": C,
    "head_qx": 0,
    "head_qy": H,
    "head_qz": 0,
    "head_qw": H,
}


def stream_of(tmp_path, columns, **layout):
    pd.DataFrame({"time": np.arange(4) / 10, **columns}).to_csv(tmp_path / "s.csv", index=False)
    return read_stream(tmp_path / "s.csv", None, settings(format=layout).format)


@pytest.mark.parametrize(
    ("columns", "layout"),
    [
        (STANDARD, {}),
        (STANDARD | {"t": [0, 100, 200, 300]}, {"time": "t", "time_unit": "ms"}),
        (STANDARD | {"T (us)": [0, 1e5, 2e5, 3e5]}, {"time": "T"}),
        (STANDARD | {"a": np.pi / 6, "b": 0}, {"gaze": ["a", "b"], "angle_unit": "rad"}),
        (STANDARD | {"y": 450, "x": 360, "z": 0}, {"head": ["y", "x", "z"]}),
        (STANDARD | {"gaze_z": -C, "head_qy": -H}, {"axes": ["right", "up", "back"]}),
        (
            {"gaze_x": C, "gaze_y": -S, "gaze_z": 0, "w": H, "x": 0, "y": 0, "z": -H},
            {"axes": ["forward", "left", "up"], "head": ["x", "y", "z", "w"]},
        ),
        (
            STANDARD | {"x": 0, "y": np.sin(np.pi / 12), "z": 0, "w": np.cos(np.pi / 12)},
            {"gaze": list("xyzw")},
        ),
    ],
    ids=[
        "standard",
        "ms",
        "unit in header",
        "radians",
        "euler",
        "openxr",
        "z up",
        "gaze quaternion",
    ],
)
def test_a_mapping_brings_any_layout_to_ours(tmp_path, columns, layout):
    stream = stream_of(tmp_path, columns, **layout)
    np.testing.assert_allclose(stream.gaze.time, [0, 0.1, 0.2, 0.3])
    np.testing.assert_allclose(stream.gaze.values, [[S, 0, C]] * 4, atol=1e-9)
    np.testing.assert_allclose(
        geometry.to_matrices(stream.head.values)[:, :, 2], [[1, 0, 0]] * 4, atol=1e-9
    )


@pytest.mark.parametrize(
    "lost",
    [{"valid": [True, False] * 2}, {"valid": [1, None] * 2}]
    + [
        dict.fromkeys(["gaze_x", "gaze_y", "gaze_z"], [0.6, mark] * 2)
        for mark in (0, -32768, 1e8, "NA", ".")
    ],
)
def test_lost_tracking_is_missing_however_it_is_written(tmp_path, lost):
    assert (
        geometry.present(stream_of(tmp_path, STANDARD | lost).gaze.values).tolist()
        == [True, False] * 2
    )


def test_interleaved_eyes_become_their_mean(tmp_path):
    columns = {"time": [0, 0.007, 0.1, 0.107, 0.2, 0.207], "side": list("LR") * 3, "pitch": 0}
    columns["yaw"] = [2, -1, 12, 8, None, 5]
    gaze = stream_of(tmp_path, columns, gaze=["yaw", "pitch"], eye="side").gaze
    np.testing.assert_allclose(
        [gaze.time, angles.to_angles(gaze.values)[0]], [[0, 0.1, 0.2], [0.5, 10, 5]]
    )


@pytest.mark.parametrize(
    ("columns", "layout", "words"),
    [
        (STANDARD | {"time": [0, 33, 66, 99]}, {}, "0.0303 samples a second.*time_unit"),
        (STANDARD | {"valid": "maybe"}, {}, "row 2, column 'valid'"),
        (STANDARD, {"valid": "ok"}, "lacks the column 'ok'"),
        (STANDARD, {"head": ["a", "b", "c"]}, "lacks the column 'a'"),
        ({name: STANDARD[name] for name in list(STANDARD)[:6]}, {}, "'head_qw' is missing"),
        (
            {name: STANDARD[name] for name in list(STANDARD)[:3]},
            {"gaze_frame": "world"},
            "'head_qx'",
        ),
    ],
)
def test_a_file_that_does_not_fit_its_mapping_is_refused(tmp_path, columns, layout, words):
    with pytest.raises(InputError, match=rf"s\.csv.*{words}"):
        stream_of(tmp_path, columns, **layout)


@pytest.mark.parametrize(
    ("text", "words"),
    [
        ("path,person\na,p\n./a,p\n", "row 3: a is listed more than once"),
        ("path,person,start,end\na,p,0,5\na,q,5,9\n", "row 3, column 'person'"),
        ("path,person,recording,start,end\na,p,1,0,5\na,p,2,5,9\n", "another recording"),
        ("path,person,start,end\na,p,5,5\n", "row 2: its start is not before its end"),
        ("path,person,start\na,p,5\n", "one of them is missing"),
        ("path,person,session\na,p,1\nb,p,NA\n", "row 3, column 'session'"),
        ("path,person\na,p\nb,q\n", r"row 2: .*a: there is no such file.*\n.*row 3"),
    ],
)
def test_a_bad_manifest_is_refused(tmp_path, text, words):
    (tmp_path / "m.csv").write_text(text)
    with pytest.raises(InputError, match=rf"m\.csv.*{words}"):
        index_of(read_manifest(tmp_path / "m.csv", settings().format))


def test_the_head_may_have_a_file_and_a_clock_of_its_own(tmp_path):
    time = np.arange(1000) / 50
    for person in (1, 2):
        gaze = {"time": time, "gaze_x": np.sin(time + person) / 9, "gaze_y": 0, "gaze_z": 1}
        pd.DataFrame(gaze).to_csv(tmp_path / f"{person}.csv", index=False)
    pd.DataFrame({"time": time[::3], "y": 2 * time[::3], "x": 0, "z": 0}).to_csv(tmp_path / "h.csv")
    (tmp_path / "m.csv").write_text("path,person,head_path\n1.csv,1,h.csv\n2.csv,2,h.csv\n")
    index = index_of(
        read_manifest(tmp_path / "m.csv", settings(format={"head": list("yxz")}).format)
    )
    yaw, _ = angles.to_angles(geometry.to_matrices(index.segments[0][:, 3:])[:, :, 2])
    np.testing.assert_allclose(np.diff(yaw[:140]), 2 / 30, atol=1e-3)


def write_holoassist_video(folder, seed):
    """The head turns left about z; the eye looks 10 degrees up, and wavers a little."""
    time = np.arange(600) / 30
    pose = np.tile(np.eye(4), (600, 1, 1))
    pose[:, :3, :3] = Rotation.from_euler("z", 3 * time[:, None], degrees=True).as_matrix()
    waver = np.random.default_rng(seed).normal(0, 3e-4, (600, 3))
    gaze = geometry.rotate(
        pose[:, :3, :3], waver + np.array([np.cos(np.pi / 18), 0, np.sin(np.pi / 18)])
    )
    stamps = np.column_stack([time, 637928148099658161 + 333333 * np.arange(600)])
    for kind, values in (
        ("Head", pose.reshape(-1, 16)),
        ("Eyes", np.column_stack([0 * gaze, gaze, time >= 0])),
    ):
        (folder / "Export_py" / kind).mkdir(parents=True)
        rows = np.repeat(np.column_stack([stamps, values]), 2, axis=0)
        np.savetxt(folder / "Export_py" / kind / f"{kind}_sync.txt", rows, "%.18g", "\t")


def test_holoassists_layout(tmp_path):
    events = [
        {
            "label": label,
            "start": start,
            "end": start + 4,
            "attributes": {"Verb": "mix/stir", "Noun": "cup"},
        }
        for start in (1, 6, 11)
        for label in ("Coarse grained action", "Fine grained action")
    ]
    names = ["R0027-12-GoPro", "z027- 2Aug-Printer", "R060--31Aug-DSLR", "R061-not-downloaded"]
    videos = [{"video_name": name, "events": events} for name in names]
    (tmp_path / "data-annotation.json.gz").write_bytes(gzip.compress(json.dumps(videos).encode()))
    for seed, name in enumerate(names[:3]):
        write_holoassist_video(tmp_path / name, seed)
    for rule, people in (("prefix", ["R0027", "R060", "z027"]), ("number", ["27", "60"])):
        index = index_of(read_holoassist(tmp_path, HoloAssist(annotations=None, identity=rule)))
        assert list(index.samples["person"].unique()) == people
    assert index.samples["action"].tolist() == ["mix/stir cup"] * 9
    assert index.account["samples_repeated"].max() == 600
    assert index.account["left_out"].count() == 1
    assert angles.to_angles(index.segments[0][50, :3]) == pytest.approx((0, 10), abs=0.1)
    yaw, _ = angles.to_angles(geometry.to_matrices(index.segments[0][:, 3:])[:, :, 2])
    assert yaw[60] - yaw[30] == pytest.approx(-3, abs=0.01)


def test_an_action_written_as_missing_is_no_class(tmp_path):
    (tmp_path / "m.csv").write_text("path,person,action\na,p,NA\nb,p,none\nc,p,Read\nd,p,read\n")
    corpus = read_manifest(tmp_path / "m.csv", settings().format)
    assert corpus.segments["action"].dropna().tolist() == ["none", "Read", "read"]
    assert corpus.notes == [
        "«Read, read» differ only in case, spacing, accents or zeros, and count as different."
    ]
