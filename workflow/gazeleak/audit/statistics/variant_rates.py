"""Variants beside the main run, from stored scores and errors alone."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace
from typing import Any

import pandas as pd

from gazeleak.arrays import FloatArray
from gazeleak.audit.scores import Scores, join_scores
from gazeleak.audit.statistics import intervals, leakage
from gazeleak.audit.statistics.highest import Rate, best_of
from gazeleak.audit.statistics.metrics import METRICS, tally
from gazeleak.audit.statistics.panel_rows import gather, highest_row, windows_of
from gazeleak.audit.statistics.utility import error_table
from gazeleak.config.protocols import is_rotated
from gazeleak.config.schema.audit import Statistics
from gazeleak.config.surfaces import derived_from

DIFFERENCE = ["difference", "difference_low", "difference_high"]
GAZE_ERROR = {"value": "gaze_error", "low": "gaze_error_low", "high": "gaze_error_high"}
PAIRED_BY = ["sample_id", "person"]


def comparison_table(
    attacks: Sequence[Scores],
    panels: Mapping[str, Sequence[Scores]],
    errors: Mapping[str, pd.DataFrame],
    settings: Statistics,
    study: str = "lensless",
) -> pd.DataFrame:
    """The top-1 rows of leakage.csv, with each variant's gaze error and its gap to `main`.

    Of each variant's `panels`, it has the highest attacks under the rotated protocols.
    """
    done = [scores for scores in attacks if not scores.reason]
    rows = list(_highest_rows(panels, settings, study))
    table = leakage.with_panel(leakage.leakage_table(done, settings, ["top1"]), rows)
    key = ["surface", "variant", "attacker", "protocol"]
    gaps = pd.DataFrame([*_differences(done, settings), *rows], columns=[*key, *DIFFERENCE])
    utility = [
        {"variant": variant, "surface": row["surface"]}
        | {name: row[column] for column, name in GAZE_ERROR.items()}
        for variant, frame in errors.items()
        for row in error_table(frame[frame["protocol"] == "all"]).to_dict("records")
    ]
    gaze = pd.DataFrame(utility, columns=["surface", "variant", *GAZE_ERROR.values()])
    return table.merge(gaps, "left", on=key).merge(gaze, "left", on=["surface", "variant"])


def _highest_rows(
    panels: Mapping[str, Sequence[Scores]], settings: Statistics, study: str
) -> Iterator[dict[str, Any]]:
    """`main` comes first. A gap to it is between each side's best attack, paired by person."""
    main: dict[tuple[str, str, str], Rate] = {}
    for variant, stored in panels.items():
        for scores in stored:
            surface, protocol = scores.metadata["surface"], scores.metadata["protocol"]
            if scores.reason or not is_rotated(protocol):
                continue
            read = [(name, protocol) for name in derived_from(study, surface)]
            own = [s for s in stored if (s.metadata["surface"], s.metadata["protocol"]) in read]
            found = gather(own, surface, windows_of(own, surface)[0])
            row, best = highest_row(found, "top1", settings), best_of(list(map(Rate.of, found)))
            key = surface, protocol, scores.metadata["evaluated"]
            if variant == "main":
                main[key] = best
            elif key in main:
                gap = (best.people["value"] - main[key].people["value"]).to_numpy()
                row |= _gap(gap, best.people["weight"].to_numpy(), settings)
            yield row


def _gap(gap: FloatArray, weights: FloatArray, settings: Statistics) -> dict[str, float]:
    ends = intervals.over_people(gap, weights, settings, limits=(-1.0, 1.0))
    return dict(zip(DIFFERENCE, (round(float(gap @ weights), 12), *ends), strict=True))


def mean_of_trainings(attacks: Sequence[Scores], name: str) -> Iterator[Scores]:
    """One surface under each protocol, with a variant's probes standing as one seed."""
    by_protocol: dict[str, list[Scores]] = {}
    for scores in attacks:
        if not scores.reason:
            by_protocol.setdefault(scores.metadata["protocol"], []).append(scores)
    for trainings in by_protocol.values():
        parts = [replace(s, rows=s.rows.assign(seed=i)) for i, s in enumerate(trainings)]
        yield join_scores(parts, {**trainings[0].metadata, "variant": name})


def _differences(attacks: Sequence[Scores], settings: Statistics) -> Iterator[dict[str, Any]]:
    """Variant minus main, paired by person, where both evaluated the same samples."""
    main = {
        (scores.metadata["surface"], scores.metadata["protocol"], attacker): scores
        for scores in attacks
        for attacker in scores.rows["attacker"].unique()
        if scores.metadata["variant"] == "main"
    }
    for scores in attacks:
        for attacker in scores.rows["attacker"].unique():
            reference = main.get(
                (scores.metadata["surface"], scores.metadata["protocol"], attacker)
            )
            if reference is None or reference is scores:
                continue
            sides = scores.evaluation(attacker), reference.evaluation(attacker)
            first, second = (set(s.rows[PAIRED_BY].itertuples(index=False)) for s in sides)
            if first == second:
                varied, usual = (tally(side, METRICS["top1"]) for side in sides)
                gap = varied.rates.mean(axis=0) - usual.rates.mean(axis=0)
                yield {**scores.metadata, "attacker": attacker} | _gap(gap, usual.weights, settings)
