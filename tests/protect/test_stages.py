"""Each stage of a filter by hand, and the two exported filters against the library."""

import json
import shutil
import subprocess
import sys

import numpy as np
import pytest
from scipy.spatial.transform import Rotation

from compiled_filter import compiled
from gazeleak.config.filters import STAGES, parse_chain
from gazeleak.defences import portable
from gazeleak.io.errors import InputError
from gazeleak.protect.costs import fixation_f1, gaze_costs, saccade_f1
from gazeleak.protect.exporting import c_source, python_source
from gazeleak.protect.logs import Log

NAN, KEY, RATE = np.nan, bytes(range(32)), 100.0
CHAINS = [
    *["none", "gaussian:1", "laplace:1", "spatial:2", "temporal:3", "smoothing:7", "dead_zone:1.5"],
    *["resynthesis:1.5", "bridge:0.3", "clock:12:0.5", "session:0.5"],
    "bridge:1+smoothing:2+dead_zone:1:0+gaussian:0.4+clock:20+session:0.3+smoothing:5",
]


def log_of(rows, session=3, recording=2**40):
    return Log(rows, rows[:, 0], np.arange(len(rows)), RATE, session, recording)


@pytest.fixture(scope="module")
def rows():
    """Fixations, blinks, a long loss, uneven Unix times, and a head that turns right round."""
    rng, count = np.random.default_rng(0), 1500
    time = 1.7e9 + np.cumsum(
        rng.choice([0.006, 0.01, 0.011, 0.05], count, p=[0.2, 0.6, 0.19, 0.01])
    )
    gaze = rng.normal(0, 6, (count // 25, 2)).repeat(25, axis=0) + rng.normal(0, 0.2, (count, 2))
    turns = rng.normal([0.5, 0, 0], 0.3, (count, 3)).cumsum(axis=0)
    head = Rotation.from_euler("YXZ", turns, degrees=True).as_quat()
    gaze[:5] = gaze[200:215] = gaze[600:750] = head[300:320] = head[900:1100] = NAN
    return np.column_stack([time, gaze.round(2), head])


def yaws(text, values, rate=RATE):
    rows = np.column_stack([np.arange(len(values)) / rate, values, np.zeros(len(values))])
    return log_of(rows).filtered(parse_chain(text), KEY).rows[:, 1]


def test_every_stage_is_tested():
    assert (
        {text.partition(":")[0] for text in CHAINS} - {"none"}
        == set(STAGES)
        == set(portable.STAGES)
    )


@pytest.mark.skipif(not shutil.which("cc"), reason="no C compiler")
@pytest.mark.parametrize("text", CHAINS)
def test_the_c_filter_gives_the_librarys_output(text, rows, tmp_path):
    (tmp_path / "filter.h").write_text(c_source(parse_chain(text), RATE))
    expected = log_of(rows).filtered(parse_chain(text), KEY).rows
    np.testing.assert_allclose(compiled(tmp_path)(rows, KEY, 3, 2**40), expected, 0, 1e-5)


@pytest.mark.parametrize("text", CHAINS)
def test_the_python_filter_gives_the_librarys_output_with_no_package(text, rows, tmp_path):
    (tmp_path / "filter.py").write_text(python_source(parse_chain(text), RATE))
    code = (
        "import json, sys, filter; f = filter.Filter(bytes(range(32)), 3, 2**40)\n"
        "print(json.dumps([f.step(*r[:3], r[3:]) for r in json.load(sys.stdin)]))"
    )
    command, given = [sys.executable, "-S", "-E", "-c", code], json.dumps(rows.tolist())
    printed = subprocess.check_output(command, input=given, cwd=tmp_path, text=True)
    released = [[*row[:3], *(row[3] or [NAN] * 4)] for row in json.loads(printed)]
    np.testing.assert_allclose(
        released, log_of(rows).filtered(parse_chain(text), KEY).rows, 0, 1e-5
    )


@pytest.mark.parametrize("text", CHAINS)
def test_no_output_depends_on_a_later_sample(text, rows):
    whole = log_of(rows).filtered(parse_chain(text), KEY).rows
    for cut in (1, 26, 205, 216, 700, 1201):
        other = rows.copy()
        other[cut:, :3] += [0.3, 9, -9]
        other[cut:, 3:] = NAN
        np.testing.assert_array_equal(
            log_of(other).filtered(parse_chain(text), KEY).rows[:cut], whole[:cut]
        )


def test_no_filter_leaves_gaze_and_the_heads_rotation_as_they_are(rows):
    out = log_of(rows).filtered(parse_chain("none"), KEY)
    costs = gaze_costs([log_of(rows)], [out])
    assert (costs["mean_error"], costs["head_error"]) == pytest.approx((0, 0), abs=1e-4)


@pytest.mark.parametrize(
    ("text", "given", "expected"),
    [
        ("dead_zone:2:0", [0, 1.5, -2, 2.5, NAN, 4, 5], [0, 0, 0, 2.5, NAN, 2.5, 5]),
        ("clock:40", [0, 1, 2, 3, 4, NAN, 6, 7, 8], [0, 0, 0, 3, 3, NAN, NAN, NAN, 8]),
        # It waits two steps, aims half a radius beyond, and then takes two steps to get there.
        ("resynthesis:2:0:0.02:0.5", [0, 1, 4, 6, 8, 8, 8, 8], [0, 0, 0, 0, 0, 4.5, 9, 9]),
        ("resynthesis:2:0:0.02:0", [0, 9, NAN, NAN, 9, 0, 0], [0] * 7),
        ("bridge:0.1", [0, 0, 10, NAN, 7, 7, 7, 7, 2], [0, 0, 10, 1, 1, 1, 1, 1, 2]),
        ("bridge:0.02", [3, NAN, NAN, NAN, 7], [3, 3, 3, NAN, 7]),
    ],
)
def test_hand_worked_traces(text, given, expected):
    np.testing.assert_allclose(yaws(text, given), expected)


@pytest.mark.parametrize(
    "text", ["smoothing:8", "temporal:8", "clock:10", "resynthesis:0.1:0:0.03:0"]
)
def test_the_stated_delay_is_how_late_a_step_arrives(text):
    steps = [(np.arange(200) >= start) * 1.0 for start in range(90, 180)]
    late = np.mean([(step - yaws(text, step)).sum() for step in steps]) / RATE
    assert parse_chain(text).delay(RATE) == pytest.approx(late, abs=0.5 / RATE + 1e-9)


def test_a_clock_evens_out_the_stamps(rows):
    stamps = log_of(rows).filtered(parse_chain("clock:20"), KEY).table()["time"].to_numpy()
    slots = (stamps - stamps[0]) * RATE
    np.testing.assert_allclose(slots, slots.round(), atol=1e-3)
    assert np.abs(stamps - rows[:, 0]).max() < 2.6 / RATE


def test_noise_is_drawn_once_for_each_fixation():
    out = yaws("dead_zone:2:0.5", np.repeat(10.0 * (np.arange(400) % 2), 5)).reshape(400, 5)
    assert not np.ptp(out, axis=1).any()
    assert np.std(out[::2, 0]) == pytest.approx(0.5, rel=0.15)


def test_noise_differs_by_key_recording_and_chain_and_an_offset_only_by_session():
    def moves(text, key=KEY, **place):
        still = np.column_stack([np.arange(500) / RATE, np.zeros((500, 2))])
        return log_of(still, **place).filtered(parse_chain(text), key).rows[:, 1]

    noise = moves("gaussian:1")
    others = moves("gaussian:1", bytes(32)), moves("gaussian:1", recording=1), moves("gaussian:2")
    assert max(abs(np.corrcoef(noise, other)[0, 1]) for other in others) < 0.15
    assert (
        moves("session:1")[0]
        == moves("session:1", recording=1)[9]
        != moves("session:1", session=4)[0]
    )


def test_costs_by_hand():
    before = np.column_stack([np.arange(4), [0, 0, 0, NAN], np.zeros(4)])
    after = np.column_stack([np.arange(4), [1.5, 6, NAN, 2], np.zeros(4)])
    costs = gaze_costs([log_of(before)], [log_of(after)])
    assert [
        costs[name] for name in ("mean_error", "withheld", "target_agreement")
    ] == pytest.approx([3.75, 1 / 3, 0.5 / 3])
    assert saccade_f1(np.array([10, 12, 30]), np.array([11, 40]), slack=3) == pytest.approx(2 / 5)
    assert fixation_f1(np.array([[0, 10], [12, 20]]), np.array([[1, 9], [12, 14], [15, 21]])) == 0.8


@pytest.mark.parametrize(
    "text", ["Dead-Zone: 1,5 + CLOCK:20", "deadzone:1.5:0.5,clock:20+gaussian:0"]
)
def test_a_chain_as_people_type_it(text):
    assert str(parse_chain(text)) == "dead_zone:1.5:0.5+clock:20:0"


@pytest.mark.parametrize(
    "text",
    ["gauss:1", "gaussian", "gaussian:-1", "gaussian:nan", "gaussian:1:2", "smoothing:0.5", ""],
)
def test_a_wrong_chain_is_refused(text):
    with pytest.raises(InputError, match="--filter: "):
        parse_chain(text)
