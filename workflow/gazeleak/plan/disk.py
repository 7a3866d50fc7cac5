"""How much disk, and how many jobs, a plan needs."""

import shutil
from collections.abc import Iterable
from pathlib import Path

from gazeleak.plan.graph import Node
from gazeleak.plan.plan import Plan
from gazeleak.plan.runs import StreamsRun
from gazeleak.plan.targets import files_of


def jobs_of(plan: Plan, *targets: str) -> list[Node]:
    """Every job that the targets need, in an order in which they can run."""
    return plan.graph.needed_for(path for target in targets for path in files_of(plan, target))


def bytes_of(nodes: Iterable[Node]) -> float:
    return sum(node.task.cost.disk for node in nodes)


def disk_notice(plan: Plan) -> str:
    """An estimate for the default target and for every other, beside what is free."""
    default, every = jobs_of(plan, "all"), jobs_of(plan, "all", "controls", "defences", "budget")
    folder = Path(plan.folder).absolute()
    free = shutil.disk_usage(next(path for path in (folder, *folder.parents) if path.exists())).free
    parts = default, every, [node for node in every if node.task.prunable]
    sizes = [f"{bytes_of(nodes) / 1e9:.1f} GB" for nodes in parts]
    amounts = [
        f"{run.seconds / 3600:.1f} hours of recordings"
        if isinstance(run := plan.runs[study], StreamsRun)
        else f"{run.survey.frames:,} frames"
        for study in plan.studies
    ]
    notice = (
        f"gazeleak: about {' and '.join(amounts)}. The default target needs about {sizes[0]} "
        f"of disk, and all targets {sizes[1]}, of which `prune` frees {sizes[2]}."
    )
    missing = bytes_of(node for node in default if not Path(node.stamp).exists())
    warning = f" Only {free / 1e9:.1f} GB is free: set results_dir." if missing > free else ""
    return notice + warning


def work_table(plan: Plan) -> list[str]:
    """For each target: its jobs, those that a cluster would queue or are done, and its disk."""
    lines = [f"{'target':10}{'jobs':>6}{'queued':>8}{'done':>6}{'GB':>8}"]
    for target in ("all", "controls", "defences", "budget", "paper"):
        if nodes := jobs_of(plan, target, *(["controls"] if target == "paper" else [])):
            queued = sum(not node.rule.ruleinfo.localrule for node in nodes)
            done = sum(not node.is_stale for node in nodes)
            name = "(default)" if target == "all" else target
            lines.append(f"{name:10}{len(nodes):6}{queued:8}{done:6}{bytes_of(nodes) / 1e9:8.1f}")
    return lines
