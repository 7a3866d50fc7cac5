"""What `gazeleak audit` does and prints."""

import textwrap
from dataclasses import asdict
from pathlib import Path

from gazeleak.io.checksums import sha256
from gazeleak.io.errors import BUDGET_EXITS, some_of
from gazeleak.report.verdicts import verdict_findings
from gazeleak.table.auditing import Options, audit_data
from gazeleak.table.columns import Choice, read_data, read_like
from gazeleak.table.outputs import check_folder, write_audit


def audit_file(
    path: Path, out: Path, choice: Choice, options: Options, background: Path | None = None
) -> int:
    """The exit status."""
    check_folder(out, *filter(None, [path, background]))
    data = read_data(path, choice)
    others = read_like(background, choice, data) if background else None
    columns = {use: f"{some_of(names, 6)}" for use, names in data.columns.items()}
    print(f"{path}: {len(data.samples):,} samples of {data.samples['person'].nunique():,} people")
    for use, names in columns.items():
        print(f"  {use}: {names}", flush=True)
    name = Path(path.name.removesuffix(".gz")).stem
    audit = audit_data(data, name, options, str(path), others)
    tables = {"table": path, "background": background}
    about = {use: f"{file.name}, SHA-256 {sha256(file)}" for use, file in tables.items() if file}
    write_audit(out, audit, options, about | {f"columns: {k}": v for k, v in columns.items()})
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
