"""The time and peak memory of a process, and of each job of a plan."""

import json
import os
import subprocess
import sys
from collections.abc import Mapping, Sequence
from dataclasses import asdict, dataclass
from pathlib import Path
from typing import Any

from gazeleak.config.load import load_config
from gazeleak.plan.disk import jobs_of
from gazeleak.plan.fingerprinted import THREAD_POOLS
from gazeleak.plan.graph import Node
from gazeleak.plan.loading import load_plan

MEMORY_LIMIT = 4e9
# A child's peak starts at its parent's size, so a small Python stands between the two.
REPORTER = (
    "import resource, subprocess, sys; subprocess.run(sys.argv[1:], stdout=2, check=True); "
    "u = resource.getrusage(resource.RUSAGE_CHILDREN); print(u.ru_utime + u.ru_stime, u.ru_maxrss)"
)


@dataclass(frozen=True)
class Usage:
    seconds: float  # of processor time, start-up included
    memory: float  # the peak of resident bytes

    def __str__(self) -> str:
        return f"{self.seconds:.1f} s, {self.memory / 1e9:.2f} GB"


def run_module(module: str, *arguments: str) -> Usage:
    """On one thread."""
    command = [sys.executable, "-c", REPORTER, sys.executable, "-m", module, *arguments]
    environment = os.environ | dict.fromkeys(THREAD_POOLS, "1")
    ran = subprocess.run(command, env=environment, capture_output=True, text=True)
    if ran.returncode:
        raise RuntimeError(f"{module} failed:\n{ran.stderr[-3000:]}")
    seconds, peak = map(float, ran.stdout.split())
    return Usage(seconds, peak * (1 if sys.platform == "darwin" else 1024))


def run_jobs(changes: Mapping[str, Any], folder: Path, wanted: Sequence[str]) -> dict[str, Usage]:
    """Run the wanted jobs and those before them. A job is named as in `represent.raw`.

    A name stands for all of its shards. Their times add up, and their memory does not.
    """
    plan = load_plan(load_config({**changes, "results_dir": str(folder), "device": "cpu"}))
    files = [path for node in jobs_of(plan, "all") if _name(node) in wanted for path in node.made]
    usages: dict[str, Usage] = {}
    folder.mkdir(parents=True, exist_ok=True)
    for node in plan.graph.needed_for(files):
        (folder / "job.json").write_text(json.dumps(asdict(node.job())))
        job = run_module("gazeleak.launch", str(folder / "job.json"))
        before = usages.get(_name(node), Usage(0, 0))
        usages[_name(node)] = Usage(before.seconds + job.seconds, max(before.memory, job.memory))
    return usages


def _name(node: Node) -> str:
    return node.name.removesuffix(f".{node.wildcards.get('shard')}")
