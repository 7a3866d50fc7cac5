import subprocess
import sys

import pytest
from typer.testing import CliRunner

from gazeleak.cli import app
from gazeleak.config.home import HOME


def test_init_writes_the_defaults_and_overwrites_nothing(tmp_path):
    path = tmp_path / "mine.yaml"
    assert CliRunner().invoke(app, ["init", str(path)]).exit_code == 0
    assert "psf: contour" in path.read_text()
    path.write_text("edited")
    assert CliRunner().invoke(app, ["init", str(path)]).exit_code == 2
    assert path.read_text() == "edited"


@pytest.mark.parametrize(
    ("text", "words"),
    [
        (None, "no such config file"),
        ("name: Zoë", "cannot be read as UTF-8"),
        ("", "it holds no keys"),
        ("lensless:\n  shards: 2\n optics: 1\n", "line 3: it is not YAML"),
        (
            "lensless: {shards: 2}\nlensless: {shards: 3}\n",
            "line 2: the key 'lensless' is given twice",
        ),
    ],
)
def test_a_broken_config_file_is_refused_by_name(tmp_path, text, words):
    if text is not None:
        (tmp_path / "mine.yaml").write_text(text, encoding="cp1252")
    command = [
        sys.executable,
        "-m",
        "gazeleak",
        "run",
        "-n",
        "--configfile",
        tmp_path / "mine.yaml",
    ]
    ran = subprocess.run(command, cwd=HOME / "workflow", capture_output=True, text=True)
    assert ran.returncode == 2
    assert ran.stderr.startswith(f"gazeleak: error: {tmp_path / 'mine.yaml'}")
    assert words in ran.stderr
