"""Opt-in, as root, after .ci/packages: GAZELEAK_SLURM=1 ./run test -k slurm"""

import io
import os
import shutil
import subprocess
import sys
import tempfile
import time
from dataclasses import replace
from pathlib import Path

import pandas as pd
import pytest
import yaml

from gazeleak.config.home import HOME
from gazeleak.config.load import merge
from gazeleak.io.tensors import read_bundle
from slurm_node import CONFIG, ask, slurm_node
from workflow_runs import EYES, Project

pytestmark = pytest.mark.skipif(not os.environ.get("GAZELEAK_SLURM"), reason="set GAZELEAK_SLURM=1")
SMALL = {
    "lensless": {"shards": 1, "synthetic": EYES, "audit": {"protocols": ["blocks"]}},
    "streams": {"synthetic": {"people": 4, "sessions": 1, "segments": 4, "actions": 2}},
    "cluster": {"account": "lab", "partition": "eyes", "min_cpus": os.cpu_count() + 1},
}


@pytest.fixture
def slurm():
    if CONFIG.exists():
        pytest.skip(f"{CONFIG} belongs to a Slurm that is not ours")
    with tempfile.TemporaryDirectory() as home, slurm_node(Path(home)):  # sockets need short paths
        yield


def test_a_run_through_slurm_gives_the_tables_of_a_local_run(slurm, tmp_path):
    (tmp_path / "local").mkdir()
    # Other threads round differently, and training makes that enough to change a prediction.
    local = Project(tmp_path / "local", SMALL).build(threads=min(SMALL["cluster"]["min_cpus"], 8))
    remote = replace(local, folder=tmp_path / "scratch")
    settings = local.settings({"results_dir": str(tmp_path / "scratch" / "results")})
    (tmp_path / "mine.yaml").write_text(yaml.safe_dump(settings))
    site = ["--default-resources", "mem_mb_per_cpu=10"]  # which must not replace our estimates
    command = ["snakemake", "--cores", "all", "--profile", "slurm", *site]
    ran = subprocess.run(
        [*command, "--configfile", tmp_path / "mine.yaml"],
        cwd=HOME,
        env={**os.environ, "PATH": f"{Path(sys.executable).parent}:{os.environ['PATH']}"},
        stdout=subprocess.PIPE,
        stderr=subprocess.STDOUT,
        text=True,
    )
    assert ran.returncode == 0, ran.stdout[-6000:]
    assert remote.tables().keys() == local.tables().keys()
    for name, text in local.tables().items():
        if name.endswith(".csv"):  # NumPy's threads may still differ
            ours, theirs = (pd.read_csv(io.StringIO(t)) for t in (remote.tables()[name], text))
            pd.testing.assert_frame_equal(ours, theirs, atol=0.01, rtol=0.01, obj=name)

    listed = ask("sacct", "--allocations", "--parsable2", "--format=State,Account,Partition,NCPUS")
    jobs, cpus = pd.read_csv(io.StringIO(listed), sep="|"), SMALL["cluster"]["min_cpus"]
    assert jobs.iloc[:, :3].drop_duplicates().to_numpy().tolist() == [["COMPLETED", "lab", "eyes"]]
    assert len(jobs) == sum(not job.rule.ruleinfo.localrule for job in local.jobs().values())
    assert "10M" not in ask("sacct", "--allocations", "--format=ReqMem").split()
    assert set(jobs["NCPUS"]) == {1, min(cpus, 8)}
    log = (remote.results / "lensless" / "logs" / "train_encoder" / "mae_gaze.log").read_text()
    assert f"on {min(cpus, 8)} threads" in log


def test_training_that_runs_out_of_time_is_retried_with_more_and_ends_alike(slurm, tmp_path):
    lensless = {"mae": {"pretrain": {"epochs": 60}}}
    config = merge(SMALL, {"lensless": lensless, "cluster": {"min_cpus": 1}})
    (tmp_path / "local").mkdir()
    local, remote = Project(tmp_path / "local", config), Project(tmp_path, config)
    model = Path("results/mine/lensless/models/mae_pretrain.safetensors")
    local.finish(model, "--cores", "1")
    shutil.copytree(local.results, remote.results)
    (tmp_path / model).unlink()

    with remote.start(model, "--verbose", "--profile", "slurm") as process:
        while not list((tmp_path / model).parent.glob(".resume.*")):
            assert process.poll() is None, process.stdout.read()
            time.sleep(0.02)
        # Held still, so that it is sure to outlast the shortest limit that Slurm has.
        job = ask("squeue", "--noheader", "--format=%i").strip()
        ask("scancel", "--signal=STOP", job)
        first = ask("squeue", "--noheader", "--format=%l", "--jobs", job).strip()
        ask("scontrol", "update", f"JobId={job}", "TimeLimit=1")
        output, _ = process.communicate()
    assert process.returncode == 0, output[-6000:]

    listed = ask(
        "sacct", "--allocations", "--parsable2", "--format=State,NCPUS,ReqMem,TimelimitRaw"
    )
    jobs = pd.read_csv(io.StringIO(listed), sep="|").tail(2)
    assert jobs["State"].tolist() == ["TIMEOUT", "COMPLETED"]
    assert jobs["NCPUS"].tolist() == [1, 2]
    before, after = jobs["ReqMem"].str.rstrip("M").astype(int)
    assert after == pytest.approx(2 * before, abs=1)
    assert jobs["TimelimitRaw"].iloc[1] == pytest.approx(2 * int(first.partition(":")[0]), abs=1)
    log = (remote.results / "lensless" / "logs" / "train_encoder" / "mae_pretrain.log").read_text()
    assert "continuing after epoch" in log
    weights, again = (read_bundle(project.folder / model)[0] for project in (local, remote))
    assert all((weights[name] == again[name]).all() for name in weights)
