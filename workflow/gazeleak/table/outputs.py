"""Write a command's tables, figures and page."""

import shutil
from collections.abc import Mapping, Sequence
from dataclasses import asdict
from importlib import import_module
from pathlib import Path

import pandas as pd

from gazeleak.archive.code_files import commit
from gazeleak.io.atomic import write_text
from gazeleak.io.errors import bad_input, writing
from gazeleak.io.results import write_csv
from gazeleak.report.canvas import render
from gazeleak.report.catalogue import SECTIONS
from gazeleak.report.page import render_page
from gazeleak.report.provenance import provenance_table
from gazeleak.report.sources import Sources
from gazeleak.table.auditing import ABOUT, Audit, Options

REWRITTEN = ["leakage.csv", "curves.csv", "notes.csv", "provenance.csv"]
# An earlier run's must not pass for this one's, whether this one fails or does not write them.
CONCLUSIONS = ["report.html", "columns.csv", "attributes.csv", "comparison.csv", "verdict.csv"]


def check_folder(out: Path, *tables: Path, further: Sequence[str] = ()) -> None:
    """Before the work rather than after it. The tables that are read are never overwritten."""
    with writing(out):
        write_text(out / ".writable", "")
        (out / ".writable").unlink()
    written = [(out / name).resolve() for name in [*REWRITTEN, *CONCLUSIONS, *further]]
    for table in tables:
        if table.resolve() in written:
            raise bad_input(table, "the audit would overwrite it", "Name another folder with --out")
    for name in [*reversed(CONCLUSIONS), *further]:
        if (out / name).is_file():
            (out / name).replace(out / f"previous.{name}")


def provenance_of(options: Options, about: Mapping[str, str]) -> pd.DataFrame:
    """`about` says where the data came from."""
    given = asdict(options) | {"attackers": " ".join(options.attackers) or None}
    chosen = ", ".join(f"{key} {value}" for key, value in given.items() if value is not None)
    return provenance_table({**about, "options": chosen}, commit()).assign(**ABOUT)


def write_audit(out: Path, audit: Audit, options: Options, about: Mapping[str, str]) -> None:
    answers = {"columns": audit.columns, "attributes": audit.attributes}
    tables = {
        **{"leakage": audit.leakage, "curves": audit.curves, "notes": audit.notes},
        **{name: table for name, table in answers.items() if table is not None},
        "provenance": provenance_of(options, about),
        "verdict": pd.DataFrame([asdict(audit.verdict) | ABOUT]),
    }
    write_page(
        out,
        str(audit.leakage["surface"].iloc[0]),
        "table",
        tables,
        undrawn=[] if options.population else ["projection"],
    )


def write_page(
    out: Path,
    name: str,
    section: str,
    tables: Mapping[str, pd.DataFrame],
    examples: Sequence[Path] = (),
    undrawn: Sequence[str] = (),
) -> None:
    """All is made in a hidden folder, and the table that concludes is the last to leave it."""
    staging = out / ".partial"
    shutil.rmtree(staging, ignore_errors=True)
    with writing(out):
        files = [staging / f"{stem}.csv" for stem in tables]
        for path, table in zip(files, tables.values(), strict=True):
            write_csv(path, table)
        sources = Sources([*files, *examples])
        for figure, part in SECTIONS[section].figures.items():
            if all(source in sources for source in part.sources) and figure not in undrawn:
                pictures = [staging / "figures" / f"{figure}.{kind}" for kind in ("png", "pdf")]
                render(import_module(f"gazeleak.report.figures.{figure}").draw, sources, pictures)
                files += pictures
        write_text(staging / "report.html", render_page(name, {section: files}))
        (out / "figures").mkdir(exist_ok=True)
        for path in sorted([*files, staging / "report.html"], key=_lateness):
            path.replace(out / path.relative_to(staging))
    shutil.rmtree(staging)


def _lateness(path: Path) -> int:
    return CONCLUSIONS.index(path.name) if path.name in CONCLUSIONS else -1
