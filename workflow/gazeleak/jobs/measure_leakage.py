"""Write leakage.csv, or another table with its columns, from stored scores."""

from collections.abc import Iterator
from pathlib import Path
from typing import Any

from gazeleak.audit.leakage import leakage_table, with_panel
from gazeleak.audit.panel_rows import ALL_METRICS, gather, panel_rows, windows_of
from gazeleak.audit.scores import read_scores
from gazeleak.audit.windows import sum_windows
from gazeleak.config.schema.audit import Statistics
from gazeleak.config.surfaces import derived_from
from gazeleak.io.parquet import read_metadata
from gazeleak.io.results import write_csv
from gazeleak.jobs.runner import Job, run


def main(job: Job) -> None:
    paths, settings = job.all_inputs("scores"), job.section("statistics", Statistics)
    panels = job.all_inputs("panels") if "panels" in job.inputs else []
    # Only the panel knows how many segments a window in seconds has.
    windows = {1, *(window for window in settings.windows if isinstance(window, int))}
    for path in panels:
        described = read_metadata(path).get("windows", [])
        windows |= {w["size"] for w in described if "size" in w and w["asked"] in settings.windows}
    attacks = map(read_scores, paths, job.settings.get("variants", [None] * len(paths)))
    windowed = (
        sum_windows(scores, window)
        for scores in attacks
        for window in sorted(windows)
        if window == 1 or not (scores.reason or scores.metadata["protocol"] == "tiles")
    )
    rows = list(_panel_rows(job.settings["study"], panels, paths, settings)) if panels else []
    write_csv(job.output("table"), with_panel(leakage_table(windowed, settings), rows))


def _panel_rows(
    study: str, panels: list[Path], others: list[Path], settings: Statistics
) -> Iterator[dict[str, Any]]:
    keys = {path: read_metadata(path) for path in [*panels, *others]}
    for surface, protocol in ((keys[path]["surface"], keys[path]["protocol"]) for path in panels):
        stored = [
            read_scores(path)
            for read in derived_from(study, surface)
            for path, key in keys.items()
            if (key["surface"], key["protocol"]) == (read, protocol)
        ]
        for window in windows_of(stored, surface):
            yield from panel_rows(gather(stored, surface, window, ALL_METRICS), settings)


if __name__ == "__main__":
    run(main)
