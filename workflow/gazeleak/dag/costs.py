"""What a job is expected to need, and what it therefore asks of a cluster."""

import math
from dataclasses import dataclass

from gazeleak.config.schema.root import Cluster

BASE_MB = 1500  # Python with torch, and the Snakemake process that runs the job on its node
CUDA_MB = 3000
BASE_MINUTES = 10  # starting up can be slow on a shared file system
MARGIN = 3  # other processors are slower, and a job that is cut off must queue again
MINUTES_PER_CPU = 2  # of work, below which one more CPU is not worth waiting for
GPU_SPEED = 30  # in processor cores; a cautious guess


@dataclass(frozen=True)
class Cost:
    """Estimates for one job: the bytes that it holds, its seconds on one core, and its output."""

    memory: float = 0
    seconds: float = 0
    disk: float = 0
    parallel: bool = False  # more threads help
    uses_device: bool = False
    local: bool = False  # too small to be worth a place in the queue


LOCAL = Cost(memory=5e8, seconds=30, disk=1e6, local=True)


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
