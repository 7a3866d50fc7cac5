"""What `gazeleak run` prints: the plan, its progress, and then the findings or the failure.

It stands between Snakemake and the screen alone, so Snakemake's own log file stays whole.
"""

import logging
import sys
import threading
import time
from collections import Counter
from collections.abc import Callable, Mapping
from pathlib import Path
from typing import Any

from tqdm import tqdm

from gazeleak.io.errors import ERROR_MARK
from gazeleak.plan.costs import duration, expected_seconds, wall_seconds
from gazeleak.plan.graph import Node

STAGES = {  # by how a rule's name starts
    "reading input": ("index_", "clean_", "render_", "assign_", "read_", "fetch_"),
    "storing what crosses each boundary": (
        "extract_",
        "represent",
        "reconstruct",
        "split_",
        "apply_",
    ),
    "simulating the camera": ("prepare_psf", "simulate", "preprocess", "learn_inverse"),
    "training": ("train_", "fit_ridge"),
    "attacking": ("fit_", "run_panel"),
    "trying defences": ("sweep_",),
    "drawing and writing": ("pick_", "draw_", "typeset_", "write_"),
    "measuring": ("",),
}
LINES = 10  # of progress, without a terminal
LOG_LINES = 8  # of a job that failed
WIDEST = 200
# What Snakemake says after any failure, which adds nothing to the job's own log.
AFTERMATH = (
    *("RuleException:\nCalledProcessError", "Exiting because", "Shutting down"),
    "WorkflowError:\nAt least one job",
)


class Terminal(logging.Filter):
    """`on_idle` runs if there is nothing to be done."""

    def __init__(self, workflow: Any, on_idle: Callable[[], None]) -> None:
        super().__init__()
        self.workflow, self.on_idle = workflow, on_idle
        self.seconds: dict[int, float] = {}  # by job, as expected
        self.stages: dict[int, str] = {}
        self.running: set[int] = set()
        self.done: set[int] = set()
        self.failed: set[int] = set()
        self.bar: Any = None
        self.started, self.lines = time.monotonic(), 0

    def filter(self, record: logging.LogRecord) -> bool:
        """Whether Snakemake's own words are shown."""
        if not self.workflow.execution_settings or record.name != "snakemake.logging":
            return True
        about, text = vars(record), str(record.msg)
        match str(about.get("event")):
            case "run_info":
                self._start()
            case "job_started":
                self.running |= set(about["jobs"])
            case "job_finished":
                self._advance(about["job_id"])
            case "job_error":
                self._fail(about)
            case _ if text.startswith("Nothing to be done"):
                self.say("Nothing to be done: all that was asked for is up to date.")
                self.on_idle()
            case _:
                return record.levelno >= logging.WARNING and not text.startswith(AFTERMATH)
        return False

    def say(self, text: str) -> None:
        tqdm.write(text, sys.stderr)

    def close(self) -> None:
        if self.bar is not None:
            self.bar.close()
        self.say(f"{self._steps()} done in {duration(time.monotonic() - self.started)}.")

    def _start(self) -> None:
        dag, nodes = self.workflow.dag, list[Node]()
        for job in dag.needrun_jobs():
            if hasattr(job.rule, "node"):
                nodes.append(node := job.rule.node(job.wildcards_dict))
                self.seconds[job.jobid] = expected_seconds(node.task.cost)
                self.stages[job.jobid] = stage_of(node.rule.own_name)
        counts = Counter(self.stages.values())
        parts = ", ".join(f"{counts[stage]} for {stage}" for stage in STAGES if counts[stage])
        if nodes:
            self.say(f"The plan has {len(nodes)} step{'s' * (len(nodes) > 1)}: {parts}.")
            self.say(f"{self._estimate(nodes)} Details go to the logs; --verbose shows them here.")
        self.started = time.monotonic()
        if sys.stderr.isatty() and nodes:
            layout = "{percentage:3.0f}%|{bar}| {elapsed} gone{postfix}"
            self.bar = tqdm(total=sum(self.seconds.values()), bar_format=layout, leave=False)
            threading.Thread(target=self._tick, daemon=True).start()

    def _estimate(self, nodes: list[Node]) -> str:
        if not self.workflow.local_exec:
            longest = duration(wall_seconds(nodes, len(nodes)))
            return f"It should take about {longest}, and longer if its jobs must queue."
        cores = self.workflow.cores
        expected = duration(wall_seconds(nodes, cores))
        return f"It should take about {expected} on {cores} core{'s' * (cores > 1)}."

    def _tick(self) -> None:
        while not self.bar.disable:
            doing = sorted({self.stages[job] for job in self.running & set(self.stages)})
            self.bar.set_postfix_str(", ".join([self._steps(), *doing]))
            time.sleep(1)

    def _steps(self) -> str:
        return f"{len(self.done)} of {len(self.seconds)} steps"

    def _advance(self, job: int) -> None:
        self.running = self.running - {job}
        if job not in self.seconds:
            return
        self.done.add(job)
        share = sum(self.seconds[each] for each in self.done) / sum(self.seconds.values())
        if self.bar is not None:
            self.bar.n = share * self.bar.total
        elif int(LINES * share) > self.lines and len(self.done) < len(self.seconds):
            self.lines, gone = int(LINES * share), duration(time.monotonic() - self.started)
            self.say(f"{share:4.0%} of the work is done after {gone} ({self._steps()}).")

    def _fail(self, about: Mapping[str, Any]) -> None:
        """Bad input is not shown here, since the run's last lines repeat it."""
        if about["jobid"] in self.failed:
            return
        self.failed.add(about["jobid"])
        logs = [Path(name) for name in about["log"] if Path(name).is_file()]
        where = f"Its log is {logs[0]}." if logs else "It left no log; --verbose shows more."
        self.say(f"The step {about['rule_name']} failed. {where}")
        text = "".join(log.read_text(encoding="utf-8", errors="replace") for log in logs[:1])
        if ERROR_MARK not in text:
            last = [line for line in text.splitlines() if line.strip()][-LOG_LINES:]
            cause = str(about.get("rule_msg") or "It gave no cause, so it may have been killed.")
            for line in last or [cause]:
                self.say(f"    {line}"[:WIDEST])


def stage_of(rule: str) -> str:
    return next(stage for stage, starts in STAGES.items() if rule.startswith(starts))
