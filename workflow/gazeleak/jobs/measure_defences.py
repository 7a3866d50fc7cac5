"""Write defences.csv, the choice for each budget, and the notes on both."""

from collections.abc import Iterator, Sequence
from typing import Any

import pandas as pd

from gazeleak.audit.notes import notes_table
from gazeleak.audit.scores import read_scores
from gazeleak.config.defences import ANYONES
from gazeleak.config.schema.audit import Statistics
from gazeleak.defences.attacks import PREFERRED
from gazeleak.defences.choice import choice_table
from gazeleak.defences.frontier import Attack, attacks_of, defences_table
from gazeleak.defences.sweeps import UNUSED
from gazeleak.io.parquet import read_frame, read_metadata
from gazeleak.io.results import caveats, write_csv
from gazeleak.jobs.runner import Job, run

HELPS = 1.5  # times the undefended rate


def main(job: Job) -> None:
    settings, windows = job.section("statistics", Statistics), job.settings["windows"]
    attacks: list[Attack] = []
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
                attacks += attacks_of(scores, utility, about, windows, settings)

    choices = choice_table(attacks, job.settings["budgets"], job.settings["seed"], settings)
    write_csv(job.output("table"), table := defences_table(attacks))
    write_csv(job.output("choice"), choices)
    notes += [*_helping(table), *_crossed_only(attacks), *_short_windows(attacks)]
    told = notes_table(notes, described)
    write_csv(job.output("notes"), told.assign(**caveats(read_metadata(job.input("samples")))))


def _helping(table: pd.DataFrame) -> Iterator[str]:
    heads = table[(table["headline"] == "yes") & (table["window"] == 1)]
    for (name, protocol), rows in heads.groupby(["defence", "protocol"], sort=False):
        before, after = rows.loc[rows["strength"] == 0, "value"].max(), rows["value"].max()
        if name in ANYONES and after > max(HELPS * before, before + 0.05):
            yield (
                f"Under {protocol}, {name} raises identification from {before:.1%} to {after:.1%}. "
                "An attacker can apply it too, so that surface may leak more than its rates say."
            )


def _crossed_only(attacks: Sequence[Attack]) -> Iterator[str]:
    surfaces = pd.DataFrame([attack.row for attack in attacks], columns=["surface", "protocol"])
    protocols = surfaces.groupby("surface", sort=False)["protocol"].agg(set)
    if names := [str(name) for name, used in protocols.items() if used == {PREFERRED}]:
        yield (
            f"Only {PREFERRED} was swept for {', '.join(names)}. An attacker who enrols in the "
            "session that they attack may do far better: see defences.protocols."
        )


def _short_windows(attacks: Sequence[Attack]) -> Iterator[str]:
    single = {attack.row.get("note") for attack in attacks if attack.asked_window == 1}
    yield from dict.fromkeys(
        note for a in attacks if (note := a.row.get("note")) not in single and note
    )
    windows = {(a.row["protocol"], a.asked_window, a.row["window"]): None for a in attacks}
    for protocol, asked, window in windows:
        if window != asked:
            yield (
                f"Under {protocol}, most people have fewer than {asked} evaluated samples, so the "
                f"window is {window}, from any of their recordings."
            )


if __name__ == "__main__":
    run(main)
