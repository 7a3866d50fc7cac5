"""An HTML page: one file, with its pictures inside it."""

import base64
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any

import jinja2

from gazeleak.config.home import HOME
from gazeleak.io.atomic import write_text
from gazeleak.io.errors import bad_input
from gazeleak.io.jobs import Job
from gazeleak.report.catalogue import SECTIONS
from gazeleak.report.sections import FINDINGS, display
from gazeleak.report.sources import Sources

TEMPLATE = HOME / "resources" / "report.html"


def render_page(
    name: str, sections: Mapping[str, Sequence[Path]], own: Sequence[tuple[str, str, Path]] = ()
) -> str:
    """The page, from each section's tables and figures, and the user's own titled figures."""
    environment = jinja2.Environment(
        autoescape=True, undefined=jinja2.StrictUndefined, trim_blocks=True, lstrip_blocks=True
    )
    page = environment.from_string(TEMPLATE.read_text(encoding="utf-8"))
    return page.render(
        name=name,
        sections=[_section(*section) for section in sections.items()],
        own=[(title, caption, _encoded(path)) for title, caption, path in own],
    )


def _encoded(path: Path) -> str:
    if not (picture := path.read_bytes()).startswith(b"\x89PNG"):
        raise bad_input(path, "it is not a PNG picture", "Save the figure as PNG")
    return base64.b64encode(picture).decode()


def _section(name: str, files: Sequence[Path]) -> dict[str, Any]:
    sources, section = Sources(file for file in files if file.suffix == ".csv"), SECTIONS[name]
    pictures = {file.stem: file for file in files if file.suffix == ".png"}
    # The archive's pages lack the figures of examples.
    parts = [part for part in section.parts if part.table or part.figure in pictures]
    return {
        "name": name,
        "title": section.title,
        "study": section.study,
        "parts": parts,
        "notices": sources.notices,
        "findings": FINDINGS[name](sources) if name in FINDINGS else None,
        "notes": sources.table(section.notes).astype(object).fillna("").to_dict("records")
        if section.notes
        else [],
        "tables": {part.table: display(name, part.table, sources) for part in parts if part.table},
        "pictures": {stem: _encoded(file) for stem, file in pictures.items()},
    }


def write_report(
    job: Job, name: str, sections: list[str], captions: Sequence[tuple[str, str]] = ()
) -> None:
    """Write an HTML page.

    `captions` gives the title and the caption of each of the user's own figures.
    """
    own = [(*words, path) for words, path in zip(captions, job.all_inputs("own"), strict=True)]
    files = {section: job.all_inputs(section) for section in sections}
    write_text(job.output("page"), render_page(name, files, own))
