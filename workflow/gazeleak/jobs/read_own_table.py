"""Store a user's table as a surface."""

from pathlib import Path

from gazeleak.io.notes import named
from gazeleak.io.parquet import read_frame
from gazeleak.io.surfaces import write_surface
from gazeleak.jobs.runner import Job, log, run
from gazeleak.table.columns import Choice, read_data
from gazeleak.table.matching import as_stored, match_samples


def main(job: Job) -> None:
    path, own = Path(job.settings["path"]), job.settings["own"]
    tokens = ["*"] if own["categorical"] is True else own["categorical"] or []
    data = read_data(path, Choice(columns=own["columns"], categorical=tokens))
    ids = match_samples(data, read_frame(job.input("samples"))[0], path)
    batch, about = as_stored(ids, data.values, data.tokens)
    log.info("columns: %s", {use: len(names) for use, names in data.columns.items()})
    if notes := [note for note in data.notes if note.startswith("Left out")]:
        about["note"] = notes[0].replace("--include", "`columns`")
    if data.restored and (left := set(data.restored.names) - {*data.names, "path", "page"}):
        about["doubt"] = (
            f"the table's columns {named(sorted(left))} were left out as ids or clocks; list "
            "those that are released in the surface's `columns`"
        )
    write_surface(job.output("surface"), [batch], {**job.settings["surface"], **about})


if __name__ == "__main__":
    run(main)
