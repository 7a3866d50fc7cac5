"""A job that is forked from a warm process behaves as one that starts a new Python."""

import json
import os
import sys

import pandas as pd
import pytest

from workflow_runs import EYES, Project

pytestmark = [
    pytest.mark.slow,
    pytest.mark.skipif(sys.platform != "linux", reason="only Linux forks its jobs"),
]
MODEL = """
import json, os, signal, sys, time
import numpy as np

held = []

def describe(angles, rate):
    print("in the model", flush=True)
    about = {"parent": open(f"/proc/{os.getppid()}/cmdline").read(), **os.environ}
    json.dump(about, open("about.json", "w"))
    if os.environ.get("DIE"):
        os.kill(os.getpid(), signal.SIGKILL)
    if not held:
        held.append(np.ones(100_000_000))
        time.sleep(1.5)
    return np.nanstd(angles, axis=0)[:2]
"""
CONFIG = {
    "lensless": {"enabled": False},
    "streams": {
        "synthetic": {"people": 4, "recordings": 1, "segments": 6},
        "surfaces": {"own": {"model": "model:describe"}},
    },
}


def run(folder, **environment):
    folder.mkdir()
    (folder / "model.py").write_text(MODEL)
    (folder / "sklearn.py").write_text("raise SystemExit('a file of the user hid a library')")
    project = Project(folder, CONFIG)
    wanted = ("surfaces/own", "surfaces/raw", "surfaces/heatmap", "surfaces/engineered")
    jobs = project.jobs().values()
    targets = [n.made[0] for n in jobs if any(f"{name}." in n.made[0] for name in wanted)]
    ran = project.run(*targets, "--cores", "1", env=environment)
    return project, ran, json.loads((folder / "about.json").read_text()), targets


def test_a_warm_job_has_the_results_the_log_and_the_benchmark_of_a_cold_one(tmp_path):
    warm, ran, about, targets = run(tmp_path / "warm")
    cold, _, about_cold, _ = run(tmp_path / "cold", GAZELEAK_COLD="1")
    assert ran.returncode == 0, ran.stdout
    assert "forkserver" in about["parent"]
    assert "forkserver" not in about_cold["parent"]
    for name in ("OMP_NUM_THREADS", "PYTHONPATH", "PYTHONSAFEPATH", "TMPDIR"):
        assert about.get(name) == about_cold.get(name)
    for path in targets:
        assert (warm.folder / path).read_bytes() == (cold.folder / path).read_bytes()
    (log,) = warm.results.glob("streams/logs/*/own.log")
    assert "in the model" in log.read_text()
    assert "in the model" not in ran.stdout
    (benchmark,) = warm.results.glob("streams/benchmarks/*/own.tsv")
    assert pd.read_csv(benchmark, sep="\t")["max_rss"].item() > 750  # MiB; the model holds 763


def test_a_warm_job_that_is_killed_fails_the_run(tmp_path):
    project, ran, about, _ = run(tmp_path / "killed", DIE="1")
    assert "forkserver" in about["parent"]
    assert ran.returncode == 1
    assert "own.log" in ran.stdout
    assert "Traceback" not in ran.stdout
    assert not list(project.results.glob("streams/.stamps/*own*.json"))


# A pause that a busy machine can impose on one of Snakemake's threads, while the others go on.
STALLING = """
import pkgutil, time, traceback
from pathlib import Path

owner, name, caller = {}
usual = getattr(pkgutil.resolve_name(owner), name)

def stalled(*arguments):
    if any(frame.name == caller for frame in traceback.extract_stack()):
        Path("stalled").touch()
        time.sleep(0.7)
    return usual(*arguments)

setattr(pkgutil.resolve_name(owner), name, stalled)
"""


@pytest.mark.parametrize(
    "stall",
    [
        ("multiprocessing.forkserver", "read_signed", "join"),
        ("snakemake.benchmark:BenchmarkTimer", "__init__", "benchmarked"),
    ],
    ids=["before its exit status is read", "before its benchmark starts"],
)
def test_a_job_that_succeeds_does_not_fail_the_run_when_snakemake_stalls(tmp_path, stall):
    (tmp_path / "site").mkdir()
    (tmp_path / "site" / "sitecustomize.py").write_text(STALLING.format(stall))
    lensless = {"synthetic": EYES, "shards": 8}
    project = Project(tmp_path, {"lensless": lensless, "streams": {"enabled": False}})
    jobs = [node for node in project.jobs().values() if node.rule.name == "preprocess"]
    paths = os.pathsep.join(map(str, [project.library, tmp_path / "site"]))
    project.finish(*(node.made[0] for node in jobs), "--cores", "3", env={"PYTHONPATH": paths})
    assert (tmp_path / "stalled").exists()
    assert len(jobs) >= 8
    assert all((tmp_path / node.stamp).is_file() for node in jobs)
