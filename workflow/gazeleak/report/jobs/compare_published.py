"""Write published.csv: a paper's figures, this run's beside them, and how the set-ups differ."""

from collections.abc import Mapping
from typing import Any

import pandas as pd

from gazeleak.config.home import HOME
from gazeleak.io.jobs import Job
from gazeleak.io.results import caveats, read_csv, write_csv
from gazeleak.report.sources import Sources

FOLDER = HOME / "resources" / "published"
USUAL = {"variant": "main", "window": "1", "metric": "top1"}
SIMILAR = "The data and their scale are the paper's; training schedules are ours."


def compare_published(job: Job, study: str, setup: dict[str, str]) -> None:
    """Where this run has no such figure, its cells are empty."""
    sources = Sources(job.all_inputs("tables"))
    published, people = read_csv(FOLDER / f"{study}.csv"), sources.table("people")
    ours = pd.DataFrame(
        [_find(sources.table(row["table"]), row["where"]) for row in published.to_dict("records")],
        columns=["value", "low", "high"],
    )
    table = published.drop(columns=["table", "where"]).join(ours)
    differs, about = _differences(study, people, setup), caveats(dict(people.iloc[0]))
    write_csv(job.output("table"), table.assign(differs=differs, **about))


def _find(table: pd.DataFrame, where: str) -> dict[str, Any]:
    wanted = {key: value for key, value in USUAL.items() if key in table}
    wanted |= dict(condition.split("=") for condition in where.split())
    column, row = wanted.pop("column", None), wanted.pop("row", None)
    for key, value in wanted.items():
        table = table if value == "*" else table[table[key].astype(str) == value]
    if "variant" in table:
        table = table if row is None else table[~table["variant"].astype(str).str.endswith("_mean")]
    if row is None and len(table) > 1:
        raise ValueError(f"'{where}' matches {len(table)} rows")
    found = table.to_dict("records")[int(row or 0) :]
    if not found:
        return {}
    return {"value": found[0][column]} if column else {str(k): v for k, v in found[0].items()}


def _differences(study: str, people: pd.DataFrame, setup: Mapping[str, str]) -> str:
    counts = people.set_index("role")[["people", "samples"]]
    counts = counts.reindex(["gallery", "train"], fill_value=0)
    ours = {
        "data": people["source"].iloc[0],
        "gallery people": counts["people"]["gallery"],
        "gallery samples": counts["samples"]["gallery"],
        "training people": counts["people"]["train"],
        **setup,
    }
    setups = read_csv(FOLDER / "setups.csv")
    theirs = setups[setups["study"] == study].set_index("matter")["published"]
    unlike = [
        f"{matter}: {ours[str(matter)]} here, {value} in the paper"
        for matter, value in theirs.items()
        if str(ours[str(matter)]) != str(value)
    ]
    if not unlike:
        return SIMILAR
    return f"This run differs from the paper's, so they need not agree ({'; '.join(unlike)})."
