"""The jobs that turn stored scores and errors into tables."""

from collections.abc import Iterator, Sequence
from dataclasses import asdict
from pathlib import Path
from typing import Any

import pandas as pd

from gazeleak.audit.scores import Scores, read_scores
from gazeleak.audit.statistics import curves
from gazeleak.audit.statistics.leakage import leakage_table, with_panel
from gazeleak.audit.statistics.panel_rows import (
    ALL_METRICS,
    gather,
    panel_rows,
    rates_at,
    windows_of,
)
from gazeleak.audit.statistics.utility import error_table
from gazeleak.audit.statistics.variant_rates import comparison_table, mean_of_trainings
from gazeleak.audit.statistics.verification import COLUMNS, CURVE_COLUMNS, verify
from gazeleak.audit.verdict import check_budget, check_judgeable, judge
from gazeleak.audit.windows import sum_windows
from gazeleak.config.attackers import HIGHEST
from gazeleak.config.protocols import is_rotated
from gazeleak.config.schema.audit import Statistics
from gazeleak.config.schema.controls import Verification
from gazeleak.config.surfaces import derived_from
from gazeleak.io.jobs import Job
from gazeleak.io.parquet import read_frame, read_metadata
from gazeleak.io.results import caveats, write_csv


def measure_leakage(
    job: Job,
    statistics: Statistics,
    study: str = "lensless",
    variants: list[str] | None = None,
    repeats: Sequence[str] = (),
) -> None:
    """Write leakage.csv, or another table with its columns, from stored scores."""
    paths, panels = job.all_inputs("scores"), job.all_inputs("panels")
    # Only the panel knows how many segments a window in seconds has.
    windows = {1, *(window for window in statistics.windows if isinstance(window, int))}
    for path in panels:
        described = read_metadata(path).get("windows", [])
        windows |= {
            w["size"] for w in described if "size" in w and w["asked"] in statistics.windows
        }
    attacks = map(read_scores, paths, variants or [""] * len(paths))
    windowed = (
        sum_windows(scores, window)
        for scores in attacks
        for window in sorted(windows)
        if window == 1 or not (scores.reason or scores.metadata["protocol"] == "tiles")
    )
    rows = list(_panel_rows(study, panels, paths, statistics))
    for name in repeats:
        again = _panel_rows(study, job.all_inputs(f"repeat:{name}"), [], statistics)
        rows += [
            row | {"variant": name.removeprefix("_")}
            for row in again
            if row["attacker"] == HIGHEST and is_rotated(row["protocol"])
        ]
    write_csv(job.output("table"), with_panel(leakage_table(windowed, statistics), rows))


def measure_curves(job: Job, statistics: Statistics, study: str) -> None:
    """Write curves.csv: each surface's highest attack against how much is seen at once."""
    rows = [
        row
        for surface, stored in _by_surface(study, job.all_inputs("panels"), [])
        for row in curves.observed_rows(stored, surface, statistics)
    ]
    write_csv(job.output("table"), pd.DataFrame(rows, columns=curves.COLUMNS))


def _by_surface(
    study: str, panels: list[Path], others: list[Path]
) -> Iterator[tuple[str, list[Scores]]]:
    """For each of the panels' files: its surface, and every attack that counts against that."""
    keys = {path: read_metadata(path) for path in [*panels, *others]}
    for surface, protocol in ((keys[path]["surface"], keys[path]["protocol"]) for path in panels):
        wanted = [(read, protocol) for read in derived_from(study, surface)]
        paths = (
            p
            for each in wanted
            for p, key in keys.items()
            if (key["surface"], key["protocol"]) == each
        )
        yield surface, list(map(read_scores, paths))


def _panel_rows(
    study: str, panels: list[Path], others: list[Path], settings: Statistics
) -> Iterator[dict[str, Any]]:
    for surface, stored in _by_surface(study, panels, others):
        for window in windows_of(stored, surface):
            yield from panel_rows(gather(stored, surface, window, ALL_METRICS), settings)


def judge_budget(
    job: Job,
    budgets: dict[str, float],
    protocols: list[str],
    window: int | str,
    statistics: Statistics,
) -> None:
    """Write budget.csv: the verdict on each surface that has a budget."""
    rows = []
    for surface, budget in budgets.items():
        place = f"config, key 'budget.surfaces.{surface}'"
        stored = [read_scores(path) for path in job.all_inputs(f"scores:{surface}")]
        by_protocol = {
            protocol: [scores for scores in stored if scores.metadata["protocol"] == protocol]
            for protocol in protocols
        }
        panels = {protocol: own[0].metadata for protocol, own in by_protocol.items()}
        check_judgeable(panels, window, place)
        about = next(each for each in panels.values() if "classes" in each)
        rates = [rate for own in by_protocol.values() for rate in rates_at(own, surface, window)]
        check_budget(budget, min(rate.about["chance"] for rate in rates), place)
        verdict = judge(rates, budget, statistics)
        rows.append(
            {"surface": surface, **asdict(verdict), "note": about.get("note"), **caveats(about)}
        )
    write_csv(job.output("table"), pd.DataFrame(rows))


def compare_variants(
    job: Job,
    statistics: Statistics,
    variants: list[tuple[str, str]],
    mean: str | None,
    study: str = "lensless",
) -> None:
    """Write one table of variants beside the main run."""
    changes = dict(variants)
    attacks = [read_scores(p, name) for name in changes for p in job.all_inputs(f"scores:{name}")]
    errors = {name: read_frame(p)[0] for name in changes for p in job.all_inputs(f"errors:{name}")}
    if mean:
        attacks += list(mean_of_trainings(attacks, mean))
        errors[mean] = pd.concat(errors.values())
    panels = {
        name: [read_scores(path, name) for path in job.all_inputs(f"panels:{name}")]
        for name in changes
    }
    table = comparison_table(attacks, panels, errors, statistics, study)
    write_csv(job.output("table"), table.assign(changes=table["variant"].map(changes)))


def measure_verification(job: Job, verification: Verification, statistics: Statistics) -> None:
    """Write verification.csv and det.csv from stored scores."""
    settings = verification, statistics
    groups = [g for path in job.all_inputs("scores") for g in verify(read_scores(path), *settings)]
    rows = [row for rates, _ in groups for row in rates]
    points = [point for _, curve in groups for point in curve]
    write_csv(job.output("table"), pd.DataFrame(rows, columns=COLUMNS))
    write_csv(job.output("curves"), pd.DataFrame(points, columns=CURVE_COLUMNS))


def measure_gaze_error(job: Job) -> None:
    """Write a table of mean gaze errors from stored ones."""
    errors, about = read_frame(job.input("errors"))
    write_csv(job.output("table"), error_table(errors).assign(**caveats(about)))
