"""Write defences.csv, the choice for each budget, and the notes on both."""

from collections.abc import Iterator
from typing import Any

import pandas as pd

from gazeleak.audit.scores import read_scores
from gazeleak.audit.statistics.notes import notes_table
from gazeleak.config.defences import defence_info
from gazeleak.config.protocols import fixed, is_rotated
from gazeleak.config.schema.audit import Statistics
from gazeleak.defences.attacks import PREFERRED
from gazeleak.defences.choice import choice_table
from gazeleak.defences.frontier import Measured, defences_table, points_of
from gazeleak.defences.sweeps import UNUSED
from gazeleak.io.jobs import Job
from gazeleak.io.parquet import read_frame, read_metadata
from gazeleak.io.results import caveats, write_csv

HELPS = 1.5  # times the undefended rate


def measure_defences(
    job: Job,
    sweeps: list[str],
    judged: dict[str, list[str]],
    budgets: dict[str, float],
    seed: int,
    statistics: Statistics,
) -> None:
    points: list[Measured] = []
    described: list[dict[str, Any]] = []
    notes: list[str] = []
    for name in sweeps:
        *paths, last = job.all_inputs(f"sweep:{name}")
        utility, about = read_frame(last)
        notes += [f"{name}: {note}" for note in about["notes"]]
        for scores in map(read_scores, paths):
            if scores.reason != UNUSED:
                described.append({**scores.metadata, "surface": name})
            if not scores.reason:
                points += points_of(scores, utility, about, statistics)

    counted = [p for p in points if p.about["protocol"] in judged[p.about["surface"]]]
    choices = choice_table(counted, budgets, seed, statistics)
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
        if defence_info(str(name)).anyones and after > max(HELPS * before, before + 0.05):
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
