"""One invocation of Snakemake: what happens before its jobs are planned, and after they end."""

import os
import shlex
import sys
from collections.abc import Callable
from pathlib import Path
from typing import Any

from snakemake.io import report
from snakemake.logging import logger

from gazeleak.config.home import HOME, PACKAGE
from gazeleak.io.errors import bad_input
from gazeleak.io.exits import BRIEF, escape_unprintable, or_exit
from gazeleak.io.hardware import has_gpu
from gazeleak.plan.costs import GPU_JOBS, JOBS_PER_GPU
from gazeleak.plan.disk import disk_notice
from gazeleak.plan.fingerprinted import Reruns
from gazeleak.plan.messages import logs_of, refuse_old_names, repeat_errors
from gazeleak.plan.plan import Plan
from gazeleak.plan.reporting import hide_folder_at_exit
from gazeleak.plan.tasks.archive import reported
from gazeleak.plan.tasks.figures import files_of, pages_asked, sections
from gazeleak.plan.terminal import Terminal
from gazeleak.plan.unlocking import clear_dead_locks
from gazeleak.plan.warm import WarmStarts


class Session:
    def __init__(self, workflow: Any, plan: Plan) -> None:
        if (paths := workflow.modifier.path_modifier).prefix or paths.modifies_prefixes:
            cause = "gazeleak's paths cannot take a prefix"
            raise bad_input("module", cause, "Set results_dir in the module's config")
        self.workflow, self.plan = workflow, plan
        self.reruns = Reruns(workflow, plan.graph, self._shown)
        self._logs: dict[Path, tuple[int, int]] = {}
        # Another Snakefile may have handlers of its own, which replace ours.
        self.is_main = Path(str(workflow.main_snakefile)).resolve() == HOME / "Snakefile"
        self.terminal = Terminal(workflow, self._conclude) if _is_brief(workflow) else None
        for handler in logger.handlers:
            if self.terminal and handler.name == "DefaultStreamHandler":
                handler.addFilter(self.terminal)

    @property
    def launcher(self) -> str:
        """The start of a command that runs gazeleak's code, with conda's Python if there is one."""
        methods = {str(each) for each in self.workflow.deployment_settings.deployment_method}
        python = "python" if "conda" in methods else sys.executable
        command = shlex.join([python, "-P", str(PACKAGE / "launch.py")])
        return command.replace("{", "{{").replace("}", "}}")

    def take_over(self, rules: Any) -> None:
        """`rules` is the Snakefile's, which knows each rule by the name that it has there."""
        ours = {name: proxy.rule for name, proxy in rules._rules.items()}
        self.reruns.take_over(ours, on_start=lambda: or_exit(self._start, ours))

    def begin(self) -> None:
        WarmStarts(self.workflow, is_quiet=bool(self.terminal)).begin()

    def end(self, has_succeeded: bool) -> None:
        if self.terminal:
            self.terminal.close()
            if has_succeeded:
                self._conclude()
        repeat_errors(self.plan.folder, self._logs)

    def _conclude(self) -> None:
        """Print the first screen of each page that this run asked for, and where the page is."""
        from gazeleak.report.plain_text import summary_lines  # too slow to import with the rules

        escape_unprintable()
        requested, folder = self.reruns.requested(), self.plan.folder
        for page in pages_asked(self.plan):
            if (path := f"{folder}/{page}.html") in requested:
                shown = {n: files_of(self.plan, n, "csv") for n in sections(self.plan, page)}
                print(*summary_lines(shown), f"\nOpen {path}", sep="\n", flush=True)
        if f"{folder}/archive.zip" in requested:
            print(f"The archive is {folder}/archive.zip", flush=True)

    def _start(self, rules: dict[str, Any]) -> None:
        if not self.workflow.is_main_process:
            return
        targets = self.workflow.dag.targetrules
        self.plan.asked = {name for name, rule in rules.items() if rule in targets}
        if self.is_main:
            refuse_old_names(self.workflow)
        clear_dead_locks()
        hide_folder_at_exit(self.plan.folder, self.plan.config.name)
        say = self.terminal.say if self.terminal else logger.info
        say(disk_notice(self.plan))
        self._logs = logs_of(self.plan.folder)
        if (
            self.workflow.local_exec
            and not self.workflow.dryrun
            and self.plan.config.device != "cpu"
            and has_gpu()
        ):
            self._share_gpu(say)

    def _share_gpu(self, say: Callable[[str], None]) -> None:
        """Limit the jobs that use this machine's GPU at once, or say why none will use it."""
        from gazeleak.training.device import gpu_notice  # torch is too slow to import for nothing

        if notice := gpu_notice(self.plan.config.device):
            say(notice)
        elif GPU_JOBS not in self.workflow.global_resources:
            self.workflow.register_resource(GPU_JOBS, JOBS_PER_GPU)

    def _shown(self, path: str) -> Any:
        if not self.workflow.is_main_process or path not in reported(self.plan):
            return path
        study, kind, name = Path(path).parts[-3:]
        return report(path, category=study, subcategory=kind, labels={"file": name})


def _is_brief(workflow: Any) -> bool:
    """Whether `gazeleak run` started this, with no option that asks for Snakemake's own words."""
    shown = workflow.output_settings
    is_asked = shown.dryrun or shown.quiet or shown.printshellcmds or shown.log_handler_settings
    return bool(os.environ.pop(BRIEF, "")) and not is_asked
