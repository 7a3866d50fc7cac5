"""Run `protect` from its input files to its folder: recordings, filters, tables and the page."""

from collections.abc import Callable, Sequence
from dataclasses import asdict
from pathlib import Path

import numpy as np
import pandas as pd

from gazeleak import draws
from gazeleak.config.filters import Chain, parse_chain
from gazeleak.config.schema.root import Config
from gazeleak.io.atomic import write_text
from gazeleak.io.errors import bad_input, writing
from gazeleak.io.jobs import alone
from gazeleak.io.results import write_csv
from gazeleak.io.tensors import write_bundle
from gazeleak.protect.exporting import c_source, python_source
from gazeleak.protect.families import PUBLIC_KEY
from gazeleak.protect.logs import Logs, read_logs
from gazeleak.protect.protecting import Protection, Wishes, protect_logs
from gazeleak.protect.workspace import private_folder, secret_key
from gazeleak.table.auditing import ABOUT, Options
from gazeleak.table.outputs import check_folder, provenance_of, write_page
from gazeleak.table.recordings import recording_options

STREAMS = "filtered"  # the folder of the filtered files
SHIPPED = ["recordings.csv", "filter.py", "filter.h", "frontier.csv"]
MANIFEST = ["path", "person", "session", "recording", "action", "start", "end"]
SHOWN_SECONDS = 4.0


def protect_files(
    path: Path,
    out: Path,
    config: Config,
    given: Options,
    seconds: float | None,
    wishes: Wishes,
    background: Path | None = None,
    key_file: Path | None = None,
    say: Callable[[str], None] = lambda _: None,
) -> Protection:
    """verdict.csv is written last, so a folder without it is unfinished."""
    options = recording_options(given, seconds)
    wishes.check(options.budget)
    say(f"Reading the recordings of {path} ...")
    sources = [path, *filter(None, [background])]
    logs, *others = (read_logs(each, config, seconds) for each in sources)
    _spare_inputs(out, sources, [logs, *others])
    private = private_folder(out)
    with alone(private / ".lock"):
        key = secret_key(key_file or private / "key", out)
        check_folder(out, *sources, further=SHIPPED)
        result = protect_logs(
            logs, next(iter(others), None), config, options, wishes, key, private, say
        )
        say("Writing the filtered recordings ...")
        chain = parse_chain(result.filter)
        with writing(out):
            _write_recordings(out, private, logs, chain, key)
            write_text(out / "filter.py", python_source(chain, logs.rate))
            write_text(out / "filter.h", c_source(chain, logs.rate))
            about = {"recordings": path.name, "filter": result.filter}
            tables = _tables(result) | {"provenance": provenance_of(options, about)}
            write_page(out, path.stem, "protect", tables, [_write_example(private, logs, chain)])
    return result


def _spare_inputs(out: Path, sources: Sequence[Path], sides: Sequence[Logs]) -> None:
    """An unfiltered file among the filtered ones would be overwritten, or else be shared."""
    for source, logs in zip(sources, sides, strict=True):
        folder = source if source.is_dir() else source.parent
        for file in [source, *(folder / name for name in logs.files)]:
            if file.resolve().is_relative_to(out.resolve()):
                cause = "it lies in the folder that is to hold only filtered recordings"
                raise bad_input(file, cause, "Name another folder with --out")
        if source.is_dir() and out.resolve().is_relative_to(source.resolve()):
            cause = "it lies among the recordings, and would be read as a person's next time"
            raise bad_input(out, cause, "Name another folder with --out")


def _write_recordings(out: Path, private: Path, logs: Logs, chain: Chain, key: bytes) -> None:
    for earlier in (out / STREAMS).glob("*.csv"):
        if earlier.stem.isdecimal():
            earlier.unlink()
    names = {path: f"{STREAMS}/{number:05}.csv" for number, path in enumerate(logs.files, 1)}
    for path, log in logs.files.items():
        table = log.filtered(chain, key).table()
        write_text(out / names[path], table.to_csv(index=False, lineterminator="\n"))
    numbers = [
        [names[path], log.session, log.recording, log.rate] for path, log in logs.files.items()
    ]
    write_csv(
        private / "numbers.csv",
        pd.DataFrame(numbers, columns=["path", "session", "recording", "rate"]),
    )
    listing = logs.listing.assign(path=logs.listing["path"].map(names))[MANIFEST]
    # As text, since a start on a clock that counts from 1970 needs more digits than a result does.
    spans = {side: listing[side].map(repr, na_action="ignore") for side in ("start", "end")}
    write_csv(out / "recordings.csv", listing.assign(**spans).dropna(axis=1, how="all"))


def _write_example(private: Path, logs: Logs, chain: Chain) -> Path:
    """A seeded segment, filtered with the public key, so that it shows none of the real noise."""
    samples = logs.index.samples
    chosen = samples.iloc[np.argmin(draws.uniform_for(samples["sample_id"], "example"))]
    log = logs.files[chosen["path"]]
    is_shown = (log.rows[:, 0] >= chosen["start"]) & (
        log.rows[:, 0] < chosen["start"] + SHOWN_SECONDS
    )
    traces = {"before": log.rows, "after": log.filtered(chain, PUBLIC_KEY).rows}
    shown = {name: rows[is_shown, :3] - [chosen["start"], 0, 0] for name, rows in traces.items()}
    write_bundle(private / "trace.safetensors", shown, ABOUT)
    return private / "trace.safetensors"


def _tables(result: Protection) -> dict[str, pd.DataFrame]:
    """The rows of the unfiltered recordings follow, as the variant `unfiltered`."""
    before, after = result.before, result.after
    about = {"filter": result.filter, "chosen_from": result.chosen_from, **result.costs}
    unfiltered = {"unfiltered": before.verdict.value, **ABOUT}
    return {
        "leakage": pd.concat([after.leakage, before.leakage.assign(variant="unfiltered")]),
        "curves": pd.concat([after.curves, before.curves.assign(variant="unfiltered")]),
        "notes": after.notes,
        "frontier": result.frontier,
        "verdict": pd.DataFrame([asdict(result.verdict) | about | unfiltered]),
    }
