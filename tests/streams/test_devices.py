"""Each export is written here from one known scanpath, by its maker's conventions."""

import gzip
import json

import numpy as np
import pandas as pd
import pytest
import yaml
from scipy.spatial.transform import Rotation

from gazeleak.api import InputError, convert
from gazeleak.archive.pseudonyms import publish_config
from gazeleak.config.devices import DEVICE_NAMES, DEVICES
from gazeleak.config.load import load_config
from gazeleak.config.schema.streams import StreamFormat
from gazeleak.streams.readers.manifest import read_manifest
from gazeleak.streams.readers.named_files import read_gazebase
from recordings import index_of

STEPS = np.arange(100)
TIME, LOST = STEPS / 50, (STEPS >= 40) & (STEPS < 44)
YAW, PITCH, TURN = 20 * np.sin(STEPS / 9) + 3, 12 * np.cos(STEPS / 7) - 2, STEPS * 30 / 99
X = np.cos(np.radians(PITCH)) * np.sin(np.radians(YAW))
Y, Z = np.sin(np.radians(PITCH)), np.cos(np.radians(PITCH)) * np.cos(np.radians(YAW))
SIN, COS, ZERO = np.sin(np.radians(TURN / 2)), np.cos(np.radians(TURN / 2)), 0 * STEPS
# A screen of 1920x1080 pixels and 48x27 cm, seen from 60 cm.
SCREEN = "1920x1080,48x27,60"
ACROSS, DOWN = 960 + 2400 * np.tan(np.radians(YAW)), 540 - 2400 * np.tan(np.radians(PITCH))


def unless_lost(usual, lost=np.nan):
    return np.where(LOST, lost, usual)


def parts(pattern, *values, axes="xyzw"):
    return {pattern.format(axis): part for axis, part in zip(axes, values, strict=False)}


def printed(*values):
    return ["({})".format(", ".join(f"{v:.6f}" for v in row)) for row in zip(*values, strict=True)]


NEON = {
    **{"timestamp [ns]": 1_700_000_000 * 10**9 + STEPS * 20_000_000, "gaze x [px]": ACROSS},
    **{"worn": 1.0, "blink id": unless_lost(np.nan, 1), "azimuth [deg]": YAW},
    **{"elevation [deg]": PITCH, **parts("quaternion {}", ZERO, ZERO, -SIN, COS)},
}
PRO_LAB = {"Recording timestamp": STEPS * 20_000, "Sensor": "Eye Tracker", "Participant name": "P"}
PRO_LAB |= {"Validity left": unless_lost("Valid", "Invalid")}
ARIA = {"pitch_rads_cpf": np.arctan(Y / Z), **parts("q{}_world_device", SIN, ZERO, ZERO, COS)}
ARIA_YAW, ARIA_TIME = unless_lost(np.arctan(-X / Z)), {"tracking_timestamp_us": STEPS * 20_000}
SMI = {"Time": STEPS * 20_000, "Type": "SMP", "Trial": 1}
TABLES = [
    (
        "pupil-core",
        {"gaze_timestamp": TIME, "confidence": unless_lost(0.9, 0.3), "norm_pos_x": 0.5}
        | parts("gaze_point_3d_{}", 400 * X, -400 * Y, 400 * Z),
    ),
    ("neon", NEON),
    ("pupil-invisible", {name: v for name, v in NEON.items() if "quaternion" not in name}),
    ("tobii-pro-lab", PRO_LAB | parts("Gaze direction left {}", X, -Y, -Z, axes="XYZ")),
    ("tobii-pro-lab", PRO_LAB | {"Gaze point 3D X": 1} | parts("Gaze direction left {}", -X, Y, Z)),
    ("aria", ARIA_TIME | {"yaw_rads_cpf": ARIA_YAW} | ARIA),
    ("aria", ARIA_TIME | {"left_yaw_rads_cpf": ARIA_YAW, "right_yaw_rads_cpf": 0} | ARIA),
    (
        "vive",
        {"time(100ns)": STEPS * 200_000, "time_stamp(ms)": STEPS * 20, "time(video)": 0}
        | {"eye_valid_L": unless_lost(31, 8), **parts("gaze_direct_L.{}", -X, Y, Z)}
        | parts("helmet_rot_{}", ZERO, TURN, ZERO),
    ),
    (
        "pico",
        {"Timeline": TIME, "Left Eye Pose Status": unless_lost(52, 0)}
        | parts("Combine Eye Gaze Vector. {}", X, Y, Z)
        | parts("Head Rotation. {}", ZERO, TURN, ZERO),
    ),
    (
        "varjo",
        {"raw_timestamp": STEPS * 20_000_000, "status": unless_lost(2, 1)}
        | parts("gaze_forward_{}", X, Y, Z),
    ),
    (
        "varjo",
        {"CaptureTime": STEPS * 20_000_000, "HMDRotation": printed(ZERO, SIN, ZERO, COS)}
        | {"GazeStatus": unless_lost("VALID", "ADJUST"), "CombinedGazeForward": printed(X, Y, Z)},
    ),
    (
        "gazepoint",
        {"TIME(2026/01/31 12:00:00)": TIME, "BPOGX": ACROSS / 1920, "BPOGY": DOWN / 1080}
        | {"BPOGV": unless_lost(1, 0)},
    ),
    ("smi", SMI | {"L POR X [px]": unless_lost(ACROSS, 0), "L POR Y [px]": unless_lost(DOWN, 0)}),
    ("smi", SMI | {"R POR X [px]": unless_lost(ACROSS, 0), "R POR Y [px]": unless_lost(DOWN, 0)}),
    ("gazebase", {"n": STEPS * 20, "x": YAW, "y": PITCH, "val": unless_lost(0, 4)}),
]


def glasses_2():
    for step, eye in ((step, eye) for step in STEPS.tolist() for eye in ("left", "right")):
        known = {"ts": step * 20_000, "s": int(LOST[step]), "gidx": step, "eye": eye}
        yield json.dumps(known | {"pd": 3.5})
        yield json.dumps(known | {"gd": [-X[step], Y[step], Z[step]]})


def glasses_3():
    for step in STEPS:
        data = {} if LOST[step] else {"eyeleft": {"gazedirection": [-X[step], Y[step], Z[step]]}}
        yield json.dumps({"type": "gaze", "timestamp": TIME[step], "data": data})


def samples(lost):
    for step in STEPS:
        place = [lost, lost] if LOST[step] else [f" {ACROSS[step]:.1f}", f" {DOWN[step]:.1f}"]
        yield "\t".join([str(1000 + 20 * step), *place, "900.0"])


def eyelink():
    yield from ["** CONVERTED FROM a.edf", "MSG\t9 a 1 2 3", "SAMPLES\tGAZE\tLEFT\tRATE\t50.00"]
    yield from [*samples("   ."), "EFIX L 1000\t1200\t200\t5.0\t5.0\t900", "END\t3000"]


LINES = {"tobii-glasses-2": glasses_2, "tobii-glasses-3": glasses_3, "eyelink": eyelink}
LINES["bids"] = lambda: samples("n/a")


def assert_right(table, has_head=False):
    np.testing.assert_allclose(table["time"] - table["time"][0], TIME, atol=1e-6)
    np.testing.assert_allclose(table["yaw"], unless_lost(YAW), atol=0.01)
    np.testing.assert_allclose(table["pitch"], unless_lost(PITCH), atol=0.01)
    assert ("head_qw" in table) == has_head
    if has_head:
        poses = Rotation.from_quat(table.filter(like="head_q").to_numpy())
        turned = (poses[0].inv() * poses[-1]).as_euler("YXZ", degrees=True)
        np.testing.assert_allclose(turned, [30, 0, 0], atol=0.01)


def converted(tmp_path, columns, **layout):
    pd.DataFrame(columns).to_csv(tmp_path / "export.csv", index=False)
    (tmp_path / "mine.yaml").write_text(yaml.safe_dump({"streams": {"format": layout}}))
    return convert(tmp_path / "export.csv", configfile=tmp_path / "mine.yaml")


def test_every_entry_is_a_format_and_has_an_export_here():
    assert all(StreamFormat(**device.format).gaze for device in DEVICES)
    assert len(TABLES) + len(LINES) == len(DEVICES)
    assert {name for name, _ in TABLES} | set(LINES) == set(DEVICE_NAMES)
    assert load_config({}).streams.format == StreamFormat()


@pytest.mark.parametrize(("device", "columns"), TABLES, ids=[name for name, _ in TABLES])
@pytest.mark.parametrize("saved", [{}, {"sep": "\t", "decimal": ",", "encoding": "utf-16"}])
def test_a_table_is_recognised_and_read(tmp_path, device, columns, saved):
    pd.DataFrame(columns).to_csv(path := tmp_path / "export.csv", index=False, **saved)
    has_head = any(word in name for name in columns for word in ("quat", "rot_", "Rot", "_device"))
    assert_right(table := convert(path, screen=SCREEN), has_head)
    assert table.equals(convert(path, screen=SCREEN, device=device))
    if device != "gazebase":  # whose short names are recognised only in their order
        pd.DataFrame(columns).iloc[:, ::-1].to_csv(path, index=False, **saved)
        assert table.equals(convert(path, screen=SCREEN))


@pytest.mark.parametrize("device", LINES)
def test_a_file_that_is_no_table_is_recognised_and_read(tmp_path, device):
    path = tmp_path / ("a.tsv.gz" if device == "bids" else "a.gz")
    path.write_bytes(gzip.compress("\r\n".join(LINES[device]()).encode()))
    columns = ["timestamp", "x_coordinate", "y_coordinate", "pupil_size"]
    (tmp_path / "a.json").write_text(json.dumps({"Columns": columns}))
    assert_right(table := convert(path, screen=SCREEN))
    assert f"'{device}'" in table.attrs["notes"][0]


def test_the_order_of_a_records_keys_does_not_matter(tmp_path):
    records = map(json.loads, LINES["tobii-glasses-2"]())
    (tmp_path / "a.json").write_text("\n".join(json.dumps(r, sort_keys=True) for r in records))
    assert_right(convert(tmp_path / "a.json"))


def test_a_bad_row_is_named_under_either_form_of_gaze(tmp_path):
    (tmp_path / "a.csv").write_text("time,yaw,pitch\n0.0,1.5,2.5\n0.1,1.5,2.5,7,8\n")
    with pytest.raises(InputError, match="row 3: it has 5 cells"):
        convert(tmp_path / "a.csv")


def test_a_converted_file_converts_to_itself(tmp_path):
    pd.DataFrame(NEON).to_csv(tmp_path / "gaze.csv", index=False)
    convert(tmp_path / "gaze.csv", out=tmp_path / "clean.csv")
    assert_right(convert(tmp_path / "clean.csv"), has_head=True)
    with pytest.raises(InputError, match="would overwrite"):
        convert(tmp_path / "gaze.csv", out=tmp_path / "gaze.csv")


GAPPED = {"time": TIME, "yaw": unless_lost(YAW), "pitch": PITCH}
WHOLE = GAPPED | {"yaw": YAW}


@pytest.mark.parametrize(
    ("columns", "layout"),
    [
        (GAPPED | {"yaw": -GAPPED["yaw"], "pitch": -PITCH}, {"axes": ["left", "down", "forward"]}),
        (WHOLE | {"TrackLoss": LOST}, {"valid": "TrackLoss", "valid_codes": [False]}),
        (WHOLE | {"q": unless_lost("good", "bad")}, {"valid": "q", "valid_codes": ["Good"]}),
        (WHOLE | {"q": unless_lost(0.8, 0.79)}, {"valid": "q", "min_confidence": 0.8}),
        (
            WHOLE | {"q": unless_lost(np.where(STEPS % 2, "good.", "\uff27ood"), "bad")},
            {"valid": "q", "valid_codes": ["Good"]},
        ),
        (GAPPED | {"kind": np.where(STEPS % 2, "SMP.", "\uff33MP")}, {"rows": {"kind": "smp"}}),
        (WHOLE | {"shut": LOST}, {"blink": "shut"}),
        (
            GAPPED
            | {"time": pd.Timestamp("2026-01-31T23:59:59+02:00") + pd.to_timedelta(TIME, "s")},
            {},
        ),
        (
            {"time(100ns)": STEPS * 200_000, "time(video)": 0, "a": GAPPED["yaw"], "b": PITCH},
            {"time": "time(100ns)", "gaze": ["a", "b"]},
        ),
        (
            {"time": TIME, "x": unless_lost(700 * X), "y": 700 * Y, "z": 700 * Z},
            {"gaze": ["x", "y", "z"], "gaze_kind": "point"},
        ),
    ],
    ids=[
        *["mirrored", "inverted", "codes", "confidence", "typed codes", "typed rows", "blinks"],
        *["iso", "twin clocks", "point"],
    ],
)
def test_a_mapping_says_what_an_entry_can(tmp_path, columns, layout):
    assert_right(converted(tmp_path, columns, **layout))


@pytest.mark.parametrize(
    ("columns", "layout", "words"),
    [
        ({"time": TIME, "a": ACROSS / 4000, "b": DOWN / 2000}, {"gaze": ["a", "b"]}, "as shares"),
        (
            {"time": TIME, "a": ACROSS / 4000, "b": DOWN / 2000},
            {"gaze": ["a", "b"], "gaze_kind": "pixels"}
            | {"screen": {"pixels": [1920, 1080], "size": [48, 27], "distance": 60}},
            "as shares",
        ),
        ({"time": TIME, "a [px]": ACROSS, "b [px]": DOWN}, {"gaze": ["a", "b"]}, "--screen"),
        ({"time": TIME, **parts("gaze_{}", X, Y, -Z)}, {}, "streams.format.axes"),
        ({"time": TIME, **parts("gaze_{}", 9 * X, 9 * Y, 9 * Z)}, {}, "gaze_kind to point"),
        (WHOLE | {"valid": 2}, {}, "valid_codes"),
        (GAPPED | {"valid": LOST}, {}, r"valid_codes: \[false\]"),
        (WHOLE | {"Subject": np.where(STEPS < 50, "a", "b")}, {}, "--rows subject=NAME"),
    ],
)
def test_what_a_file_cannot_settle_is_refused_with_its_cure(tmp_path, columns, layout, words):
    with pytest.raises(InputError, match=words) as refusal:
        converted(tmp_path, columns, **layout)
    assert len(refusal.value.lines) == 1


def test_rows_of_other_people_and_sensors_are_passed_over(tmp_path):
    gaze = pd.DataFrame(TABLES[3][1])
    motion = pd.DataFrame(PRO_LAB | {"Sensor": "Gyroscope", "Validity left": ""})
    other = gaze.assign(**{"Participant name": "Q"})
    pd.concat([other, gaze, motion]).to_csv(tmp_path / "export.tsv", sep="\t", index=False)
    assert_right(convert(tmp_path / "export.tsv", rows={"participant name": "P"}))


def test_an_archives_config_names_nobody_whose_rows_were_chosen():
    config = load_config({"streams": {"format": {"rows": {"participant": "Anna"}}}})
    assert "Anna" not in str(publish_config(config.model_dump(mode="json")))


def test_a_fault_of_the_mapping_is_told_once(tmp_path):
    for name in "abcd":
        pd.DataFrame(WHOLE | {"valid": 2}).to_csv(tmp_path / f"{name}.csv", index=False)
    manifest = pd.DataFrame({"path": [f"{name}.csv" for name in "abcd"], "person": list("abcd")})
    manifest.to_csv(tmp_path / "all.csv", index=False)
    with pytest.raises(InputError) as refusal:
        index_of(read_manifest(tmp_path / "all.csv", StreamFormat()))
    assert refusal.value.lines[1:] == ["The cure for a.csv applies to b.csv, c.csv, d.csv too."]


def test_gazebases_own_layout(tmp_path):
    (folder := tmp_path / "Round_2" / "Subject_2007" / "S1" / "S1_Text").mkdir(parents=True)
    pd.DataFrame(TABLES[-1][1]).to_csv(folder / "S_2007_S1_TEX.csv", index=False)
    corpus = read_gazebase(tmp_path)
    (row,) = corpus.segments.to_dict("records")
    assert [row[key] for key in ("person", "session", "recording")] == ["007", "2", "S1_TEX"]
    values = corpus.load(row["path"], None).gaze.values
    np.testing.assert_allclose(values[:, 0], unless_lost(X))
