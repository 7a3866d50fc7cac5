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
from gazeleak.report.glossary import Glossary
from gazeleak.report.sections import SUMMARIES, display, findings_of, source_of
from gazeleak.report.sources import Sources
from gazeleak.report.wording import percent

TEMPLATE = HOME / "resources" / "report.html"
LINKS = {
    "report": "Main report",
    "controls": "Controls",
    "variants": "Your variants",
    "defences": "Defences",
}


def render_page(
    name: str,
    sections: Mapping[str, Sequence[Path]],
    own: Sequence[tuple[str, str, Path]] = (),
    here: str = "report",
    links: Sequence[str] = (),
) -> str:
    """The page `here`, from each section's tables and figures and the user's own titled figures.

    `links` names the pipeline's other pages that lie beside it.
    """
    environment = jinja2.Environment(
        autoescape=True, undefined=jinja2.StrictUndefined, trim_blocks=True, lstrip_blocks=True
    )
    environment.filters["share"] = lambda rate: f"{percent(rate)}%"
    page, glossary = environment.from_string(TEMPLATE.read_text(encoding="utf-8")), Glossary()
    return page.render(
        name=name,
        question=SECTIONS[next(iter(sections))].question,
        here=here,
        links={page: label for page, label in LINKS.items() if page in (here, *links)},
        sections=[_section(*section, glossary) for section in sections.items()],
        own=[(title, caption, _encoded(path)) for title, caption, path in own],
        glossary=glossary,
    )


def _encoded(path: Path) -> str:
    if not (picture := path.read_bytes()).startswith(b"\x89PNG"):
        raise bad_input(path, "it is not a PNG picture", "Save the figure as PNG")
    return base64.b64encode(picture).decode()


def _section(name: str, files: Sequence[Path], glossary: Glossary) -> dict[str, Any]:
    sources, section = Sources(file for file in files if file.suffix == ".csv"), SECTIONS[name]
    pictures, parts = {file.stem: file for file in files if file.suffix == ".png"}, []
    for part in section.parts:
        # An archive lacks the figures of examples, and an earlier release's lacks some tables.
        table = part.table if part.table and source_of(part.table) in sources else None
        figure = part.figure if part.figure in pictures else None
        if not (table or figure):
            continue
        shown = display(name, table, sources) if table else None
        found = findings_of(name, sources, [table, figure])
        words = [part.heading, part.caption, *(text for _, text in found)]
        words += (
            [shown.caption, *(row[0] for _, rows in shown.groups for row in rows)] if shown else []
        )
        picture, terms = figure and _encoded(pictures[figure]), glossary.first_met(words)
        parts.append(
            {"part": part, "findings": found, "picture": picture, "table": shown, "terms": terms}
        )
    return {
        "name": name,
        "title": section.title,
        "study": section.study,
        "summary": SUMMARIES[name](sources) if name in SUMMARIES else None,
        "parts": parts,
        "notices": sources.notices,
        "notes": sources.table(section.notes).astype(object).fillna("").to_dict("records")
        if section.notes
        else [],
    }


def write_report(
    job: Job,
    name: str,
    sections: list[str],
    captions: Sequence[tuple[str, str]] = (),
    links: Sequence[str] = (),
) -> None:
    """Write an HTML page.

    `captions` gives the title and the caption of each of the user's own figures.
    """
    own = [(*words, path) for words, path in zip(captions, job.all_inputs("own"), strict=True)]
    files, page = {section: job.all_inputs(section) for section in sections}, job.output("page")
    write_text(page, render_page(name, files, own, page.stem, links))
