"""What `gazeleak audit` does and prints."""

import textwrap
from dataclasses import asdict, dataclass
from pathlib import Path

import numpy as np

from gazeleak.config.exports import export_config
from gazeleak.io.arrow_tables import parquet_parts
from gazeleak.io.checksums import sha256
from gazeleak.io.errors import BUDGET_EXITS, bad_input, some_of
from gazeleak.report.verdicts import verdict_findings
from gazeleak.streams.ranges import angles_of, ranges_text
from gazeleak.table.auditing import Audit, Options, audit_data
from gazeleak.table.columns import Choice, read_data, read_like
from gazeleak.table.outputs import check_folder, write_audit
from gazeleak.table.recordings import (
    audit_index,
    further_columns,
    read_recordings,
    recording_options,
)


@dataclass(frozen=True)
class Reading:
    """The options that only recordings take."""

    seconds: float | None = None
    device: str | None = None
    screen: str | None = None
    configfile: Path | None = None


def audit_file(
    path: Path,
    out: Path,
    choice: Choice,
    options: Options,
    background: Path | None = None,
    reading: Reading = Reading(),
) -> int:
    """The exit status."""
    check_folder(out, *filter(None, [path, background, choice.labels]))
    tables = {"table": path, "background": background, "labels": choice.labels}
    if reading != Reading() or (choice == Choice() and _lists_recordings(path)):
        if choice != Choice() or background or options.seeds != 1:
            cause = "the options for columns, labels, seeds and a background are for tables"
            raise bad_input(path, f"it is audited as recordings, and {cause}", "Leave them out")
        audit, options, columns = _audit_recordings(path, options, reading)
    else:
        audit, columns = _audit_table(path, choice, options, background)
    about = {use: _identified(file) for use, file in tables.items() if file}
    write_audit(out, audit, options, about | columns)
    notes = [
        f"{row.kind.capitalize()}{f' ({row.protocols})' if row.protocols else ''}: {row.text}"
        for row in audit.notes.itertuples()
        if isinstance(row.kind, str) and isinstance(row.protocols, str)
    ]
    findings = [f"{a}: {b}" for a, b in verdict_findings(asdict(audit.verdict), audit.leakage)]
    for paragraph in [*notes, "", *findings]:
        print(textwrap.fill(paragraph, 100, subsequent_indent="  "))
    print(f"\nThe evidence is in {out / 'report.html'}.")
    return BUDGET_EXITS.get(audit.verdict.outcome or "", 0)


def _identified(path: Path) -> str:
    return f"the folder {path.name}" if path.is_dir() else f"{path.name}, SHA-256 {sha256(path)}"


def _lists_recordings(path: Path) -> bool:
    """A table with further columns is audited as a table, unless an option says otherwise."""
    if path.is_dir():
        parts = parquet_parts(path)  # which a partitioned table keeps in folders such as person=a
        return not parts or any("=" not in name for name in parts[0].relative_to(path).parts[:-1])
    if further := further_columns(path):
        print(
            f"{path} is audited as a table of {some_of(further)}. If its column path names "
            "recordings, give --seconds to audit those instead."
        )
    return further == []


def _audit_table(
    path: Path, choice: Choice, options: Options, background: Path | None
) -> tuple[Audit, dict[str, str]]:
    data = read_data(path, choice)
    others = read_like(background, choice, data) if background else None
    columns = {use: f"{some_of(names, 6)}" for use, names in data.columns.items()}
    print(f"{path}: {len(data.samples):,} samples of {data.samples['person'].nunique():,} people")
    for use, names in columns.items():
        print(f"  {use}: {names}", flush=True)
    name = Path(path.name.removesuffix(".gz")).stem
    audit = audit_data(data, name, options, str(path), others)
    return audit, {f"columns: {use}": names for use, names in columns.items()}


def _audit_recordings(
    path: Path, given: Options, reading: Reading
) -> tuple[Audit, Options, dict[str, str]]:
    config = export_config(reading.configfile, reading.device, reading.screen)
    options = recording_options(given, reading.seconds)
    print(f"Reading the recordings of {path} ...", flush=True)
    index = read_recordings(path, config, reading.seconds)
    held = (
        f"{len(index.account):,} files of {index.samples['person'].nunique():,} people at "
        f"{index.logged_rate:.0f} Hz, {'with' if index.has_head else 'without'} head pose, in "
        f"{len(index.samples):,} segments"
    )
    print(f"  {held}\n  {ranges_text(angles_of(np.concatenate(index.segments)))}")
    print("Attacking the log, and three forms that can be worked out from it ...", flush=True)
    return audit_index(index, config, options, str(path)), options, {"recordings": held}
