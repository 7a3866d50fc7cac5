import numpy as np
import pytest

from gazeleak import angles
from gazeleak.config.windows import samples_in_window
from gazeleak.streams.readers.corpus import Stream, Track
from gazeleak.streams.representations import logged
from recordings import corpus_of, index_of, wandering

RATE = 250


def test_a_segment_keeps_its_files_own_samples_and_marks_the_lost_ones():
    time = np.arange(20 * RATE) / RATE
    yaw = 5 * np.sin(time) + 0.2 * np.sin(2 * np.pi * 60 * time)  # 30 Hz cannot hold the tremor
    gaze = angles.to_vectors(yaw, np.cos(time))
    gaze[100:110] = np.nan
    is_written = (time < 2) | (time >= 2.4)
    streams = {
        "a": Stream(Track(time[is_written], gaze[is_written]), "head", None),
        "b": wandering(0, rate=RATE, with_head=False),
    }
    index = index_of(corpus_of(streams))
    assert index.logged_rate == pytest.approx(RATE)
    interval, valid, x, _ = logged.represent(index.logged[0], has_head=False).T
    expected = np.where(is_written, gaze[:, 0], np.nan)[: 5 * RATE]
    np.testing.assert_allclose(x, expected, atol=1e-6)
    np.testing.assert_array_equal(valid, ~np.isnan(expected))
    assert np.flatnonzero(np.isnan(interval)).tolist() == [0, *range(500, 601)]
    assert np.nanmax(np.abs(interval - 1 / RATE)) < 1e-6


@pytest.mark.parametrize(
    ("window", "seconds_each", "size"),
    [("50s", 5, 10), ("50s", 4.999, 10), ("12s", 5, 3), ("0.5s", 5, 1), (7, None, 7)],
)
def test_a_window_in_seconds_is_the_fewest_segments_that_last_so_long(window, seconds_each, size):
    assert samples_in_window(window, seconds_each)[0] == size
