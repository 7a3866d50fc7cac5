"""Warm starts: on one machine, jobs are forked from a process that has done their imports.

Importing torch and the other libraries takes longer than most jobs do. A warm job is still a
process of its own, with the log and the benchmark that its rule's shell command would give it.
"""

import atexit
import multiprocessing
import os
import signal
import subprocess
import sys
import threading
from collections.abc import Callable, Sequence
from contextlib import nullcontext, suppress
from functools import wraps
from inspect import signature
from multiprocessing import connection, forkserver
from multiprocessing.process import BaseProcess
from typing import Any

from snakemake.benchmark import benchmarked
from snakemake.exceptions import RuleException

from gazeleak.config.home import PACKAGE
from gazeleak.io.jobs import run_forked
from gazeleak.plan.code_hash import modules_used
from gazeleak.plan.costs import GPU_JOBS
from gazeleak.plan.fingerprinted import job_environment
from gazeleak.plan.graph import Node

COLD = "GAZELEAK_COLD"  # in the environment, it makes every job run its shell command
FEWEST_JOBS = 4


class WarmStarts:
    """`is_quiet` keeps the jobs' output off the screen."""

    def __init__(self, workflow: Any, is_quiet: bool) -> None:
        self.workflow, self.is_quiet = workflow, is_quiet
        self._server: Any = forkserver._forkserver
        # Starting a process reads the exit status of any that has ended, and a status that two
        # threads read at once is lost to one of them.
        self._children = threading.Lock()

    def begin(self) -> None:
        """Call it once the jobs are planned. It changes nothing where a fork would not be safe."""
        workflow = self.workflow
        if sys.platform != "linux" or os.environ.get(COLD) or not workflow.local_exec:
            return
        if workflow.dryrun or workflow.touch or workflow.deployment_settings.deployment_method:
            return
        jobs = [job for job in workflow.dag.needrun_jobs() if hasattr(job.rule, "node")]
        nodes = [job.rule.node(job.wildcards_dict) for job in jobs]
        # A check starts at once, so that bad input is not kept waiting for torch.
        nodes = [node for node in nodes if not node.task.is_check]
        if len(nodes) >= FEWEST_JOBS:
            with suppress(OSError):  # as when the temporary folder's name is too long for a socket
                self._serve(nodes)
                for rule in {node.rule for node in nodes}:
                    rule.run_func = self._warmed(rule.run_func, rule)

    def _serve(self, nodes: Sequence[Node]) -> None:
        addresses = {address for node in nodes for address in node.code}
        # A forked process imports the main module again, which for us is Snakemake's.
        forkserver.set_forkserver_preload(["snakemake.cli", *sorted(modules_used(*addresses))])
        before = dict(os.environ)
        paths = filter(None, [str(PACKAGE.parent), before.get("PYTHONPATH")])
        os.environ.update(job_environment(1), PYTHONPATH=os.pathsep.join(paths), PYTHONSAFEPATH="1")
        try:
            forkserver.ensure_running()
        finally:
            os.environ.clear()
            os.environ.update(before)
        atexit.register(self._stop)

    def _stop(self) -> None:
        """The server may still be importing. It is waited for, so that `time` counts its jobs."""
        os.kill(self._server._forkserver_pid, signal.SIGTERM)
        self._server._stop()

    def _warmed(self, cold: Callable[..., None], rule: Any) -> Callable[..., None]:
        @wraps(cold)
        def run(*arguments: Any) -> None:
            given = signature(cold).bind(*arguments).arguments
            # Thread pools are sized as they are imported, and CUDA does not survive a fork.
            is_plain = given["threads"] == 1 and not given["resources"].get(GPU_JOBS)
            is_check = rule.node(dict(given["wildcards"].items())).task.is_check
            if is_check or not is_plain or not self._run(given):
                cold(*arguments)

        return run

    def _run(self, given: dict[str, Any]) -> bool:
        """False if the job could not be forked."""
        file, record = given["params"].job, given["bench_record"]
        reader, writer = multiprocessing.Pipe(duplex=False)
        gate, holder = multiprocessing.Pipe(duplex=False)
        environment = os.environ | job_environment(1) | {"TMPDIR": given["resources"].tmpdir}
        job = multiprocessing.get_context("forkserver").Process(
            target=run_forked, args=(file, gate, writer, environment)
        )
        with reader, holder:
            with writer, gate:
                if not self._fork(job):
                    return False
            with benchmarked(job.pid, record) if record is not None else nullcontext():
                holder.close()  # the job waits for this, or it could end before it is watched
                shown = subprocess.DEVNULL if self.is_quiet else None
                copied = subprocess.run(
                    ["tee", given["log"][0]], stdin=reader.fileno(), stdout=shown
                )
                connection.wait([job.sentinel])
        with self._children:
            job.join()
        if status := job.exitcode or copied.returncode:
            raise RuleException(f"CalledProcessError: the job {file} ended with status {status}.")
        return True

    def _fork(self, job: BaseProcess) -> bool:
        """A server that has died is not replaced, since the next would lack its environment."""
        with self._children, suppress(OSError, EOFError):
            flags = os.WEXITED | os.WNOHANG | os.WNOWAIT
            if not os.waitid(os.P_PID, self._server._forkserver_pid, flags):
                job.start()
        return job.pid is not None
