"""The target `budget`: the verdict on each surface that has a budget, from the ladder's attacks."""

from collections.abc import Callable, Collection

from gazeleak.config.protocols import both_forms
from gazeleak.config.surfaces import derived_from
from gazeleak.dag.plan import Plan
from gazeleak.dag.stage import File, pick
from gazeleak.stages.panel import budgets_of, judged_protocols
from gazeleak.stages.presentation import tabulate


def judge(
    plan: Plan, study: str, surfaces: Collection[str], attacks: Callable[[str], list[File]]
) -> list[File]:
    """`attacks` gives all the stored attacks on a surface."""
    config = plan.config
    if not (budgets := budgets_of(config, study, surfaces)):
        return []
    tables = tabulate(
        plan,
        study,
        f"judge_{study}_budget",
        "judge_budget",
        {"table": "budget"},
        settings={
            "budgets": budgets,
            "protocols": both_forms(judged_protocols(config, study)),
            **pick(config.budget, "window"),
            **pick(config, "statistics"),
        },
        inputs={
            f"scores:{name}": [file for read in derived_from(study, name) for file in attacks(read)]
            for name in budgets
        },
    )
    return list(tables.values())
