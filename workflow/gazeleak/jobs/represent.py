"""Store one representation of every clean segment."""

from importlib import import_module

from gazeleak.io.parquet import read_frame, read_metadata
from gazeleak.io.progress import progress
from gazeleak.io.sequences import read_sequences, write_sequences
from gazeleak.jobs.runner import Job, run
from gazeleak.streams.motion import Motion


def main(job: Job) -> None:
    # Imported by name, so that an edit to one representation retrains no other's encoders.
    representation, settings = import_module(job.settings["module"]), job.settings["options"]
    clean, count = read_metadata(job.input("clean")), len(read_frame(job.input("samples"))[0])
    sequences = (
        (
            name,
            representation.represent(
                Motion.of(segment, clean["has_head"], clean["rate"]), settings
            ),
        )
        for name, segment in progress(read_sequences(job.input("clean")), "segments", count)
    )
    layout = representation.describe(clean["has_head"], settings)
    about = {**job.settings["surface"], "layout": layout, "rate": clean["rate"]}
    write_sequences(job.output("surface"), sequences, about)


if __name__ == "__main__":
    run(main)
