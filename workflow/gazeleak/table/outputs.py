"""Write an audit's tables, figures and page."""

from collections.abc import Mapping
from dataclasses import asdict
from importlib import import_module
from pathlib import Path

import pandas as pd

from gazeleak.archive.code_files import commit
from gazeleak.io.atomic import write_text
from gazeleak.io.errors import bad_input
from gazeleak.io.results import write_csv
from gazeleak.report.canvas import render
from gazeleak.report.page import render_page
from gazeleak.report.provenance import provenance_table
from gazeleak.report.sources import Sources
from gazeleak.table.auditing import ABOUT, Audit, Options

FIGURES = ["strongest", "curves"]


def check_folder(out: Path, *tables: Path) -> None:
    """Before the work rather than after it. The tables that are read are never overwritten."""
    try:
        out.mkdir(parents=True, exist_ok=True)
        write_text(out / ".writable", "")
        (out / ".writable").unlink()
    except OSError as error:
        raise bad_input(out, f"it cannot be written ({error.strerror})", "Name another") from None
    written = [
        out / f"{name}.csv" for name in ("leakage", "curves", "notes", "verdict", "provenance")
    ]
    for table in tables:
        if table.resolve() in [path.resolve() for path in written]:
            raise bad_input(table, "the audit would overwrite it", "Name another folder with --out")
    for name in ("verdict.csv", "report.html"):  # or a failure would leave an earlier verdict
        if (out / name).is_file():
            (out / name).replace(out / f"previous.{name}")


def write_audit(out: Path, audit: Audit, options: Options, about: Mapping[str, str]) -> None:
    """`about` says where the data came from."""
    given = asdict(options) | {"attackers": " ".join(options.attackers) or None}
    chosen = ", ".join(f"{key} {value}" for key, value in given.items() if value is not None)
    tables = {
        "leakage": audit.leakage,
        "curves": audit.curves,
        "notes": audit.notes,
        "verdict": pd.DataFrame([asdict(audit.verdict) | ABOUT]),
        "provenance": provenance_table({**about, "options": chosen}, commit()).assign(**ABOUT),
    }
    files = [out / f"{name}.csv" for name in tables]
    for path, table in zip(files, tables.values(), strict=True):
        write_csv(path, table)
    sources = Sources(files)
    for name in FIGURES:
        files.append(out / "figures" / f"{name}.png")
        draw = import_module(f"gazeleak.report.figures.{name}").draw
        render(draw, sources, [files[-1], files[-1].with_suffix(".pdf")])
    name = str(audit.leakage["surface"].iloc[0])
    write_text(out / "report.html", render_page(name, {"table": files}))
