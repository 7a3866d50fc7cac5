"""The files that each target asks for."""

from collections.abc import Callable
from pathlib import Path
from typing import Any

from gazeleak.io.errors import InputError
from gazeleak.io.exits import or_exit
from gazeleak.plan.plan import Plan
from gazeleak.plan.tasks.archive import page_files, pages
from gazeleak.plan.tasks.figures import PAGES, pages_beside

NO_VARIANTS = "the config has no variants. Name some in lensless.variants or streams.variants."
NO_BUDGETS = "the config has no budgets. Name some in budget.surfaces."


def files_of(plan: Plan, target: str) -> list[str]:
    """Nothing, if the config rules the target out."""
    if target in ("archive", "paper"):
        shown = (path for page in pages(plan) for path in page_files(plan, page))
        return [*dict.fromkeys(shown), f"{plan.folder}/archive.zip"]
    if target == "budget":
        return [
            path for name in plan.studies for path in plan.runs[name].files("tables/budget.csv")
        ]
    if target == "fetch":
        names = "downloads/resnet18.safetensors", "downloads/backbone.safetensors"
        return list({path: None for run in plan.runs.values() for path in run.files(*names)})
    if target in ("lensless", "streams"):
        return [p for p in page_files(plan, "report") if p.startswith(f"{plan.folder}/{target}/")]
    if target == "report":
        return [f"{plan.folder}/report.html"]
    return page_files(plan, "report" if target == "all" else target)


def _relinked(plan: Plan) -> list[str]:
    """Pages that were made earlier, and that can link to a new one with no further work."""
    paths = (f"{plan.folder}/{page}.html" for page in pages_beside(plan))
    nodes = (plan.graph.producer(path) for path in paths if Path(path).exists())
    return [
        node.made[0]
        for node in filter(None, nodes)
        if all(
            not each.is_stale and (each.is_settled or each.task.prunable)
            for each in plan.graph.needed_for(node.producers)
        )
    ]


def target(plan: Plan, name: str) -> Callable[[Any], list[str]]:
    """An input function for a target, which must not quietly do nothing when its study is off."""

    def inputs() -> list[str]:
        if not (files := files_of(plan, name)) and name != "fetch":
            study = "streams" if name == "streams" else "lensless"
            if name in ("budget", "variants"):
                raise InputError(NO_BUDGETS if name == "budget" else NO_VARIANTS)
            raise InputError(f"the study '{study}' is off. Set {study}.enabled to true.")
        # A stale check or shard is put right too, though the jobs after it may not need it.
        stale = [node for node in plan.graph.needed_for(files) if node.recurs and node.is_stale]
        kept = [path for node in stale for path in node.made[:1] if Path(path).exists()]
        return [*files, *kept, *(_relinked(plan) if name in PAGES or name == "all" else [])]

    return lambda wildcards: or_exit(inputs)
