"""The time and peak memory of a process, and of each job of a plan."""

import json
import os
import re
import subprocess
import sys
import time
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
    "u = resource.getrusage(resource.RUSAGE_CHILDREN); "
    "print('used', u.ru_utime + u.ru_stime, u.ru_maxrss)"
)


@dataclass(frozen=True)
class Usage:
    seconds: float  # of processor time, start-up included
    memory: float  # the peak of resident bytes
    waited: float = 0  # seconds by the clock

    def __str__(self) -> str:
        return f"{self.seconds:.1f} s, {self.memory / 1e9:.2f} GB"


def run_module(
    module: str,
    *arguments: str,
    folder: Path | None = None,
    environment: Mapping[str, str] = dict.fromkeys(THREAD_POOLS, "1"),
    profiler: Sequence[str] = (),
) -> Usage:
    """On one thread, unless another `environment` is given."""
    command = [*profiler, sys.executable, "-c", REPORTER, sys.executable, "-m", module, *arguments]
    started, settings = time.monotonic(), {**os.environ, **environment}
    ran = subprocess.run(command, cwd=folder, env=settings, capture_output=True, text=True)
    if not (used := re.search(r"used (\S+) (\d+)", ran.stdout)):
        raise RuntimeError(f"{module} failed:\n{ran.stderr[-3000:]}")
    seconds, peak = map(float, used.groups())
    return Usage(
        seconds, peak * (1 if sys.platform == "darwin" else 1024), time.monotonic() - started
    )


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
