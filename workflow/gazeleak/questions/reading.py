"""Read a command's input as a table, as an array or as recordings, whichever it is."""

from collections.abc import Callable
from dataclasses import dataclass, replace
from pathlib import Path

import numpy as np
import pandas as pd

from gazeleak.config.exports import export_config
from gazeleak.io.arrow_tables import parquet_parts
from gazeleak.io.checksums import sha256
from gazeleak.io.errors import bad_input, some_of
from gazeleak.io.headers import column_name
from gazeleak.io.tables import read_table
from gazeleak.questions.subjects import Recordings, Samples, Subject
from gazeleak.streams.ranges import angles_of, ranges_text
from gazeleak.streams.readers.manifest import REQUIRED
from gazeleak.table.auditing import Options
from gazeleak.table.columns import Choice, read_data, read_like
from gazeleak.table.recordings import further_columns, read_recordings, recording_options

Say = Callable[[str], None]


@dataclass(frozen=True)
class Reading:
    """The options that only recordings take."""

    seconds: float | None = None
    device: str | None = None
    screen: str | None = None
    configfile: Path | None = None


@dataclass(frozen=True)
class Input:
    """`about` says, for the provenance, what was read."""

    subject: Subject
    options: Options
    about: dict[str, str]


def read_input(
    path: Path,
    choice: Choice,
    options: Options,
    background: Path | None,
    reading: Reading,
    say: Say,
) -> Input:
    files = {"table": path, "background": background, "labels": choice.labels}
    is_plain = replace(choice, traits=(), categorical=choice.surface_tokens) == Choice()
    if reading == Reading() and not (is_plain and _lists_recordings(path, choice, say)):
        read = _table(path, choice, options, background, say)
    elif is_plain and options.seeds == 1:
        read = read_recordings_input(path, choice, options, background, reading, say)
    else:
        cause = "the options for columns, labels and seeds are for tables"
        raise bad_input(path, f"it is audited as recordings, and {cause}", "Leave them out")
    identified = {use: _identified(file) for use, file in files.items() if file}
    return replace(read, about=identified | read.about)


def _identified(path: Path) -> str:
    return f"the folder {path.name}" if path.is_dir() else f"{path.name}, SHA-256 {sha256(path)}"


def _lists_recordings(path: Path, choice: Choice, say: Say) -> bool:
    """A table with further columns is audited as a table, unless an option says otherwise."""
    if path.is_dir():
        parts = parquet_parts(path)  # which a partitioned table keeps in folders such as person=a
        return not parts or any("=" not in name for name in parts[0].relative_to(path).parts[:-1])
    if (further := further_columns(path)) is None:
        return False
    if further := [name for name in further if name not in map(column_name, choice.traits)]:
        say(
            f"{path} is audited as a table of {some_of(further)}. If its column path names "
            "recordings, give --seconds to audit those instead."
        )
    return not further


def _table(
    path: Path, choice: Choice, options: Options, background: Path | None, say: Say
) -> Input:
    data = read_data(path, choice)
    others = read_like(background, choice, data) if background else None
    columns = {use: f"{some_of(names, 6)}" for use, names in data.columns.items()}
    say(f"{path}: {len(data.samples):,} samples of {data.samples['person'].nunique():,} people")
    for use, names in columns.items():
        say(f"  {use}: {names}")
    subject = Samples(data, Path(path.name.removesuffix(".gz")).stem, str(path), others)
    return Input(subject, options, {f"columns: {use}": names for use, names in columns.items()})


def read_recordings_input(
    path: Path, choice: Choice, given: Options, background: Path | None, reading: Reading, say: Say
) -> Input:
    config = export_config(reading.configfile, reading.device, reading.screen)
    options, traits = recording_options(given, reading.seconds), _traits(path, choice)
    say(f"Reading the recordings of {path} ...")
    index = read_recordings(path, config, reading.seconds)
    others = read_recordings(background, config, reading.seconds) if background else None
    held = (
        f"{len(index.account):,} files of {index.samples['person'].nunique():,} people at "
        f"{index.logged_rate:.0f} Hz, {'with' if index.has_head else 'without'} head pose, in "
        f"{len(index.samples):,} segments"
    )
    say(f"  {held}\n  {ranges_text(angles_of(np.concatenate(index.segments)))}")
    return Input(
        Recordings(index, config, str(path), others, traits), options, {"recordings": held}
    )


def _traits(path: Path, choice: Choice) -> dict[str, pd.Series]:
    if not (names := list(map(column_name, choice.traits))):
        return {}
    if path.is_dir():
        raise bad_input(
            path, "a folder has no column for --attribute", "List its files in a manifest"
        )
    table = read_table(path, [*REQUIRED, *names])
    return {name: pd.Series(table.columns[name], table.text("person")) for name in names}
