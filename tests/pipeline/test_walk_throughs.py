"""The commands of the README and of both walk-throughs, as they are written, on small data."""

import re
import shlex
import subprocess
import sys

import numpy as np
import pandas as pd
import pytest
import yaml

from eyes import rendered
from gazeleak.config.home import HOME
from gazeleak.config.load import merge
from gazeleak.config.schema.defences import LenslessDefences, TraceDefences
from logs import QUICK, write_logs
from trees import save
from workflow_runs import TINY

pytestmark = pytest.mark.slow
COMMANDS = ("check", "audit", "compare", "plan", "protect", "convert", "verify", "redraw")
SMALL = merge(TINY, yaml.safe_load((HOME / ".ci" / "small.yaml").read_text()))
SMALL = merge(SMALL, {"lensless": {"controls": {"protocols": ["blocks"]}}})
SMALL["defences"] = {
    "lensless": dict.fromkeys(LenslessDefences.model_fields) | {"gaussian": [5]},
    "streams": dict.fromkeys(TraceDefences.model_fields),
}


def follow(page, folder):
    """Save each config that the page names, run each command, and return what they printed."""
    text, printed = (HOME / page).read_text().replace("\\\n", ""), []
    (folder / "small.yaml").write_text(yaml.safe_dump({**SMALL, "name": "demo"}))
    (folder / "quick.yaml").write_text(QUICK)
    for name, block in re.findall(r"```yaml\n# (\S+)\n(.*?)```", text, re.DOTALL):
        (folder / name).write_text(yaml.safe_dump(merge(SMALL, yaml.safe_load(block))))
    for line in re.findall(r"^\./run\b(?! test| quick)(.*)", text, re.MULTILINE):
        words = shlex.split(re.sub(r"--seconds \d+", "--seconds 5", line), comments=True)
        if not set(words[:1]) & set(COMMANDS):
            words = ["run", *words, *["--configfile", "small.yaml"] * ("--configfile" not in words)]
            words += ["--executor", "local"] * ("slurm" in words)  # test_slurm.py has a real one
        words += ["--configfile", "quick.yaml"] * ("--seconds" in words)
        command = [sys.executable, "-m", "gazeleak", *words]
        ran = subprocess.run(command, cwd=folder, capture_output=True, text=True)
        has_verdict = "Verdict: " in ran.stdout and ran.returncode in (3, 4)
        assert ran.returncode == 0 or has_verdict, (line, ran.stdout[-2000:], ran.stderr[-2000:])
        printed.append(ran.stderr + ran.stdout)
    return printed


@pytest.fixture
def folder(tmp_path):
    write_logs(tmp_path, range(8), 21).rename(tmp_path / "recordings.csv")
    write_logs(tmp_path, range(20, 26), 21).rename(tmp_path / "others.csv")
    return tmp_path


def test_the_readme(folder):
    samples, frames = rendered({"gallery": 6}, frames=8, sessions=1, size=[48, 32])
    paths = [f"{number}.png" for number in range(len(frames))]
    for path, frame in zip(paths, frames, strict=True):
        save(folder / path, frame if frame.dtype == np.uint8 else (255 * frame).astype(np.uint8))
    people = samples["person"].to_numpy()
    pd.DataFrame({"path": paths, "person": people}).to_csv(folder / "frames.csv", index=False)
    spots = np.pad(np.random.default_rng(0).random((40, 40)) > 0.98, 10)
    save(folder / "psf.png", 255 * spots.astype(np.uint8))
    rng = np.random.default_rng(0)
    values = pd.DataFrame(rng.normal(size=(240, 3))).add_prefix("emb_")
    values.assign(person=np.arange(240) // 12).to_csv(folder / "embeddings.csv", index=False)
    first, *others = follow("README.md", folder)
    assert len(others) >= 6
    assert len(first.splitlines()) <= 150
    assert max(map(len, first.splitlines())) <= 200
    assert re.search(r"It should take about \d+", first)
    assert first.endswith("Open results/demo/report.html\n")
    assert 'href="defences.html"' in (folder / "results" / "demo" / "report.html").read_text()


def test_the_engineers_walk_through(folder):
    printed = follow("docs/engineer.md", folder)
    assert sum("Verdict: " in each for each in printed) >= 2
    assert (folder / "protected" / "filter.h").is_file()


def test_the_researchers_walk_through(folder):
    printed = follow("docs/researcher.md", folder)
    assert any("1 of 1 steps" in each for each in printed)
    assert "match the archive's list" in printed[-1]


def test_the_quick_run_gives_a_whole_report(tmp_path):
    command = [sys.executable, "-m", "gazeleak", "run", "quick"]
    ran = subprocess.run(command, cwd=tmp_path, capture_output=True, text=True)
    assert ran.stdout.endswith("Open results/quick/report.html\n"), ran.stderr[-2000:]
    for study in ("lensless", "streams"):
        assert (tmp_path / "results" / "quick" / study / "tables" / "leakage.csv").is_file()
        assert list((tmp_path / "results" / "quick" / study / "figures").glob("*.pdf"))
