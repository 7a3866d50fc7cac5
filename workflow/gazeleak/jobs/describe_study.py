"""Write the tables that say what a study had to work with, and what it left out."""

import pandas as pd

from gazeleak.audit.notes import notes_table
from gazeleak.audit.samples import units
from gazeleak.io.parquet import read_frame, read_metadata
from gazeleak.io.results import caveats, write_csv
from gazeleak.io.tensors import read_bundle
from gazeleak.jobs.runner import Job, run


def main(job: Job) -> None:
    samples, about = read_frame(job.input("samples"))
    people = pd.DataFrame(
        {
            "role": role,
            "people": part["person"].nunique(),
            "sessions": sum(1 for _ in units(part, "session")) or None,
            "recordings": sum(1 for _ in units(part, "recording")) or None,
            "samples": len(part),
            "source": about["source"],
        }
        for role, part in samples.groupby("role")
    ).astype({"sessions": "Int64", "recordings": "Int64"})
    attacks = [read_metadata(path) for path in job.all_inputs("scores")]
    if "errors" in job.inputs:
        skipped = read_metadata(job.input("errors"))["skipped"].items()
        attacks += [{"surface": "calibration", "protocol": p, "reason": why} for p, why in skipped]
    of_psf = read_bundle(job.input("psf"), False)[1]["notes"] if "psf" in job.inputs else []
    notes = notes_table(job.settings["notes"] + of_psf + about["notes"], attacks)
    for name, table in (("people", people), ("notes", notes)):
        if name in job.outputs:
            write_csv(job.output(name), table.assign(**caveats(about)))


if __name__ == "__main__":
    run(main)
