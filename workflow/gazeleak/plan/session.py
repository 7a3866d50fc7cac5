"""One invocation of Snakemake: what happens before its jobs are planned, and after they end."""

import shlex
import sys
from pathlib import Path
from typing import Any

from snakemake.io import report
from snakemake.logging import logger

from gazeleak.config.home import HOME, PACKAGE
from gazeleak.io.errors import bad_input
from gazeleak.io.exits import or_exit
from gazeleak.plan.disk import disk_notice
from gazeleak.plan.fingerprinted import Reruns
from gazeleak.plan.messages import logs_of, refuse_old_names, repeat_errors
from gazeleak.plan.plan import Plan
from gazeleak.plan.reporting import hide_folder_at_exit
from gazeleak.plan.tasks.archive import reported
from gazeleak.plan.unlocking import clear_dead_locks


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

    def end(self) -> None:
        repeat_errors(self.plan.folder, self._logs)

    def _start(self, rules: dict[str, Any]) -> None:
        if not self.workflow.is_main_process:
            return
        targets = self.workflow.dag_settings.targets
        self.plan.asked = {name for name, rule in rules.items() if rule.name in targets}
        if self.is_main:
            refuse_old_names(self.workflow)
        clear_dead_locks()
        hide_folder_at_exit(self.plan.folder, self.plan.config.name)
        logger.info(disk_notice(self.plan))
        self._logs = logs_of(self.plan.folder)

    def _shown(self, path: str) -> Any:
        if not self.workflow.is_main_process or path not in reported(self.plan):
            return path
        study, kind, name = Path(path).parts[-3:]
        return report(path, category=study, subcategory=kind, labels={"file": name})
