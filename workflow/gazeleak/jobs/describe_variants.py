"""Write what each variant left out, and the notes on its data."""

import pandas as pd

from gazeleak.audit.notes import notes_table
from gazeleak.io.parquet import read_metadata
from gazeleak.io.results import caveats, write_csv
from gazeleak.io.tensors import read_bundle
from gazeleak.jobs.runner import Job, run


def main(job: Job) -> None:
    tables = []
    for name in job.settings["variants"]:
        about = read_metadata(job.input(f"samples:{name}"))
        of_psf = read_bundle(job.input(f"psf:{name}"), with_arrays=False)[1]["notes"]
        attacks = map(read_metadata, job.all_inputs(f"scores:{name}"))
        notes = notes_table(of_psf + about["notes"], attacks)
        text = [f"Variant {name}: {note}" for note in notes["text"]]
        tables.append(notes.assign(text=text, **caveats(about)))
    write_csv(job.output("notes"), pd.concat(tables))


if __name__ == "__main__":
    run(main)
