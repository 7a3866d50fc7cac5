"""`gazeleak audit` on gaze logs, in which people differ only by a tremor that 30 Hz cannot hold."""

import numpy as np
import pandas as pd
import pytest
from typer.testing import CliRunner

from gazeleak.api import audit_recordings
from gazeleak.cli import app
from gazeleak.config.load import load_config
from gazeleak.table.recordings import read_recordings


@pytest.fixture(scope="module")
def logs(tmp_path_factory):
    folder, rng, rows = tmp_path_factory.mktemp("logs"), np.random.default_rng(0), []
    time = np.arange(12 * 240) / 240
    for person, session in np.ndindex(8, 2):
        tremor = 0.1 * 1.4**person * np.sin(2 * np.pi * 60 * time)
        yaw, pitch = rng.normal(0, 0.2, (2, len(time))).cumsum(axis=1)
        path = folder / f"p{person}" / f"day{session}" / "gaze.csv"
        path.parent.mkdir(parents=True)
        log = pd.DataFrame({"n": 1000 * time, "x": yaw + tremor, "y": pitch, "val": 0})
        log.to_csv(path, index=False)
        rows.append([path.relative_to(folder), f"p{person}", f"day{session}"])
    pd.DataFrame(rows, columns=["path", "person", "session"]).to_csv(
        folder / "all.csv", index=False
    )
    return folder


def audit(*words):
    return CliRunner().invoke(app, ["audit", *map(str, words)])


@pytest.mark.slow
def test_the_log_is_judged_at_its_own_rate(logs, tmp_path):
    options = "--seconds", 1, "--budget", 0.2, "--protocol", "cross_session"
    result = audit(logs / "all.csv", "--out", tmp_path, *options)
    assert result.exit_code == 3, result.output
    assert "16 files of 8 people at 240 Hz, without head pose, in 192 segments" in result.output
    rows = pd.read_csv(tmp_path / "leakage.csv")
    assert set(rows["surface"]) == {"logged"}
    rows = rows[(rows["protocol"] == "cross_session_rotated") & (rows["metric"] == "top1")]
    rates = rows.set_index("attacker")["value"]
    assert rates["highest"] > 0.7 > 0.5 > rates["from_raw"]
    assert pd.read_csv(tmp_path / "verdict.csv")["value"].item() == pytest.approx(rates["highest"])


@pytest.mark.slow
def test_a_protocol_that_cannot_hold_the_window_withholds_a_pass(tmp_path, monkeypatch):
    """Here everyone moves alike, so nothing but the lost protocol stands against a pass."""
    rng, time = np.random.default_rng(1), np.arange(12 * 30) / 30
    for person, session in np.ndindex(20, 2):
        yaw, pitch = rng.normal(0, 1, (2, len(time))).cumsum(axis=1)
        (folder := tmp_path / "logs" / f"p{person}" / f"day{session}").mkdir(parents=True)
        pd.DataFrame({"time": time, "yaw": yaw, "pitch": pitch}).to_csv(folder / "gaze.csv")
    (config := tmp_path / "short.yaml").write_text("streams: {cleaning: {window: 1}}")
    monkeypatch.setattr("gazeleak.table.recordings.WORTH_PROCESSES", 1)
    verdict = audit_recordings(tmp_path / "logs", seconds=6, budget=0.7, configfile=config).verdict
    assert verdict.high < 0.7
    assert (verdict.outcome, verdict.window) == ("undecided", 6)
    assert "too short for that window under segments" in verdict.doubt


def test_a_folder_reads_as_its_manifest(logs):
    listed, found = (read_recordings(p, load_config({}), 2) for p in (logs / "all.csv", logs))
    pd.testing.assert_frame_equal(found.samples, listed.samples)
    np.testing.assert_array_equal(found.logged, listed.logged)
    assert "«all.csv»" in found.notes[0]


@pytest.mark.parametrize(
    ("options", "words"),
    [
        (["--seconds", 0], "--seconds"),
        (["--seconds", 2, "--window", 2], "only one of them"),
        (["--seconds", 60], "cannot be judged"),
        (["--device", "noen"], "The nearest is 'neon'"),
        (["--screen", "1920x1080"], "1920x1080,53x30,60"),
        (["--seconds", 2, "--columns", "x"], "are for tables"),
    ],
)
def test_a_bad_option_is_refused(logs, tmp_path, options, words):
    result = audit(logs / "all.csv", "--out", tmp_path, *options)
    assert result.exit_code == 2
    assert words in result.output
