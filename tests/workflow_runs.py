"""Running the workflow in a scratch folder: as a user does, or faster, in this process."""

import hashlib
import os
import re
import subprocess
import sys
from contextlib import chdir
from dataclasses import dataclass
from importlib import import_module
from pathlib import Path

import pandas as pd
import yaml

from gazeleak.config.home import PACKAGE
from gazeleak.config.load import load_config, merge
from gazeleak.dag.stage import in_order
from gazeleak.jobs.runner import Job, finish
from gazeleak.stages.targets import make_plan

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


def jobs_of(plan, targets):
    """(stage, shard) for every job that the targets need, in an order in which they can run."""
    stages = in_order([file.stage for target in targets for file in plan.targets[target]])
    return [(stage, shard) for stage in stages for shard in stage.shards or [None]]


def run_job(stage, shard):
    finish(import_module(stage.module).main, Job(**stage.describe(shard, 1)))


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

    def plan(self, changes=None):
        with chdir(self.folder):
            return make_plan(load_config({"name": "mine", **self.settings(changes)}))

    def jobs(self):
        return jobs_of(self.plan(), ["all"])

    def build(self, *targets, changes=None, without=()):
        """The same jobs as Snakemake's, without starting Python for each."""
        with chdir(self.folder):
            for stage, shard in jobs_of(self.plan(changes), targets or ["all"]):
                if stage.job not in without and not stage.is_current(shard):
                    run_job(stage, shard)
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
        """The rules that a run would start."""
        output = self.finish(*arguments, "--dry-run", changes=changes)
        return set(re.findall(r"^(?:local)?rule (\w+):", output, re.MULTILINE)) - {"all"}

    def table(self, study, name):
        return pd.read_csv(self.results / study / "tables" / f"{name}.csv")

    def tables(self):
        paths = self.results.glob("*/tables/[!.]*")
        return {path.relative_to(self.results).as_posix(): path.read_text() for path in paths}

    def checksums(self):
        return {
            path: hashlib.sha256(path.read_bytes()).hexdigest()
            for path in self.results.rglob("*")
            if path.is_file() and path.suffix != ".log"
        }
