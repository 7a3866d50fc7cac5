"""Run a plan's checks in a scratch folder, and print what they found."""

import logging
import tempfile
import textwrap
from collections.abc import Iterator, Sequence
from importlib import import_module
from pathlib import Path

from gazeleak.check import summary
from gazeleak.config.load import load_files
from gazeleak.dag.disk import disk_notice, work_table
from gazeleak.dag.stage import Stage
from gazeleak.io.errors import InputError, Problems, raise_all
from gazeleak.jobs.runner import Job, finish
from gazeleak.stages.targets import make_plan, plan_results

WIDTH = 100


def check(files: Sequence[Path]) -> None:
    """What passed is described even if something else did not. No result is written."""
    config, problems = load_files(files), Problems()
    with tempfile.TemporaryDirectory() as scratch:
        plan, _ = plan_results(config.model_copy(update={"results_dir": scratch}))
        checks = [stage for stage in plan.stages if stage.is_check and not _downloads(stage)]
        lines = list(summary.describe(list(_run(checks, problems)), config))

    if not problems:
        plan = make_plan(config)
        lines += ["", *work_table(plan), "", disk_notice(plan), "No error was found."]
    for line in lines:
        indent = " " * (len(line) - len(line.lstrip()) + 2)
        print(textwrap.fill(line, WIDTH, subsequent_indent=indent, break_on_hyphens=False))
    raise_all(problems)


def _downloads(stage: Stage) -> bool:
    return stage.job == "fetch_resnet" and stage.context["path"] is None


def _run(checks: Sequence[Stage], problems: list[InputError]) -> Iterator[Stage]:
    """Those that pass. One that reads what a failed one would have written must wait."""
    log = logging.getLogger("gazeleak")
    level = log.level
    log.setLevel(logging.ERROR)  # their notes are printed with the summary
    try:
        for stage in checks:
            if all(earlier.is_current() for earlier in stage.before):
                try:
                    finish(import_module(stage.module).main, Job(**stage.describe(None, 1)))
                except InputError as problem:
                    problems.append(problem)
                else:
                    yield stage
    finally:
        log.setLevel(level)
