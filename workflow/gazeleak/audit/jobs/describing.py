"""The jobs that say what a run had to work with, and what it left out."""

import pandas as pd

from gazeleak.audit.samples import units
from gazeleak.audit.statistics.notes import notes_table
from gazeleak.io.jobs import Job
from gazeleak.io.parquet import read_frame, read_metadata
from gazeleak.io.results import caveats, write_csv
from gazeleak.io.tensors import read_bundle


def describe_study(job: Job, notes: list[str]) -> None:
    """Write the tables that say what a study had to work with, and what it left out."""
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
    told = notes_table(notes + of_psf + about["notes"], attacks)
    for name, table in (("people", people), ("notes", told)):
        if name in job.outputs:
            write_csv(job.output(name), table.assign(**caveats(about)))


def describe_variants(job: Job, variants: list[str]) -> None:
    """Write what each variant left out, and the notes on its data."""
    tables = []
    for name in variants:
        about = read_metadata(job.input(f"samples:{name}"))
        of_psf = [
            n for p in job.all_inputs(f"psf:{name}") for n in read_bundle(p, False)[1]["notes"]
        ]
        attacks = map(read_metadata, job.all_inputs(f"scores:{name}"))
        notes = notes_table(of_psf + about["notes"], attacks)
        text = [f"Variant {name}: {note}" for note in notes["text"]]
        tables.append(notes.assign(text=text, **caveats(about)))
    write_csv(job.output("notes"), pd.concat(tables))
