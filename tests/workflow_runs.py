"""Running the workflow in a scratch folder: as a user does, or faster, in this process."""

import hashlib
import os
import re
import shutil
import subprocess
import sys
from contextlib import chdir
from dataclasses import dataclass
from pathlib import Path

import pandas as pd
import yaml

from gazeleak.config.home import HOME, PACKAGE
from gazeleak.config.load import load_config, merge
from gazeleak.plan.disk import jobs_of
from gazeleak.plan.loading import load_plan

ONE_EPOCH = {"epochs": 1, "batch_size": 16}
QUICK = {"epochs": 2, "batch_size": 16}
EYES = {"people": 12, "frames": 24, "training_frames": 8, "size": [48, 32]}
TINY = {
    "lensless": {
        "shards": 2,
        "tensors": {"probe_size": 8, "encoder_size": 16},
        "mae": {"depth": 1, "decoder_width": 32, "pretrain": ONE_EPOCH, "finetune": ONE_EPOCH},
        "gspl": {"channels": [8], "train": ONE_EPOCH},
        "bottleneck": {"train": ONE_EPOCH},
        "audit": {"seeds": [0, 1]},
        "controls": {"resnet_weights": None, "tiles": {"windows": [1, 4, 25], "trials": 2}},
    },
    "streams": {
        "labels": {"min_events": 1, "min_recordings": 1},
        "encoders": {"channels": 12, "hidden": 8, "embedding": 8, "pretrain": QUICK, "head": QUICK},
        "audit": {"seeds": [55, 777], "protocols": ["segments"], "attackers": ["linear"]},
    },
    "attackers": {
        "mlp": {"hidden": 32, "max_epochs": 20},
        "forest": {"trees": 5},
        "dynamics": {"kernels": 16},
    },
    "statistics": {"draws": 1000},
}


def named(log):
    """A job's name from its log, as in `simulate.000`, or `simulate.000@noisy` in a variant."""
    folder, _, job = log.removesuffix(".log").rpartition("/logs/")
    variant = folder.partition("/variants/")[2]
    return job.replace("/", ".") + (f"@{variant}" if variant else "")


def planned_jobs(settings, *targets):
    """By name, every job that the targets need, in an order in which they can run."""
    plan = load_plan(load_config(settings))
    plan.asked = targets
    nodes = jobs_of(plan, *targets or ["all"])
    for node in nodes:
        node.job()  # which reads the user's files, and so needs their folder
    prefix = {node: "streams:" * node.folder.endswith("/streams") for node in nodes}
    return {prefix[node] + named(node.log): node for node in nodes}


def copy_checkout(folder):
    """A fresh copy of gazeleak, whose library is returned."""
    for part in ("workflow", "config", "resources", "envs"):
        shutil.copytree(HOME / part, folder / part, copy_function=shutil.copyfile)
    shutil.copyfile(HOME / "Snakefile", folder / "Snakefile")
    return folder / "workflow"


@dataclass(frozen=True)
class Project:
    folder: Path
    config: dict
    library: Path = PACKAGE.parent

    @property
    def results(self):
        return self.folder / "results" / "mine"

    def settings(self, changes=None):
        return merge(merge(TINY, self.config), changes or {})

    @property
    def checked(self):
        return load_config(self.settings())

    def jobs(self, *targets, changes=None):
        with chdir(self.folder):
            return planned_jobs({"name": "mine", **self.settings(changes)}, *targets)

    def build(self, *targets, changes=None, without=(), threads=1):
        """The same jobs as Snakemake's, without starting Python for each."""
        nodes = self.jobs(*targets, changes=changes).values()
        with chdir(self.folder):
            for node in nodes:
                if node.rule.name not in without and not node.is_current():
                    node.job(threads if node.task.cost.parallel else 1).finish()
        return self

    def start(self, *arguments, changes=None, env=None):
        """`gazeleak run` in a process group of its own, with stdout and stderr together."""
        (self.folder / "mine.yaml").write_text(yaml.safe_dump(self.settings(changes)))
        return subprocess.Popen(
            [sys.executable, "-m", "gazeleak", "run", *arguments, "--configfile", "mine.yaml"],
            cwd=self.folder,
            env={**os.environ, "PYTHONPATH": str(self.library), **(env or {})},
            stdout=subprocess.PIPE,
            stderr=subprocess.STDOUT,
            text=True,
            start_new_session=True,
        )

    def run(self, *arguments, **options):
        with self.start(*arguments, **options) as process:
            output, _ = process.communicate()
        return subprocess.CompletedProcess(process.args, process.returncode, output)

    def finish(self, *arguments, **options):
        ran = self.run(*arguments, **options)
        assert ran.returncode == 0, ran.stdout[-4000:]
        return ran.stdout

    def planned(self, *arguments, changes=None):
        """The jobs that a run would start."""
        output = self.finish(*arguments, "--dry-run", changes=changes)
        return set(map(named, re.findall(r"^ +log: (.*)", output, re.MULTILINE)))

    def table(self, study, name):
        return pd.read_csv(self.results / study / "tables" / f"{name}.csv")

    def tables(self):
        paths = self.results.glob("*/tables/[!.]*")
        return {path.relative_to(self.results).as_posix(): path.read_text() for path in paths}

    def checksums(self):
        return {
            path: hashlib.sha256(path.read_bytes()).hexdigest()
            for path in self.results.rglob("*")
            if path.is_file() and path.suffix not in (".log", ".tsv")
        }
