"""Run a plan's checks in a scratch folder, and print what they found."""

import logging
import tempfile
import textwrap
from collections.abc import Iterator, Sequence
from pathlib import Path

from gazeleak.commands.check_summary import describe
from gazeleak.config.load import load_files
from gazeleak.io.errors import InputError, Problems, bad_input, raise_all
from gazeleak.io.sequences import read_sequences
from gazeleak.plan.disk import disk_notice, jobs_of, work_table
from gazeleak.plan.graph import Node
from gazeleak.plan.loading import load_plan
from gazeleak.plan.runs import StreamsRun
from gazeleak.streams.ranges import angles_of, draw_angles

WIDTH = 100


def check(files: Sequence[Path], plot: Path | None = None) -> None:
    """What passed is described even if something else did not. No result is written."""
    config, problems = load_files(files), Problems()
    if plot and plot.suffix not in (".png", ".pdf"):
        raise bad_input("--plot", f"{plot} is not the name of a picture", "End it in .png or .pdf")
    with tempfile.TemporaryDirectory() as scratch:
        plan = load_plan(config.model_copy(update={"results_dir": scratch}))
        nodes = jobs_of(plan, "all", "controls", "defences")
        checks = [node for node in nodes if node.task.is_check and not _downloads(node)]
        passed = list(_run(checks, problems))
        lines, seconds = list(describe(passed, config)), None
        for node in (
            n for n in passed if n.rule.name == "index_segments" and n.wildcards["run"] == "streams"
        ):
            segments = [steps for _, steps in read_sequences(Path(node.outputs["clean"][0]))]
            seconds = sum(map(len, segments)) / config.streams.cleaning.rate
            if plot:
                draw_angles(angles_of(segments[0]), config.streams.cleaning.rate, plot)
                lines.append(f"  {plot} shows the first segment")
    if not problems:
        plan = load_plan(config)
        if seconds and isinstance(streams := plan.runs["streams"], StreamsRun):
            streams.set_seconds(seconds)
        lines += ["", *work_table(plan), "", disk_notice(plan), "No error was found."]
    for line in lines:
        indent = " " * (len(line) - len(line.lstrip()) + 2)
        print(textwrap.fill(line, WIDTH, subsequent_indent=indent, break_on_hyphens=False))
    raise_all(problems)


def _downloads(node: Node) -> bool:
    local = {"fetch_resnet": "path", "fetch_backbone": "folder"}.get(node.rule.name)
    return local is not None and node.task.context[local] is None


def _run(checks: Sequence[Node], problems: list[InputError]) -> Iterator[Node]:
    """The checks that pass. One that reads what a failed one would have written must wait."""
    log = logging.getLogger("gazeleak")
    level = log.level
    log.setLevel(logging.ERROR)  # their notes are printed with the summary
    try:
        for node in checks:
            if all(Path(earlier.stamp).exists() for earlier in node.before):
                try:
                    node.job().finish()
                except InputError as problem:
                    problems.append(problem)
                else:
                    yield node
    finally:
        log.setLevel(level)
