"""Results made fit to publish: no name of a person, a sample, a file or a folder."""

import hmac
import shutil
from collections.abc import Iterable, Mapping
from pathlib import Path
from typing import Any

import numpy as np
import pyarrow as pa
import pyarrow.parquet as pq

from gazeleak.archive.allowed import NAMING_TABLES, PLAIN_TABLES, SAMPLE_COLUMNS
from gazeleak.arrays import IntArray
from gazeleak.config.variants import GENERATED_PSFS
from gazeleak.io import parquet
from gazeleak.io.keys import draw_key_if_missing
from gazeleak.io.notes import without_names
from gazeleak.io.results import read_csv, write_csv

WITHHELD = "withheld"
PATH_KEYS = frozenset(
    {
        *["path", "annotations", "psf", "resnet_weights", "pretrained"],
        *["table", "model", "function", "files"],
    }
)
STAND_INS = {"files": [], **dict.fromkeys(["model", "function"], f"{WITHHELD}:{WITHHELD}")}
SITE_KEYS = frozenset({"account", "partition", "gpu_partition"})
GROUPS = ["attacker", "seed", "fold", "part", "surface", "protocol", "metric", "model", "window"]
ACCOUNT = r"left_out|samples.*|segments.*|identity|synthetic"  # the columns of cleaning.csv


def draw_pseudonyms(secret: Path, sources: Iterable[Path]) -> IntArray:
    """For each person's code, a number from the secret, which is drawn first if there is none.

    The codes themselves follow from the people's names, which are often as guessable as P01.
    """
    draw_key_if_missing(secret)
    key, count = secret.read_bytes(), 0
    for source in sources:
        people = (
            pq.read_table(source, columns=["person"])["person"].to_pylist()
            if pq.read_metadata(source).num_rows
            else []
        )
        classes = parquet.read_metadata(source).get("classes", [])
        people += [code for code in classes if isinstance(code, int)]
        count = max([count, *(int(code) + 1 for code in set(people))])
    drawn = [hmac.digest(key, str(code).encode(), "sha256") for code in range(count)]
    return np.argsort(sorted(range(count), key=drawn.__getitem__))


def publish_samples(
    source: Path, target: Path, numbers: dict[str, str], pseudonyms: IntArray
) -> None:
    """Scores or errors. A sample's id is a hash of guessable names, so it becomes a number.

    Rows come in the order of people's names, and leave in that of their pseudonyms.
    """
    metadata, table = parquet.read_metadata(source), pq.read_table(source)
    if unknown := set(table.column_names) - SAMPLE_COLUMNS:
        raise ValueError(f"{source} has columns that may not be published: {sorted(unknown)}")
    if len(table):
        table = _replaced(table, "person", pseudonyms[table["person"].to_numpy().astype(int)])
        if "classes" in metadata and "label" not in table.column_names:  # else they are actions
            table = _with_classes_renamed(table, metadata, pseudonyms)
        else:
            metadata.pop("prior", None)  # of people, in the order of their codes
        groups = [column for column in GROUPS if column in table.column_names]
        rows = table.select([*groups, "person"]).to_pandas()
        order = np.lexsort((rows["person"], rows.groupby(groups, sort=False).ngroup()))
        table = table.take(order)
    if len(table) and "sample_id" in table.column_names:
        ids = [numbers.setdefault(i, str(len(numbers))) for i in table["sample_id"].to_pylist()]
        table = _replaced(table, "sample_id", ids)
    metadata |= {key: without_names(metadata[key]) for key in ("note", "doubt") if key in metadata}
    if "notes" in metadata:
        metadata["notes"] = list(map(without_names, metadata["notes"]))
    parquet.write_batches(target, [table.replace_schema_metadata()], metadata)


def _replaced(table: pa.Table, name: str, values: Any) -> pa.Table:
    column = values if isinstance(values, pa.Array) else pa.array(values)
    return table.set_column(table.column_names.index(name), name, column)


def _with_classes_renamed(
    table: pa.Table, metadata: dict[str, Any], pseudonyms: IntArray
) -> pa.Table:
    """Put all that has an entry for each person into the pseudonyms' order, `metadata` too."""
    renamed = pseudonyms[metadata["classes"]]
    order = np.argsort(renamed)
    metadata["classes"] = renamed[order].tolist()
    if "prior" in metadata:
        metadata["prior"] = [metadata["prior"][i] for i in order]
    for window in metadata.get("windows", []):
        if "covered_people" in window:
            window["covered_people"] = sorted(pseudonyms[window["covered_people"]].tolist())
    for window in metadata.get("longer", []):
        window["counts"] = [window["counts"][i] for i in order]
        window["hits"] = {name: [hits[i] for i in order] for name, hits in window["hits"].items()}
    for figure in metadata.get("verified", []):  # only people who were tried have an entry here
        pairs = sorted(zip(figure["value"], figure["weight"], strict=True))
        figure["value"], figure["weight"] = map(list, zip(*pairs, strict=True))
    scores = parquet.from_column(table["scores"].combine_chunks())
    is_by_rank = np.asarray(table["part"]) == "ranks"
    scores = np.where(is_by_rank[:, None], scores, scores[:, order])
    return _replaced(table, "scores", parquet.to_column(scores))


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
