"""Write defences.csv, the choice for each budget, and the notes on both."""

from collections.abc import Iterator
from typing import Any

import pandas as pd

from gazeleak.audit.notes import notes_table
from gazeleak.audit.scores import read_scores
from gazeleak.config.defences import ANYONES
from gazeleak.config.protocols import fixed, is_rotated
from gazeleak.config.schema.audit import Statistics
from gazeleak.defences.attacks import PREFERRED
from gazeleak.defences.choice import choice_table
from gazeleak.defences.frontier import Measured, defences_table, points_of
from gazeleak.defences.sweeps import UNUSED
from gazeleak.io.parquet import read_frame, read_metadata
from gazeleak.io.results import caveats, write_csv
from gazeleak.jobs.runner import Job, run

HELPS = 1.5  # times the undefended rate


def main(job: Job) -> None:
    settings, points = job.section("statistics", Statistics), list[Measured]()
    described: list[dict[str, Any]] = []
    notes: list[str] = []
    for name in job.settings["sweeps"]:
        *paths, last = job.all_inputs(f"sweep:{name}")
        utility, about = read_frame(last)
        notes += [f"{name}: {note}" for note in about["notes"]]
        for scores in map(read_scores, paths):
            if scores.reason != UNUSED:
                described.append({**scores.metadata, "surface": name})
            if not scores.reason:
                points += points_of(scores, utility, about, settings)

    protocols = job.settings["judged"]
    judged = [p for p in points if p.about["protocol"] in protocols[p.about["surface"]]]
    choices = choice_table(judged, job.settings["budgets"], job.settings["seed"], settings)
    write_csv(job.output("table"), table := defences_table(points))
    write_csv(job.output("choice"), choices)
    notes += [*_helping(table), *_crossed_only(table)]
    told = notes_table(notes, described)
    write_csv(job.output("notes"), told.assign(**caveats(read_metadata(job.input("samples")))))


def _helping(table: pd.DataFrame) -> Iterator[str]:
    heads = table[(table["headline"] == "yes") & (table["window"] == 1)]
    heads = heads[heads["protocol"].map(is_rotated).astype(bool)]
    for (name, protocol), rows in heads.groupby(["defence", "protocol"], sort=False):
        before, after = rows.loc[rows["strength"] == 0, "value"].max(), rows["value"].max()
        if name in ANYONES and after > max(HELPS * before, before + 0.05):
            yield (
                f"Under {protocol}, {name} raises identification from {before:.1%} to {after:.1%}. "
                "An attacker can apply it too, so that surface may leak more than its rates say."
            )


def _crossed_only(table: pd.DataFrame) -> Iterator[str]:
    protocols = table["protocol"].map(fixed).groupby(table["surface"], sort=False).agg(set)
    if names := [str(name) for name, used in protocols.items() if used == {PREFERRED}]:
        yield (
            f"Only {PREFERRED} was swept for {', '.join(names)}. An attacker who enrols in the "
            "session that they attack may do far better: see defences.protocols."
        )


if __name__ == "__main__":
    run(main)
