"""The time and peak memory of a process, and of each job of a plan."""

import json
import os
import subprocess
import sys
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from gazeleak.config.load import load_config
from gazeleak.dag.rules import THREAD_POOLS
from gazeleak.dag.stage import in_order
from gazeleak.stages.targets import plan_results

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


def run_stages(
    changes: Mapping[str, Any], folder: Path, wanted: Sequence[str]
) -> Iterator[tuple[str, Usage]]:
    """Run the wanted stages and those before them. Shards' times add up; their memory does not."""
    plan, _ = plan_results(load_config({**changes, "results_dir": str(folder), "device": "cpu"}))
    by_name = {stage.name: stage for stage in plan.stages}
    for stage in in_order([by_name[name] for name in wanted]):
        for file in [*stage.made, stage.stamp]:
            Path(file.path).parent.mkdir(parents=True, exist_ok=True)
        shards: list[str | None] = [*stage.shards] or [None]
        jobs = [run_module(stage.module, json.dumps(stage.describe(s, 1))) for s in shards]
        yield stage.name, Usage(sum(job.seconds for job in jobs), max(job.memory for job in jobs))
