"""Write one table of variants beside the main run."""

from pathlib import Path

import pandas as pd

from gazeleak.audit.scores import read_scores
from gazeleak.audit.variants import comparison_table, mean_of_trainings
from gazeleak.config.schema.audit import Statistics
from gazeleak.io.parquet import read_frame
from gazeleak.io.results import write_csv
from gazeleak.jobs.runner import Job, run


def main(job: Job) -> None:
    changes = dict(job.settings["variants"])
    attacks = [read_scores(p, name) for name in changes for p in job.all_inputs(f"scores:{name}")]
    errors = {name: read_frame(p)[0] for name in changes for p in job.all_inputs(f"errors:{name}")}
    if mean := job.settings["mean"]:
        attacks += list(mean_of_trainings(attacks, mean))
        errors[mean] = pd.concat(errors.values())
    panels = {
        name: [read_scores(Path(path), name) for path in job.inputs.get(f"panels:{name}", [])]
        for name in changes
    }
    table = comparison_table(attacks, panels, errors, job.section("statistics", Statistics))
    write_csv(job.output("table"), table.assign(changes=table["variant"].map(changes)))


if __name__ == "__main__":
    run(main)
