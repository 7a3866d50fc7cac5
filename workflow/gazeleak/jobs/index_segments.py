"""Check and clean all of the streams study's input, and write its table of samples."""

from pathlib import Path

from gazeleak.config.schema.streams import (
    Cleaning,
    HoloAssist,
    Labels,
    StreamFormat,
    SyntheticStreams,
)
from gazeleak.io.parquet import write_frame
from gazeleak.io.results import caveats, write_csv
from gazeleak.io.sequences import write_sequences
from gazeleak.jobs.runner import Job, log, run
from gazeleak.streams import logged
from gazeleak.streams.corpus import Corpus
from gazeleak.streams.index import build_index
from gazeleak.streams.readers.holoassist import read_holoassist
from gazeleak.streams.readers.manifest import read_manifest
from gazeleak.streams.readers.named_files import read_eyenavgs, read_gazebasevr, read_gear
from gazeleak.streams.readers.synthetic import generate


def main(job: Job) -> None:
    source, cleaning = job.settings["source"], job.section("cleaning", Cleaning)
    place = job.settings["path"] or "config, section 'streams.synthetic'"
    index = build_index(_read(job, Path(place)), cleaning, job.section("labels", Labels), place)
    for note in index.notes:
        log.warning("note: %s", note)
    synthetic = "yes" if source == "synthetic" else "no"
    about = {"identity": "person", "synthetic": synthetic, "source": source, "notes": index.notes}
    segments = zip(index.samples["sample_id"], index.segments, strict=True)
    write_sequences(
        job.output("clean"), segments, {"has_head": index.has_head, "rate": cleaning.rate}
    )
    as_logged = (logged.represent(segment, index.has_head) for segment in index.logged)
    layout = {"layout": logged.describe(index.has_head), "rate": index.logged_rate}
    write_sequences(
        job.output("logged"),
        zip(index.samples["sample_id"], as_logged, strict=True),
        job.settings["logged"] | layout,
    )
    write_frame(job.output("samples"), index.samples, about)
    write_csv(job.output("account"), index.account.assign(**caveats(about)))


def _read(job: Job, path: Path) -> Corpus:
    readers = {
        "synthetic": lambda: generate(job.section("reader", SyntheticStreams)),
        "manifest": lambda: read_manifest(path, job.section("reader", StreamFormat)),
        "holoassist": lambda: read_holoassist(path, job.section("reader", HoloAssist)),
        "gear": lambda: read_gear(path),
        "eyenavgs": lambda: read_eyenavgs(path),
        "gazebasevr": lambda: read_gazebasevr(path),
    }
    return readers[job.settings["source"]]()


if __name__ == "__main__":
    run(main)
