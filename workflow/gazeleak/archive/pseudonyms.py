"""Results made fit to publish: no name of a person, a sample, a file or a folder."""

import shutil
from collections.abc import Mapping
from pathlib import Path
from typing import Any

import numpy as np
import pyarrow as pa
import pyarrow.parquet as pq

from gazeleak.archive.allowed import NAMING_TABLES, PLAIN_TABLES, SAMPLE_COLUMNS
from gazeleak.config.variants import GENERATED_PSFS
from gazeleak.io import parquet
from gazeleak.io.notes import without_names
from gazeleak.io.results import read_csv, write_csv

WITHHELD = "withheld"
PATH_KEYS = frozenset(
    {"path", "annotations", "psf", "resnet_weights", "table", "model", "function", "files"}
)
STAND_INS = {"files": [], **dict.fromkeys(["model", "function"], f"{WITHHELD}:{WITHHELD}")}
SITE_KEYS = frozenset({"account", "partition", "gpu_partition"})
GROUPS = ["attacker", "seed", "fold", "part", "surface", "protocol", "metric", "model", "window"]
ACCOUNT = r"left_out|samples.*|segments.*|identity|synthetic"  # the columns of cleaning.csv


def publish_samples(source: Path, target: Path, numbers: dict[str, str]) -> None:
    """Scores or errors. A sample's id is a hash of guessable names, so it becomes a number.

    Rows come in the order of people's names, and leave in that of their codes.
    """
    metadata, table = parquet.read_metadata(source), pq.read_table(source)
    if unknown := set(table.column_names) - SAMPLE_COLUMNS:
        raise ValueError(f"{source} has columns that may not be published: {sorted(unknown)}")
    if len(table):
        groups = [column for column in GROUPS if column in table.column_names]
        rows = table.select([*groups, "person"]).to_pandas()
        order = np.lexsort((rows["person"].astype(int), rows.groupby(groups, sort=False).ngroup()))
        table = table.take(order)
    if len(table) and "sample_id" in table.column_names:
        ids = [numbers.setdefault(i, str(len(numbers))) for i in table["sample_id"].to_pylist()]
        table = table.set_column(table.column_names.index("sample_id"), "sample_id", pa.array(ids))
    metadata |= {key: without_names(metadata[key]) for key in ("note", "doubt") if key in metadata}
    if "notes" in metadata:
        metadata["notes"] = list(map(without_names, metadata["notes"]))
    parquet.write_batches(target, [table.replace_schema_metadata()], metadata)


def publish_summary(source: Path, target: Path) -> None:
    """A table of counts or notes, or a figure of examples that the config allows."""
    if source.stem in PLAIN_TABLES or target.suffix in (".pdf", ".png"):
        target.parent.mkdir(parents=True, exist_ok=True)
        shutil.copyfile(source, target)
    elif source.stem == "cleaning":
        counts = read_csv(source).filter(regex=f"^({ACCOUNT})$")
        write_csv(target, counts.sort_values(list(counts.columns)))
    elif source.stem in NAMING_TABLES:
        notes = read_csv(source)
        write_csv(target, notes.assign(text=notes["text"].map(without_names)))
    else:
        raise ValueError(f"{source} is on no allow-list")


def publish_config(section: Mapping[str, Any], name: str = "") -> dict[str, Any]:
    """Every setting, in variants too, but for paths, filters on rows and the cluster's names."""
    public: dict[str, Any] = {}
    for key, value in section.items():
        is_path = key in PATH_KEYS or (name, key) == ("openeds2020", "people")
        if isinstance(value, Mapping):
            public[key] = publish_config(value, key)
        elif name == "rows":  # a filter on rows may name a person
            public[key] = WITHHELD
        elif is_path and value not in (None, [], "hub", *GENERATED_PSFS):
            public[key] = STAND_INS.get(key, WITHHELD)
        else:
            public[key] = None if key in SITE_KEYS else "results" if key == "results_dir" else value
    return public
