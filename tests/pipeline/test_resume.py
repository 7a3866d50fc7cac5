import json
import os
import re
import signal
import subprocess
import sys
import time
import zipfile
from dataclasses import replace
from itertools import product
from pathlib import Path

import pytest
import timm
import torch
from safetensors.torch import save_file

from gazeleak.archive import checksums
from gazeleak.config.home import PACKAGE
from gazeleak.config.load import merge
from gazeleak.config.schema.defences import LenslessDefences, TraceDefences
from gazeleak.io.tensors import read_bundle
from gazeleak.lensless.synthetic import dataset
from gazeleak.plan import unlocking
from workflow_runs import EYES, Project

TESTS = Path(__file__).parents[1]
TWO_EPOCHS = {"epochs": 2}
TWO_FOLDS = ["cross_session"]  # which is quicker than the four or five of other protocols
SWEPT = {"sensor_binning": [2], "adversarial": [1]}
SMALL = {
    "lensless": {
        "shards": 1,
        "synthetic": EYES | {"people": 10, "frames": 8, "sessions": 2},
        "mae": {"pretrain": TWO_EPOCHS, "finetune": TWO_EPOCHS},
        "audit": {"protocols": TWO_FOLDS, "attackers": ["linear"], "seeds": [0]},
        "controls": {"protocols": TWO_FOLDS, "gspl_seeds": 2, "tiles": {"windows": [2]}},
        "variants": {
            "noisy": {"optics": {"noise": 0.1}, "surfaces": ["lensless"]},
            "cropless": {"optics": {"measurements": "captured"}, "surfaces": ["crop"]},
            "pretrained": {"mae": {"pretrained": "backbone"}, "surfaces": ["crop"]},
        },
        "surfaces": {"logged": {"table": "logged.csv"}, "ours": {"model": "resumed_model:embed"}},
    },
    "budget": {"surfaces": {"logged": 0.9}},
    "streams": {
        "shards": 2,
        "synthetic": {"people": 4, "sessions": 2, "segments": 2, "actions": 2},
        "audit": {"protocols": TWO_FOLDS, "seeds": [0]},
        "surfaces": {"means": {"model": "resumed_model:describe"}},
    },
    "defences": {
        "window": 1,
        "lensless": dict.fromkeys(LenslessDefences.model_fields) | SWEPT,
        "streams": dict.fromkeys(TraceDefences.model_fields) | {"temporal": [3]},
    },
}
TARGETS = ["all", "controls", "budget", "defences", "fetch"]


def bring_files(folder):
    (folder / "resumed_model.py").write_text(
        "embed = lambda x: x.mean(axis=(2, 3))\ndescribe = lambda trace, rate: trace[0, :2]\n"
    )
    torch.manual_seed(0)
    backbone = timm.create_model("test_resnet")
    timm.models._hub.save_for_hf(backbone, folder / "backbone", safe_serialization=True)
    people = dataset.people_of(Project(folder, SMALL).checked.lensless.synthetic)
    rows = [
        f"{name},{session},{i},{(i * i + n) % 7}.5\n"
        for (n, name), session, i in product(enumerate(people), ("s1", "s2"), range(8))
    ]
    (folder / "logged.csv").write_text("".join(["person,session,frame,value\n", *rows]))


@pytest.fixture(scope="module")
def unbroken(tmp_path_factory):
    folder = tmp_path_factory.mktemp("unbroken")
    bring_files(folder)
    resnet = timm.create_model("resnet18")
    resnet(torch.rand(2, 3, 32, 32))  # which moves its statistics, as training would
    save_file(resnet.state_dict(), folder / "resnet.safetensors")
    weights = {"lensless": {"controls": {"resnet_weights": str(folder / "resnet.safetensors")}}}
    not_compared = ["draw_figure", "write_page"]  # and slow
    yield Project(folder, merge(SMALL, weights)).build(*TARGETS, without=not_compared)
    sys.modules.pop("resumed_model")


@pytest.mark.slow
def test_every_job_survives_a_full_disk_and_kills(unbroken, tmp_path):
    (tmp_path / "project.json").write_text(json.dumps(unbroken.config))
    bring_files(tmp_path)
    threads = {"OMP_NUM_THREADS": "1"}  # or it would not be safe to fork
    ran = subprocess.run(
        [sys.executable, TESTS / "mishaps.py", tmp_path, *TARGETS, "archive"],
        env={**os.environ, **threads, "PYTHONPATH": str(PACKAGE.parent)},
        capture_output=True,
        text=True,
    )
    assert ran.returncode == 0, ran.stdout + ran.stderr
    kills = json.loads(ran.stdout.splitlines()[-1])
    tasks = "".join(path.read_text() for path in (PACKAGE / "plan" / "tasks").glob("*.py"))
    jobs = set(re.findall(r'"(\w+\.[\w.]+:\w+)"', tasks))
    assert set(kills) == jobs
    assert min(kills.values()) >= 2
    broken = replace(unbroken, folder=tmp_path)
    assert broken.tables() == unbroken.tables()
    assert checksums.verify(broken.results / "archive.zip")[1] == []
    with zipfile.ZipFile(broken.results / "archive.zip") as archive:
        name = "lensless/tables/leakage.csv"
        assert archive.read(name).decode() == unbroken.tables()[name]
    for path in unbroken.results.glob("*/models/*"):
        weights, again = (
            read_bundle(p.results / path.relative_to(unbroken.results))[0]
            for p in (unbroken, broken)
        )
        assert all((weights[name] == again[name]).all() for name in weights), path
    assert not list(broken.results.rglob(".partial.*")) + list(broken.results.rglob(".resume.*"))


@pytest.mark.slow
def test_one_command_finishes_a_run_that_was_killed(unbroken, tmp_path):
    """Snakemake dies with its jobs, and leaves its lock and its marks of incomplete files."""
    project = replace(unbroken, folder=tmp_path)
    study, table = project.results / "lensless", "results/mine/lensless/tables/training.csv"
    for sign in ("logs/index_frames.log", "logs/simulate/000.log", "models/.resume.mae_*"):
        with project.start(table) as process:
            while not list(study.glob(sign)):
                assert process.poll() is None, process.stdout.read()
                time.sleep(0.005)
            os.killpg(process.pid, signal.SIGKILL)
        assert list((tmp_path / ".snakemake" / "locks").iterdir())
    assert "continuing after epoch" in project.finish(table, "--verbose")
    assert (tmp_path / table).read_text() == (unbroken.folder / table).read_text()


def test_the_lock_of_a_live_run_or_of_another_machine_stays(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    unlocking.RUNNING.parent.mkdir(parents=True)
    unlocking.LOCKS.mkdir()
    lock = unlocking.LOCKS / "0.output.lock"
    lock.write_text("results/mine/lensless/.stamps/simulate.000.json")
    unlocking.RUNNING.write_text("another machine")
    unlocking.clear_dead_locks()  # and this process now counts as a live run
    assert lock.exists()
    unlocking.RUNNING.write_text(unlocking.socket.gethostname())
    unlocking.clear_dead_locks()
    assert lock.exists()
