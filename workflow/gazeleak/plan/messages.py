"""Bad input as the last thing on the screen, after Snakemake's own account of the failure."""

import re
from collections.abc import Mapping
from pathlib import Path
from typing import Any

from gazeleak.io.errors import (
    BUDGET_EXITS,
    BUDGET_MARK,
    ERROR_MARK,
    VERDICT_WORDS,
    bad_input,
)
from gazeleak.io.exits import exit_with

OLD_NAMES = {  # how the names of earlier releases' rules began, and the rule that has their jobs
    **{f"{rule}__": rule for rule in ("index_frames", "assign_roles", "prepare_psf", "simulate")},
    **{f"{rule}_": rule for rule in ("render_frames", "preprocess", "fit_ridge", "represent")},
    "train_action_": "train_actions",
    "train_identity_": "train_identity",
    "train_": "train_encoder",
    "attack_": "fit_probes",
    "extract_(embedding|gspl|bottleneck)": "extract_features",
    "extract_(crop|lensless)_resnet": "extract_resnet",
    "extract_(crop|lensless)": "extract_pixels",
    "extract_reconstruction": "reconstruct",
    "extract_": "read_own_table or apply_own_model",
    "sweep_streams_": "sweep_streams",
    "sweep_lensless_": "sweep_optics, sweep_keys or sweep_surface",
    "measure_\\w+_defences": "measure_defences",
    "draw_": "draw_figure",
}


def logs_of(results: str) -> dict[Path, tuple[int, int]]:
    """Each log, with what tells whether it has been written again. No clock is consulted."""
    logs = [log for folder in Path(results).glob("**/logs") for log in folder.rglob("*.log")]
    return {log: (log.stat().st_ctime_ns, log.stat().st_size) for log in logs}


def repeat_errors(results: str, earlier: Mapping[Path, tuple[int, int]]) -> None:
    """If a job of this run refused its input or a budget, say so again and exit to match."""
    lines = [
        line
        for log, state in sorted(logs_of(results).items())
        if state != earlier.get(log)
        for line in log.read_text(encoding="utf-8", errors="replace").splitlines()
        if line.startswith((ERROR_MARK, BUDGET_MARK))
    ]
    if any(line.startswith(ERROR_MARK) for line in lines):
        exit_with(["", *dict.fromkeys(lines)])
    for outcome, status in BUDGET_EXITS.items():
        if any(f": {VERDICT_WORDS[outcome]} " in line for line in lines):
            exit_with(["", *lines], status)


def refuse_old_names(workflow: Any) -> None:
    """Snakemake would ignore resources that are set for a rule that does not exist."""
    asked, given = workflow.dag_settings, workflow.resource_settings
    names = [*given.overwrite_resources, *given.overwrite_threads]
    names += [*asked.targets, *asked.forcerun, *asked.until, *asked.omit_from]
    for name in (name for name in map(str, names) if not workflow.is_rule(name)):
        for pattern, rule in OLD_NAMES.items():
            if re.fullmatch(rf"(?:{pattern})[\w-]*", name):
                cure = "Name that rule, or one job's output file; `--list-rules` describes them all"
                raise bad_input(f"rule '{name}'", f"its jobs belong to the rule {rule}", cure)
