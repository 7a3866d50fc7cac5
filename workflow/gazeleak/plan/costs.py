"""What a job is expected to need, and what it therefore asks of a cluster."""

import math
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import cache
from typing import Any

from gazeleak.config.schema.root import Cluster, Config
from gazeleak.io.hardware import has_gpu

BASE_MB = 1500  # Python with torch, and the Snakemake process that runs the job on its node
CUDA_MB = 3000
BASE_MINUTES = 10  # starting up can be slow on a shared file system
MARGIN = 3  # other processors are slower, and a job that is cut off must queue again
MINUTES_PER_CPU = 2  # of work, below which one more CPU is not worth waiting for
GPU_SPEED = 30  # in processor cores; a cautious guess
GPU_JOBS, JOBS_PER_GPU = "gpu_jobs", 4  # a resource, and how much of it one machine has
START_SECONDS, LIKELY_SHARE = 1.0, 0.23  # so that the default run comes to about its measured time


@dataclass(frozen=True)
class Cost:
    """Estimates for one job: the bytes that it holds, its seconds on one core, and its output."""

    memory: float = 5e8
    seconds: float = 30
    disk: float = 1e6
    parallel: bool = False  # more threads help


def expected_seconds(cost: Cost) -> float:
    """A job's likely time on one core. Its cost errs high, since a cluster must not cut it off."""
    return START_SECONDS + (cost.seconds != Cost.seconds) * LIKELY_SHARE * cost.seconds


def wall_seconds(nodes: Sequence[Any], cores: int) -> float:
    """The likely time of these jobs: their work shared out, or else their longest chain."""
    threads, waiting = _threads_of(cores), set(nodes)

    @cache
    def ends(node: Any) -> float:
        speed = threads**0.7 if node.task.cost.parallel else 1
        earlier = (ends(each) for each in node.before if each in waiting)
        return float(max(earlier, default=0) + expected_seconds(node.task.cost) / speed)

    return max(sum(expected_seconds(node.task.cost) for node in nodes) / cores, *map(ends, nodes))


def duration(seconds: float) -> str:
    if seconds < 90:
        return f"{seconds:.0f} s"
    return f"{seconds / 60:.0f} min" if seconds < 5400 else f"{seconds / 3600:.1f} hours"


def _threads_of(cores: int) -> int:
    return min(8, max(1, cores // 2))


def cpus(cost: Cost, cluster: Cluster, on_gpu: bool, attempt: int) -> int:
    wanted = math.ceil(cost.seconds / 60 / MINUTES_PER_CPU)
    first = max(cluster.min_cpus, wanted) if cost.parallel else 1
    return min(cluster.max_cpus, first << (attempt - 1))


def memory_mb(cost: Cost, cluster: Cluster, on_gpu: bool, attempt: int) -> int:
    first = BASE_MB + CUDA_MB * on_gpu + 1.5 * cost.memory / 1e6
    return math.ceil(min(first * 2 ** (attempt - 1), 1000 * cluster.max_memory_gb))


def minutes(cost: Cost, cluster: Cluster, on_gpu: bool, attempt: int) -> int:
    speed = GPU_SPEED if on_gpu else cpus(cost, cluster, on_gpu, attempt=1) ** 0.7
    first = BASE_MINUTES + MARGIN * cost.seconds / 60 / speed
    return math.ceil(min(first * 2 ** (attempt - 1), 60 * cluster.max_hours))


def _cost(workflow: Any, rulename: str, wildcards: Any) -> Cost:
    cost: Cost = workflow.get_rule(rulename).node(dict(wildcards.items())).task.cost
    return cost


def threads(workflow: Any) -> Callable[..., int]:
    """On one machine: half of the cores, so that other jobs go on beside a long one."""
    most = _threads_of(workflow.resource_settings.cores or 1)
    return lambda wildcards, rulename: most if _cost(workflow, rulename, wildcards).parallel else 1


def resources(workflow: Any, config: Config, uses_device: bool) -> dict[str, Any]:
    """A rule's `resources:`, each estimated for the job and the attempt."""
    cluster, on_gpu = config.cluster, uses_device and config.device == "cuda"

    def by(estimate: Callable[..., int]) -> Callable[..., int]:
        return lambda wildcards, attempt, rulename: estimate(
            _cost(workflow, rulename, wildcards), cluster, on_gpu, attempt
        )

    def per_cpu(wildcards: Any, attempt: int, rulename: str) -> int | None:
        """Slurm's executor would prefer a site's memory per CPU to ours, so ours is restated."""
        settings = workflow.resource_settings
        given = settings._parsed_overwrite_resources.get(rulename, {})
        if "mem_mb_per_cpu" not in settings._parsed_default_resources or "mem_mb" in given:
            return None
        total, count = (by(each)(wildcards, attempt, rulename) for each in (memory_mb, cpus))
        return math.ceil(total / count)

    asked = {
        "mem_mb": by(memory_mb),
        "mem_mb_per_cpu": per_cpu,
        "runtime": by(minutes),
        # Unlike `threads`, this is not capped at the login node's cores.
        "cpus_per_task": by(cpus),
        "gpu": int(on_gpu),
        GPU_JOBS: int(uses_device and config.device != "cpu" and has_gpu()),
        "slurm_account": cluster.account,
        "slurm_partition": (on_gpu and cluster.gpu_partition) or cluster.partition,
    }
    return {name: value for name, value in asked.items() if value}
