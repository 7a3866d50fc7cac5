"""Bad input as the last thing on the screen, after Snakemake's own account of the failure."""

import io
import sys
from collections.abc import Callable, Sequence
from pathlib import Path
from typing import Any, NoReturn, TypeVar

from gazeleak.dag.plan import Plan
from gazeleak.dag.stage import in_order
from gazeleak.io.errors import (
    BAD_INPUT_EXIT,
    BUDGET_EXITS,
    BUDGET_MARK,
    ERROR_MARK,
    SHOWN_PROBLEMS,
    InputError,
)

T = TypeVar("T")
ARCHIVING = ("archive", "paper")


def escape_unprintable() -> None:
    """A name that the terminal's encoding lacks must not end a command, and change its status."""
    if isinstance(sys.stdout, io.TextIOWrapper):
        sys.stdout.reconfigure(errors="backslashreplace")


def or_exit(function: Callable[..., T], *arguments: Any, most: int = SHOWN_PROBLEMS) -> T:
    """Call a function; if it refuses its input, say why and exit without a traceback."""
    try:
        return function(*arguments)
    except InputError as error:
        _exit([f"{ERROR_MARK}{line}" for line in error.shown(most)])


def target_files(plan: Plan, target: str, workflow: Any = None) -> Callable[[Any], list[str]]:
    """An input function for a target, which must not quietly do nothing when its study is off."""

    def inputs(wildcards: Any) -> list[str]:
        if target == "variants" and "lensless" in plan.targets and target not in plan.targets:
            _exit([f"{ERROR_MARK}the config has no variants. Name some in lensless.variants."])
        if target == "budget" and not plan.targets[target]:
            _exit([f"{ERROR_MARK}the config has no budgets. Name some in budget.surfaces."])
        if target not in plan.targets:
            study = "streams" if target == "streams" else "lensless"
            _exit([f"{ERROR_MARK}the study '{study}' is off. Set {study}.enabled to true."])
        files = plan.targets[_archive(target, workflow) if target in ARCHIVING else target]
        stamps = [stage.stamp for stage in in_order([file.stage for file in files]) if stage.recurs]
        return list(dict.fromkeys(path for file in [*files, *stamps] for path in file.paths()))

    return inputs


def _archive(target: str, workflow: Any) -> str:
    """An archive waits for the further targets that are named with it."""
    asked = {target, *workflow.dag_settings.targets}
    asked |= {"controls"} if "paper" in asked else set()
    return " ".join(["archive", *(name for name in ("controls", "defences") if name in asked)])


def other_targets(plan: Plan, workflow: Any) -> Callable[[Any], list[str]]:
    """An input function for `prune`, which must not delete what another target is reading."""
    by_rule = {stage.name: stage.stamp.paths() for stage in plan.stages}

    def files(target: str, wildcards: Any) -> list[str]:
        if target in by_rule:
            return by_rule[target]
        return [target] if "/" in target else target_files(plan, target, workflow)(wildcards)

    def inputs(wildcards: Any) -> list[str]:
        targets = sorted(set(workflow.dag_settings.targets) - {"prune"})
        return [path for target in targets for path in files(target, wildcards)]

    return inputs


def repeat_errors(results: str, since: float) -> None:
    """If a job of this run refused its input or a budget, say so again and exit to match."""
    logs = [log for log in Path(results).glob("**/logs/*.log") if log.stat().st_mtime >= since]
    lines = [
        line
        for log in sorted(logs)
        for line in log.read_text(encoding="utf-8", errors="replace").splitlines()
        if line.startswith((ERROR_MARK, BUDGET_MARK))
    ]
    if any(line.startswith(ERROR_MARK) for line in lines):
        _exit(["", *dict.fromkeys(lines)])
    for outcome, status in BUDGET_EXITS.items():
        if any(line.startswith(BUDGET_MARK + outcome) for line in lines):
            _exit(["", *lines], status)


def _exit(lines: Sequence[str], status: int = BAD_INPUT_EXIT) -> NoReturn:
    print(*lines, sep="\n", file=sys.stderr)
    sys.exit(status)
