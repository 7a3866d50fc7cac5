"""How fingerprints decide what Snakemake runs. This file relies on Snakemake's internals.

A rule with the parameter `job` is taken over: its jobs rerun when their stamps are stale, and never
for a file's date or for Snakemake's own records. All other rules behave as they always do.
"""

import json
import os
from collections.abc import Callable, Iterable, Mapping
from dataclasses import asdict
from functools import cache, cached_property, partial
from typing import Any

from snakemake.io import _IOFile, flag, is_callable
from snakemake.iocontainers import InputFiles, OutputFiles, Params
from snakemake.rules import Rule

from gazeleak.config.home import HOME
from gazeleak.io.atomic import write_text
from gazeleak.io.checksums import CACHES, digest
from gazeleak.io.exits import or_exit
from gazeleak.plan.graph import Graph, Node

THREAD_POOLS = ("OMP_NUM_THREADS", "OPENBLAS_NUM_THREADS", "MKL_NUM_THREADS")
KEEP_FREED = {"MALLOC_TOP_PAD_": str(2**27)}  # or a tenth of a job's time goes on asking for memory


def job_environment(threads: int) -> dict[str, str]:
    return KEEP_FREED | dict.fromkeys(THREAD_POOLS, str(threads))


class Undated(_IOFile):  # type: ignore[misc]
    """An input that is never newer than an output. Unlike an `ancient` one, it passes reruns on."""

    __slots__ = ()

    async def is_newer(self, time: float) -> bool:
        return False


class FingerprintedRule(Rule):  # type: ignore[misc]
    own_name: str  # a workflow that uses ours as a module may give it another
    reruns: "Reruns"

    def node(self, wildcards: Mapping[str, str]) -> Node:
        node = self.reruns.graph.node(self, wildcards)
        assert node, wildcards
        return node

    def files_of(self, item: Any, wildcards: Mapping[str, str]) -> Any:
        """The paths that one entry under `input:` or `output:` stands for."""
        if isinstance(item, list):
            return [path for each in item for path in self.files_of(each, wildcards)]
        if is_callable(item):
            return self.apply_input_function(item, wildcards, raw_exceptions=True)[0]
        return [str(item.apply_wildcards(wildcards))]

    def is_producer(self, requested_output: str) -> bool:
        node = or_exit(self.reruns.graph.producer, str(requested_output))
        return bool(node and node.rule is self)

    def expand_input(self, wildcards: Mapping[str, str], groupid: Any = None) -> Any:
        paths = or_exit(self.reruns.inputs, self.node(wildcards))
        return InputFiles(Undated(path, self) for path in paths), {}, {}, False

    def expand_output(self, wildcards: Mapping[str, str]) -> Any:
        node = self.node(wildcards)
        files = OutputFiles(_IOFile(self._flagged(node, p), self) for p in [*node.made, node.stamp])
        return files, {file: file for file in files}

    def expand_params(
        self, wildcards: Mapping[str, str], input: Any, output: Any, job: Any, **_: Any
    ) -> Any:
        """The job's description goes into a file, which is named by its contents."""
        threads = job.threads
        if self.workflow.remote_exec:  # where Snakemake may have capped them at the login node's
            threads = int(os.environ.get("SLURM_CPUS_PER_TASK", threads))
        described = asdict(self.node(wildcards).job(threads))
        if not (file := CACHES / "jobs" / f"{digest(described)}.json").exists():
            write_text(file, json.dumps(described))
        environment = [f"{name}={value}" for name, value in job_environment(threads).items()]
        return Params(fromdict={"job": str(file), "environment": environment}), []

    def _flagged(self, node: Node, path: str) -> Any:
        """Snakemake's `update` keeps an earlier file if the job fails."""
        flagged = self.reruns.show(path)
        return flag(flagged, "update") if node.task.is_check else flagged


class Reruns:
    """`show` may flag a file for Snakemake's report."""

    def __init__(self, workflow: Any, graph: Graph, show: Callable[[str], str]) -> None:
        self.workflow, self.graph, self.show = workflow, graph, show
        self.may_run = cache(self._may_run)

    def take_over(self, rules: Mapping[str, Any], on_start: Callable[[], None]) -> None:
        """`on_start` runs once the targets are known, and before any job is planned."""
        for name, rule in rules.items():
            if "job" in rule.params.keys():  # noqa: SIM118 (it is a list)
                rule.__class__, rule.own_name, rule.reruns = FingerprintedRule, name, self
                rule.conda_env = rule.conda_env or str(HOME / "envs" / "environment.yaml")
                self.graph.rules.append(rule)

        def prepare(method: Any, *arguments: Any, **options: Any) -> None:
            method(*arguments, **options)
            self._ignore_records()
            on_start()

        self.workflow._prepare_dag = partial(prepare, self.workflow._prepare_dag)

    def inputs(self, node: Node) -> list[str]:
        """What Snakemake is told that a job reads. A stale job is forced to run."""
        if not self.workflow.is_main_process:
            return list(node.producers)
        checks = self._pending_checks
        if node.is_stale:
            self.workflow.dag.forcefiles.update(node.made)
        if not self.may_run(node):
            # A check or a pruned job can run again without changing anything.
            return [
                path
                for path, earlier in node.producers.items()
                if not (earlier and earlier.recurs and not earlier.is_settled)
            ]
        # No study starts before all input has passed. Later jobs wait through the first ones.
        waits = any(earlier.is_stale and not earlier.task.is_check for earlier in node.before)
        if node.is_stale and not (node.task.is_check or waits):
            return list(dict.fromkeys([*node.producers, *checks]))
        return list(node.producers)

    def requested(self, but: Any = None) -> list[str]:
        """The files that this run's targets ask for, apart from the rule `but`."""
        dag = self.workflow.dag
        rules = [rule for rule in dag.targetrules if rule is not but]
        lists = [rule.output or rule.expand_input({})[0] for rule in rules]
        return sorted({str(path) for paths in [dag.targetfiles, *lists] for path in paths})

    def _may_run(self, node: Node) -> bool:
        dag = self.workflow.dag
        is_forced = node.rule in dag.forcerules or not dag.forcefiles.isdisjoint(node.vouches_for)
        earlier = (each for each in node.before if not each.recurs or each.is_settled)
        return is_forced or not node.is_settled or any(map(self.may_run, earlier))

    @cached_property
    def _pending_checks(self) -> list[str]:
        """A file of each check that this run needs and that has yet to pass, last in its line."""
        nodes = self.graph.needed_for(self.requested())
        pending = [node for node in nodes if node.task.is_check and node.is_stale]
        return [node.made[0] for node in pending if not any(node in n.before for n in pending)]

    def _ignore_records(self) -> None:
        """Snakemake's records and its check of clocks do not apply to our jobs."""
        records, dag = self.workflow.persistence, self.workflow.dag

        def unless_ours(method: Any, job: Any, *more: Any, **options: Any) -> Any:
            return () if job.rule in self.graph.rules else method(job, *more, **options)

        async def incomplete(method: Any, job: Any) -> Iterable[Any]:
            return [] if job.rule in self.graph.rules else await method(job)

        async def after_job(method: Any, job: Any, outputs: Any) -> None:
            if job.rule not in self.graph.rules:
                await method(job, outputs)
            elif self.workflow.touch:
                job.rule.node(job.wildcards_dict).job().write_stamp()

        for name in ("params_changed", "input_changed", "code_changed", "software_stack_changed"):
            setattr(records, name, partial(unless_ours, getattr(records, name)))
        records.incomplete = partial(incomplete, records.incomplete)
        dag.check_output_mtime = partial(after_job, dag.check_output_mtime)
