"""A stage in Snakemake's terms. Snakemake calls these functions with arguments of its naming."""

import json
import os
from collections.abc import Callable, Collection
from functools import cache, partial
from pathlib import Path
from typing import Any

from pydantic_core import to_jsonable_python

from gazeleak.config.schema.root import Config
from gazeleak.dag import costs
from gazeleak.dag.plan import Plan
from gazeleak.dag.stage import File, Stage, in_order

# An input of every rule, and newer than any output. It counts only for jobs that are stale.
CLOCK = ".snakemake/gazeleak/now"
THREAD_POOLS = ("OMP_NUM_THREADS", "OPENBLAS_NUM_THREADS", "MKL_NUM_THREADS")
Flag = Callable[[str], str]


def set_clock(is_main_process: bool) -> None:
    """Only the main process moves the clock, or it could overtake a job that has just ended."""
    Path(CLOCK).mkdir(parents=True, exist_ok=True)
    if is_main_process:
        os.utime(CLOCK)


@cache
def _pending_checks(plan: Plan, targets: frozenset[str]) -> list[File]:
    """The stamps of those checks that this run's targets need, and that have yet to pass."""
    files = [file for target in targets or ["all"] for file in plan.targets.get(target, [])]
    stages = in_order([file.stage for file in files])
    return [stage.stamp for stage in stages if stage.is_check and not stage.is_current()]


def inputs(stage: Stage, plan: Plan, ancient: Flag, workflow: Any) -> Callable[[Any], list[str]]:
    """What a job waits for. `ancient` is Snakemake's, which makes it ignore a file's date.

    Checks and pruned stages can run again without changing anything, so a job that has nothing to
    do does not wait for them. Marking them `ancient` would not do: Snakemake then takes every
    later job for scheduled, and misses those that are stale.

    A stale job also waits for every check of the run, so that no study starts on its own. Only
    the main process sees to that: a job on a cluster's node is not told the run's targets.
    """

    def listed(wildcards: Any) -> list[str]:
        shard, asked = wildcards.get("shard"), workflow.dag_settings
        is_current = stage.is_current(shard) and not (
            asked.forceall or stage.name in asked.forcerun
        )
        is_done = is_current and stage.is_whole(shard)
        paths = [
            # A refusal gives a check's files new dates.
            ancient(path)
            if is_current and file.stage.is_check and file.stage.is_current()
            else path
            for file in [
                *stage.read,
                *(earlier.stamp for earlier in [*stage.before, *stage.checks]),
            ]
            if not (is_done and file.stage.recurs)
            for path in file.paths(shard)
        ]
        if workflow.is_main_process and not (is_current or stage.is_check):
            paths += [file.path for file in _pending_checks(plan, frozenset(asked.targets))]
        return [*dict.fromkeys(paths), ancient(CLOCK) if is_current else CLOCK]

    return listed


def outputs(
    stage: Stage, reported: Collection[str], update: Flag, report: Callable[..., str]
) -> list[str]:
    """Snakemake's `update` keeps an earlier file if the job fails, and its `report` shows one."""

    def flagged(path: str) -> str:
        if path in reported:
            study, kind, name = Path(path).parts[-3:]
            return report(path, category=study, subcategory=kind, labels={"file": name})
        return update(path) if stage.is_check else path

    return [flagged(file.path) for file in [*stage.made, stage.stamp]]


def params(stage: Stage, on_node: bool) -> dict[str, Any]:
    """`on_node`: this process runs a submitted job, whose threads Snakemake may have capped."""

    def count(threads: int) -> int:
        return int(os.environ.get("SLURM_CPUS_PER_TASK", threads)) if on_node else threads

    return {
        "module": stage.module,
        "code": stage.code,
        "settings": to_jsonable_python(stage.settings),
        "pools": lambda wildcards, threads: [f"{pool}={count(threads)}" for pool in THREAD_POOLS],
        "job": lambda wildcards, threads: json.dumps(
            stage.describe(wildcards.get("shard"), count(threads))
        ),
    }


def threads(stage: Stage, cores: int | None) -> int:
    """On one machine: half of the cores, so that other jobs go on beside a long one."""
    return min(8, max(1, (cores or 1) // 2)) if stage.cost.parallel else 1


def resources(stage: Stage, config: Config) -> dict[str, Any]:
    cluster, on_gpu = config.cluster, stage.cost.uses_device and config.device == "cuda"

    def by_attempt(estimate: Callable[..., int]) -> Callable[[Any, int], int]:
        of_stage = partial(estimate, stage.cost, cluster, on_gpu)
        return lambda wildcards, attempt: of_stage(attempt)

    asked = {
        "mem_mb": by_attempt(costs.memory_mb),
        "runtime": by_attempt(costs.minutes),
        # Unlike `threads`, this is not capped at the login node's cores.
        "cpus_per_task": by_attempt(costs.cpus),
        "gpu": int(on_gpu),
        "slurm_account": cluster.account,
        "slurm_partition": (on_gpu and cluster.gpu_partition) or cluster.partition,
    }
    return {name: value for name, value in asked.items() if value}
