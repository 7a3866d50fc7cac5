"""Stream files in folders: person/[session/]file. Each file is one recording."""

from pathlib import Path

import pandas as pd

from gazeleak.audit.samples import lookalikes, refuse_partly_known
from gazeleak.config.schema.streams import StreamFormat
from gazeleak.io.errors import bad_input
from gazeleak.io.folders import files_in, sidecar_of
from gazeleak.io.frame_folders import walk
from gazeleak.io.notes import named
from gazeleak.streams.readers.corpus import Corpus, listing
from gazeleak.streams.readers.manifest import mapped_loader

SUFFIXES = (".csv", ".tsv", ".txt", ".asc", ".gz", ".xlsx", ".jsonl", ".parquet", ".feather")


def read_folders(folder: Path, layout: StreamFormat) -> Corpus:
    names = [name for name in files_in(folder, "stream_folders") if name.lower().endswith(SUFFIXES)]
    if not names:
        cure = "Lay the recordings out as person/session/file, or list them in a manifest"
        raise bad_input(
            folder, "it is not a folder with a folder of recordings for each person", cure
        )
    rows = [
        {"path": name, **dict(zip(["person", "session"], name.split("/")[:-1], strict=False))}
        for name in names
    ]
    segments = listing(pd.DataFrame(rows))
    refuse_partly_known(segments, ["session"])
    notes = lookalikes(segments["person"])
    read = {path for name in names for path in (folder / name, sidecar_of(folder / name))}
    if others := [name for name in walk(folder, 2) if folder / name not in read]:
        notes.append(f"Not read, being no table within a person's folder: {named(others)}.")
    return Corpus(segments, mapped_loader(folder, layout), notes)
