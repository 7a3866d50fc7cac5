"""What `./run` asks pip to install. The environment's Python is a script that records it."""

import os
import subprocess

import pytest

from gazeleak.config.home import HOME

PYTHON = """#!/usr/bin/env bash
cd "$(dirname "$0")/.."
[[ $2 == pip ]] || exit 0
case $3 in
show) [[ -e has_torch ]] ;;
uninstall) rm -f has_torch ;;
install)
    asked=$(for word in "${@:4}"; do cat -- "$word" 2>/dev/null || echo "$word"; done)
    echo "$asked" >>installed
    if grep -q '^torch==' <<<"$asked"; then touch has_torch; fi ;;
esac
"""


@pytest.fixture
def installs(tmp_path):
    """Calls `./run`, and gives the packages that it asked for."""
    (tmp_path / "bin").mkdir()
    (tmp_path / "bin" / "python").write_text(PYTHON)
    (tmp_path / "bin" / "python").chmod(0o755)

    def run(*arguments, torch=""):
        (tmp_path / "installed").write_text("")
        environment = {**os.environ, "GAZELEAK_VENV": str(tmp_path), "GAZELEAK_TORCH": torch}
        subprocess.run([HOME / "run", *arguments], env=environment, check=True, capture_output=True)
        lines = (tmp_path / "installed").read_text().splitlines()
        return {line.partition(";")[0] for line in lines if "==" in line}

    return run


def names(pins):
    return {pin.partition("==")[0] for pin in pins}


def test_development_tools_come_only_with_the_tests(installs):
    first = names(installs())
    assert {"torch", "torchvision", "timm", "snakemake"} <= first
    assert not {"ruff", "mypy", "pytest"} & first
    assert not installs("audit")
    assert {"ruff", "mypy", "pytest"} <= names(installs("test"))
    assert not installs("test")


def test_a_torch_that_is_already_there_is_kept(installs, tmp_path):
    (tmp_path / "has_torch").touch()
    installed = names(installs())
    assert {"timm", "snakemake"} <= installed
    assert not {"torch", "torchvision"} & installed


def test_a_named_torch_replaces_the_pinned_one_and_outlasts_an_upgrade(installs, tmp_path):
    installs()
    own = "torch==2.10.0 torchvision==0.25.0"
    assert {pin for pin in installs(torch=own) if pin.startswith("torch")} == set(own.split())
    assert not installs(torch=own)
    (tmp_path / ".gazeleak").write_text("the pins of an earlier release")
    upgraded = names(installs())
    assert "snakemake" in upgraded
    assert "torch" not in upgraded
