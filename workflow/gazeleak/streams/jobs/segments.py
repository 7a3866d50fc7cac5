"""The jobs that clean recordings into segments, and represent those."""

from contextlib import suppress
from importlib import import_module
from pathlib import Path
from typing import Any

import numpy as np

from gazeleak import draws
from gazeleak.config.schema.streams import Cleaning, Labels
from gazeleak.io.errors import InputError
from gazeleak.io.jobs import Job, call_reader, log
from gazeleak.io.parquet import read_frame, read_metadata, write_frame
from gazeleak.io.progress import progress
from gazeleak.io.results import caveats, write_csv
from gazeleak.io.sequences import read_sequences, write_sequences
from gazeleak.io.tensors import write_bundle
from gazeleak.streams.cleaning.index import build_index, clean_files
from gazeleak.streams.cleaning.shards import read_cleaned, write_cleaned
from gazeleak.streams.representations import logged
from gazeleak.streams.representations.motion import Motion

SECONDS = (4, 8)  # of the segments that are easiest to draw


def clean_shard(job: Job, path: Path | None, reader: str, options: Any, cleaning: Cleaning) -> None:
    """Read and clean one shard of the files. It leaves every fault for `index_segments` to tell."""
    cleaned = {}
    with suppress(InputError):
        corpus = call_reader(reader, path, options)
        cleaned = clean_files(corpus, cleaning, job.shard_of(corpus.segments["path"].nunique()))
    write_cleaned(job.shard_output("cleaned"), cleaned)


def index_segments(
    job: Job,
    source: str,
    path: Path | None,
    reader: str,
    options: Any,
    cleaning: Cleaning,
    labels: Labels,
    surface: dict[str, str],
) -> None:
    """Check and clean all of the streams study's input, and write its table of samples.

    `reader` is the address of the source's function, and `options` its section of the config.
    """
    place = str(path or "config, section 'streams.synthetic'")
    corpus = call_reader(reader, path, options)
    shards = map(read_cleaned, job.all_inputs("cleaned"))
    cleaned = {name: file for shard in shards for name, file in shard.items()}
    index = build_index(corpus, cleaning, labels, place, cleaned)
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
        surface | layout,
    )
    write_frame(job.output("samples"), index.samples, about)
    write_csv(job.output("account"), index.account.assign(**caveats(about)))


def represent(job: Job, surface: dict[str, str], module: str, options: dict[str, Any]) -> None:
    """Store one representation of every clean segment."""
    # Imported by name, so that an edit to one representation retrains no other's encoders.
    representation = import_module(module)
    clean, count = read_metadata(job.input("clean")), len(read_frame(job.input("samples"))[0])
    sequences = (
        (
            name,
            representation.represent(Motion.of(segment, clean["has_head"], clean["rate"]), options),
        )
        for name, segment in progress(read_sequences(job.input("clean")), "segments", count)
    )
    layout = representation.describe(clean["has_head"], options)
    about = {**surface, "layout": layout, "rate": clean["rate"]}
    write_sequences(job.output("surface"), sequences, about)


def pick_segment_example(job: Job, rate: float, windows: dict[str, float]) -> None:
    """Store one segment, chosen by a seeded draw, in all of its representations."""
    samples, about = read_frame(job.input("samples"))
    awkward = ~(samples["end"] - samples["start"]).between(*SECONDS)
    chosen = samples.iloc[
        np.lexsort((draws.uniform_for(samples["sample_id"], "example"), awkward))[0]
    ]
    arrays, layouts = {}, {}
    for path in job.all_inputs("surfaces"):
        arrays[path.stem] = next(
            v for name, v in read_sequences(path) if name == chosen["sample_id"]
        )
        layouts[path.stem] = read_metadata(path)["layout"]
    details = {**caveats(about), "layouts": layouts, "rate": rate, "windows": windows}
    action = chosen["action"] if isinstance(chosen["action"], str) else None
    write_bundle(job.output("examples"), arrays, {**details, "action": action})
