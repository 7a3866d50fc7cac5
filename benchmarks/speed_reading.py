"""Reading and cleaning GazeBase's files, beside pandas merely parsing them."""

import pandas as pd

from gazeleak.config.load import load_config
from gazeleak.streams.cleaning.index import build_index
from gazeleak.streams.readers.manifest import read_manifest
from racing import Conditions, Result, race, real_data

STREAMS = load_config({}).streams


def reading(conditions: Conditions) -> Result:
    manifest = real_data("gazebase/recordings.csv")
    paths = [manifest.parent / name for name in pd.read_csv(manifest)["path"]]

    def cleaned() -> int:
        corpus = read_manifest(manifest, STREAMS.format)
        index = build_index(corpus, STREAMS.cleaning, STREAMS.labels, str(manifest))
        return int(index.account["samples"].sum())

    times, theirs, ours = race(lambda: sum(len(pd.read_csv(p)) for p in paths), cleaned, conditions)
    return Result(*times, theirs == ours, f"pandas reads {theirs:,} rows, and we read {ours:,}")
