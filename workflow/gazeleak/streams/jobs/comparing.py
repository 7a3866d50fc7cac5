"""The jobs that measure the action encoders, and compare the representations."""

from typing import Any

import pandas as pd

from gazeleak.audit.scores import read_scores
from gazeleak.audit.statistics import utility
from gazeleak.audit.statistics.equivalence import COLUMNS, compare_attacks
from gazeleak.config.schema.audit import Statistics
from gazeleak.io.jobs import Job
from gazeleak.io.results import write_csv
from gazeleak.streams.models.action_accuracy import compare_actions, utility_rows

REFERENCE = "raw"


def measure_actions(job: Job, statistics: Statistics) -> None:
    """Write the streams study's utility.csv from stored action scores."""
    rows = [
        row
        for path in job.all_inputs("scores")
        for row in utility_rows(read_scores(path), statistics)
    ]
    write_csv(job.output("table"), pd.DataFrame(rows, columns=utility.COLUMNS))


def compare_representations(job: Job, statistics: Statistics) -> None:
    """Write equivalence.csv: raw gaze minus each other representation, for both tasks."""
    rows: list[dict[str, Any]] = []
    for task in ("action", "identity"):
        stored = [read_scores(path) for path in job.all_inputs(task)]
        by_key = {
            (scores.metadata["surface"], scores.metadata["protocol"]): scores for scores in stored
        }
        for (surface, protocol), other in by_key.items():
            reference = by_key[REFERENCE, protocol]
            if surface == REFERENCE:
                continue
            if task == "action":
                rows += compare_actions(reference, other, statistics)
            else:
                rows += compare_attacks(reference, other, "seed", statistics)
    write_csv(job.output("table"), pd.DataFrame(rows, columns=COLUMNS))
