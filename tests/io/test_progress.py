import logging
import time

from gazeleak.io import progress as module


def test_a_loop_within_a_loop_logs_plain_lines(monkeypatch, caplog):
    monkeypatch.setattr(module, "SECONDS_BETWEEN_LINES", 0.001)
    with caplog.at_level(logging.INFO):
        for _ in module.progress(range(2), "folds"):
            for _ in module.progress(range(2), "batches"):
                time.sleep(0.005)
    assert {line.split(":")[0] for line in caplog.messages} == {"folds", "batches"}


def test_a_command_prints_its_progress(monkeypatch, capsys):
    monkeypatch.setattr(module, "SECONDS_BETWEEN_LINES", 0.001)
    with module.printed_progress():
        for _ in module.progress(range(2), "reading files"):
            time.sleep(0.005)
    assert "reading files: 1 of 2" in capsys.readouterr().err
