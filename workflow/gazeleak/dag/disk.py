"""How much disk, and how many jobs, a plan needs."""

import shutil
from collections.abc import Iterable
from pathlib import Path

from gazeleak.dag.plan import Plan
from gazeleak.dag.stage import Stage, in_order


def bytes_of(stages: Iterable[Stage]) -> float:
    return sum(stage.cost.disk * max(len(stage.shards), 1) for stage in stages)


def disk_notice(plan: Plan) -> str:
    """An estimate for the default target and for every other, beside what is free."""
    default = in_order([file.stage for file in plan.targets["all"]])
    prunable = bytes_of(stage for stage in plan.stages if stage.prunable)
    missing = bytes_of(stage for stage in default if not stage.is_current())
    folder = Path(plan.folder).absolute()
    free = shutil.disk_usage(next(path for path in (folder, *folder.parents) if path.exists())).free
    sizes = [
        f"{size / 1e9:.1f} GB" for size in (bytes_of(default), bytes_of(plan.stages), prunable)
    ]
    notice = (
        f"gazeleak: about {' and '.join(plan.amounts)}. The default target needs about {sizes[0]} "
        f"of disk, and all targets {sizes[1]}, of which `prune` frees {sizes[2]}."
    )
    warning = f" Only {free / 1e9:.1f} GB is free: set results_dir." if missing > free else ""
    return notice + warning


def work_table(plan: Plan) -> list[str]:
    """For each target: its jobs, those that a cluster would queue or are done, and its disk."""
    lines = [f"{'target':10}{'jobs':>6}{'queued':>8}{'done':>6}{'GB':>8}"]
    for target in ("all", "controls", "defences", "budget", "paper"):
        stages = in_order([file.stage for file in plan.targets.get(target, [])])
        jobs = [(stage, shard) for stage in stages for shard in stage.shards or [""]]
        queued = sum(not stage.cost.local for stage, _ in jobs)
        done = sum(stage.is_current(shard) for stage, shard in jobs)
        if jobs:
            name = "(default)" if target == "all" else target
            lines.append(f"{name:10}{len(jobs):6}{queued:8}{done:6}{bytes_of(stages) / 1e9:8.1f}")
    return lines
