import numpy as np
import pytest
from scipy.spatial.transform import Rotation

from gazeleak import angles
from gazeleak.io.sequences import read_sequences, write_sequences
from gazeleak.streams.representations import engineered, heatmap
from gazeleak.streams.representations.motion import Motion

OPTIONS = {"window": 1.0, "saccade_speed": 50.0}


def motion(eye_yaw, head_yaw=None, pitch=0.0):
    eye = angles.to_vectors(eye_yaw, np.full(len(eye_yaw), pitch))
    turn = np.zeros(len(eye)) if head_yaw is None else head_yaw
    head = Rotation.from_euler("Y", turn[:, None], degrees=True).as_quat()
    return Motion.of(np.column_stack([eye, head]), head_yaw is not None, rate=30)


def features(segment):
    names = engineered.describe(segment.head is not None, OPTIONS)["channels"]
    return [dict(zip(names, row, strict=True)) for row in engineered.represent(segment, OPTIONS)]


def test_hand_worked_fixations_and_saccades():
    yaw = np.array([0.0] * 10 + [4] + [10] * 9 + [5] * 10)  # 10 degrees right, then 5 left
    (row,) = features(motion(yaw))
    assert row == pytest.approx(
        {
            "valid_share": 1,
            "fixation_rate": 3,
            "fixation_duration": (9 + 8 + 9) / 3 / 30,
            "fixation_share": 26 / 29,
            "fixation_drift": 0,
            "saccade_rate": 2,
            "saccade_amplitude": 7.5,
            "saccade_amplitude_max": 10,
            "saccade_peak_speed": (180 + 150) / 2,
            "saccade_horizontal_share": 1,
            "saccade_rightward_share": 0.5,
            "dispersion_yaw": yaw.std(),
            "dispersion_pitch": 0,
            "gaze_speed": 15 * 30 / 29,
        }
    )


def test_a_jump_across_a_blink_is_no_saccade():
    (row,) = features(motion(np.array([0.0] * 12 + [np.nan] * 6 + [20] * 12)))
    assert (row["saccade_rate"], row["fixation_rate"], row["valid_share"]) == (0, 2, 0.8)
    assert np.isnan(row["saccade_amplitude"])


def test_an_eye_that_holds_its_target_while_the_head_turns_is_fixating():
    turn = 2.0 * np.arange(30) - 30  # 60 degrees a second
    (steady,), (together,) = features(motion(-turn, turn)), features(motion(turn / 2, turn))
    assert (steady["saccade_rate"], steady["fixation_share"]) == (0, 1)
    assert (steady["head_speed"], steady["head_share_of_motion"]) == pytest.approx((60, 0.5))
    assert (steady["eye_head_alignment"], together["eye_head_alignment"]) == pytest.approx((-1, 1))


@pytest.mark.parametrize(("steps", "windows"), [(15, 1), (44, 1), (45, 2), (60, 2), (15000, 500)])
def test_a_last_window_counts_if_it_is_half_full(steps, windows):
    assert len(motion(np.zeros(steps)).windows(1.0)) == windows


def test_a_heatmap_peaks_where_the_eye_rests_and_sums_to_its_valid_share():
    yaw = np.array([13.0] * 30 + [-80] * 15 + [np.nan] * 15)
    maps = heatmap.represent(motion(yaw, pitch=21.0), {"window": 1.0, "size": 16, "extent": 30.0})
    np.testing.assert_allclose(maps.sum(axis=1), [1, 0.5])
    assert [divmod(int(peak), 16) for peak in maps.argmax(axis=1)] == [(2, 11), (2, 0)]


def test_sequences_of_any_length_are_stored_whole(tmp_path):
    rng = np.random.default_rng(0)
    stored = {str(i): rng.random((1 + i % 7, 3), dtype=np.float32) for i in range(150)}
    stored["3"][1] = np.nan
    write_sequences(tmp_path / "s.parquet", stored.items(), {})
    np.testing.assert_equal(dict(read_sequences(tmp_path / "s.parquet")), stored)
