"""Examples, figures, LaTeX tables and pages. All but the examples read only tables and examples."""

from typing import TYPE_CHECKING

from gazeleak.config.home import HOME
from gazeleak.config.surfaces import REPRESENTATIONS
from gazeleak.plan.graph import Files
from gazeleak.plan.runs import StreamsRun, Study, study_of
from gazeleak.plan.task import Task
from gazeleak.plan.tasks import extraction, frames
from gazeleak.report.catalogue import EXAMPLES, SECTIONS, Part

if TYPE_CHECKING:
    from gazeleak.plan.plan import Plan

PAGES = {  # and their sections
    "report": ["lensless", "streams"],
    "controls": ["controls", "variants", "streams_published"],
    "variants": ["variants"],
    "defences": ["lensless_defences", "streams_defences"],
}


def sections(plan: "Plan", page: str) -> list[str]:
    """The sections of a page that this config has."""
    names = [name for name in PAGES[page] if SECTIONS[name].study in plan.studies]
    return [name for name in names if name != "variants" or plan.config.lensless.variants]


def _of_study(plan: "Plan", study: Study) -> list[str]:
    names = (name for page in PAGES for name in sections(plan, page))
    return [name for name in names if SECTIONS[name].study == study_of(study)]


def exemplified(study: Study, example: str) -> Files:
    surfaces = study.files(*(f"surfaces/{name}.parquet" for name in REPRESENTATIONS))
    parts = ["token", "residual", "gaze"] if example == "gaze_split" else []
    return {"surfaces": surfaces} | {p: study.files(f"surfaces/{p}.parquet") for p in parts}


def example(study: Study, example: str) -> Task | None:
    if example not in EXAMPLES[study_of(study)]:
        return None
    if isinstance(study, StreamsRun):
        windows = {name: getattr(study.settings, name).window for name in ("engineered", "heatmap")}
        settings = {"rate": study.settings.cleaning.rate, "windows": windows}
        return Task("streams.jobs.segments:pick_segment_example", settings, reads=["samples"])
    if example == "gaze_split":
        grid = {"grid": study.settings.gaze_split}
        return Task("lensless.jobs.examples:pick_gaze_examples", grid, reads=["samples"])
    if example == "reconstruction":
        reason = extraction.why_no_reconstruction(study)
        how = {"reconstruction": study.settings.reconstruction, "reason": reason}
        return Task("lensless.jobs.examples:pick_reconstructions", how, reads=["examples"])
    noise = study.settings.optics.noise
    return Task(
        "lensless.jobs.examples:pick_optics_examples",
        settings={"noise": noise, "captured": study.captured, "has_crops": study.has_crops},
        context=frames.root(study),
        reads=["samples", "psf", "images", "measurements"],
    )


def _part(plan: "Plan", study: Study, figure: str) -> Part | None:
    found = (SECTIONS[name].figures.get(figure) for name in _of_study(plan, study))
    return next(filter(None, found), None)


def sources(plan: "Plan", study: Study, figure: str) -> list[str]:
    part, examples = _part(plan, study, figure), EXAMPLES[study_of(study)]
    return [
        f"{study.folder}/" + (f"examples/{n}.safetensors" if n in examples else f"tables/{n}.csv")
        for n in (part.sources if part else [])
    ]


def figure(plan: "Plan", study: Study, figure: str) -> Task | None:
    code, style = f"gazeleak.report.figures.{figure}", HOME / "resources" / "style.mplstyle"
    task = Task("report.canvas:draw_figure", {"figure": figure}, imports=[code], files=[style])
    return task if _part(plan, study, figure) else None


def files_of(plan: "Plan", section: str, *kinds: str) -> list[str]:
    """A section's files with these extensions."""
    chapter = SECTIONS[section]
    names = {"csv": chapter.tables.split(), "tex": chapter.typeset.split()}
    return [
        f"{plan.folder}/{chapter.study}/{'tables' if kind in names else 'figures'}/{name}.{kind}"
        for kind in kinds
        for name in names.get(kind, chapter.figures)
    ]


def _typesetting(plan: "Plan", study: Study, table: str) -> str | None:
    found = (name for name in _of_study(plan, study) if table in SECTIONS[name].typeset.split())
    return next(found, None)


def typeset_from(plan: "Plan", study: Study, table: str) -> list[str]:
    return files_of(plan, str(_typesetting(plan, study, table)), "csv")


def typeset(plan: "Plan", study: Study, table: str) -> Task | None:
    writes = [f"tables/{table}.tex", "tables/ladder.csv"]
    section = _typesetting(plan, study, table)
    task = Task("report.latex:typeset_tables", {"section": section}, writes=writes)
    return task if section else None


def on_page(plan: "Plan", page: str) -> Files:
    own = plan.config.report.figures.values() if page == "report" else []
    shown = {name: files_of(plan, name, "csv", "png") for name in sections(plan, page)}
    return shown | {"own": [figure.path for figure in own]}


def page(plan: "Plan", page: str) -> Task | None:
    own = plan.config.report.figures.items() if page == "report" else []
    settings = {"name": plan.config.name, "sections": sections(plan, page)}
    captions = {"captions": [[title, figure.caption] for title, figure in own]}
    template = HOME / "resources" / "report.html"
    task = Task("report.page:write_report", settings | captions, files=[template])
    return task if sections(plan, page) else None
