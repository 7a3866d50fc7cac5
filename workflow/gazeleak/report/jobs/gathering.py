"""The jobs that gather tables from what other jobs have recorded."""

import pandas as pd

from gazeleak.io.jobs import Job
from gazeleak.io.parquet import read_metadata
from gazeleak.io.results import caveats, read_csv, write_csv
from gazeleak.io.tensors import read_bundle
from gazeleak.report.provenance import provenance_table

COLUMNS = ["model", "phase", "seed", "loss", "epoch", "training", "validation", "baseline", "kept"]
SIZES = ["model", "convolutions", "gru", "embedding", "head", "total"]


def collect_training(job: Job) -> None:
    """Write training.csv: the losses of every encoder, epoch by epoch."""
    models = [read_bundle(path, with_arrays=False)[1] for path in job.all_inputs("models")]
    rows = [
        curve
        | {
            "model": details["model"],
            "epoch": epoch,
            "training": training,
            "validation": validation,
        }
        | {"kept": "yes" if epoch == curve["kept_epoch"] else "no"}
        for details in models
        for curve in details.get("curves", [])
        for epoch, (training, validation) in enumerate(
            zip(curve["training"], curve["validation"], strict=True), start=1
        )
    ]
    about = caveats(read_metadata(job.input("samples")))
    write_csv(job.output("table"), pd.DataFrame(rows, columns=COLUMNS).assign(**about))
    if "recovery" in job.outputs:
        write_csv(job.output("recovery"), read_csv(job.input("recovery")))
    if "sizes" in job.outputs:
        sizes = [
            {"model": details["model"], **counts, "total": sum(counts.values())}
            for details in models
            if (counts := details.get("parameters"))
        ]
        write_csv(job.output("sizes"), pd.DataFrame(sizes, columns=SIZES).assign(**about))


def select_rows(job: Job, tables: dict[str, dict[str, list[str]]]) -> None:
    """Write each experiment's top-1 rows of a larger table as a table of its own."""
    table = read_csv(job.input("table"))
    for name, wanted in tables.items():
        rows = table[(table["metric"] == "top1") & table[list(wanted)].isin(wanted).all(axis=1)]
        for column in ("surface", "protocol"):
            order = {value: place for place, value in enumerate(wanted[column])}
            rows = rows.iloc[rows[column].map(order).argsort(kind="stable")]
        write_csv(job.output(name), rows)


def describe_provenance(job: Job, data: str, commit: str | None) -> None:
    """Write provenance.csv: what a study's results were made from."""
    about = read_metadata(job.input("samples"))
    data = about["source"] + ("" if about["synthetic"] == "yes" else f", {data}")
    items = {"data": data, "fingerprint of data, settings and code": job.fingerprint}
    table = provenance_table(items, commit)
    write_csv(job.output("table"), table.assign(**caveats(about)))
