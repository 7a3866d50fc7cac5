"""Examples, figures, LaTeX tables and pages. All but the examples read only tables and examples."""

from pathlib import Path
from typing import TYPE_CHECKING

from gazeleak.config.home import HOME
from gazeleak.config.surfaces import REPRESENTATIONS
from gazeleak.plan.graph import Files
from gazeleak.plan.runs import FramesRun, StreamsRun, Study, study_of
from gazeleak.plan.task import Task, pick
from gazeleak.plan.tasks import frames
from gazeleak.report.catalogue import EXAMPLES, SECTIONS, Part

if TYPE_CHECKING:
    from gazeleak.plan.plan import Plan

PAGES = {  # and their sections
    "report": ["lensless", "streams"],
    "controls": ["controls", "variants", "streams_variants", "streams_published"],
    "variants": ["variants", "streams_variants"],
    "defences": ["lensless_defences", "streams_defences"],
}
ALSO_WRITES = {"all": ["report"], "archive": ["report"], "paper": ["report", "controls"]}


def sections(plan: "Plan", page: str) -> list[str]:
    """The sections of a page that this config has."""
    names = [name for name in PAGES[page] if SECTIONS[name].study in plan.studies]
    return [
        name
        for name in names
        if "variants" not in name or plan.runs[SECTIONS[name].study].settings.variants
    ]


def _of_study(plan: "Plan", study: Study) -> list[str]:
    names = (name for page in PAGES for name in sections(plan, page))
    return [name for name in names if SECTIONS[name].study == study_of(study)]


def _optics(plan: "Plan") -> list[FramesRun]:
    """The main run, and the user's variants that change its optics."""
    runs = (run for run in plan.runs.values() if isinstance(run, FramesRun))
    return [run for run in runs if run is run.main or run.compares_optics]


def exemplified(plan: "Plan", study: Study, example: str) -> Files:
    if example == "psfs":
        return {"psfs": [run.files("optics/psf.safetensors")[0] for run in _optics(plan)]}
    surfaces = study.files(*(f"surfaces/{name}.parquet" for name in REPRESENTATIONS))
    parts = ["token", "residual", "gaze"] if example == "gaze_split" else []
    return {"surfaces": surfaces} | {p: study.files(f"surfaces/{p}.parquet") for p in parts}


def example(plan: "Plan", study: Study, example: str) -> Task | None:
    if example not in EXAMPLES[study_of(study)]:
        return None
    if isinstance(study, StreamsRun):
        windows = {name: getattr(study.settings, name).window for name in ("engineered", "heatmap")}
        settings = {"rate": study.settings.cleaning.rate, "windows": windows}
        return Task("streams.jobs.segments:pick_segment_example", settings, reads=["samples"])
    if example == "gaze_split":
        grid = {"grid": study.settings.gaze_split}
        return Task("lensless.jobs.examples:pick_gaze_examples", grid, reads=["samples"])
    if example == "psfs":
        names = {"variants": [run.variant.name for run in _optics(plan)]}
        return Task("lensless.jobs.examples:pick_psfs", names, reads=["samples"])
    if example == "reconstruction":
        how = {"reconstruction": study.reconstruction, "knows_psf": study.knows_psf}
        reads = ["examples", "inverse"]
        return Task("lensless.jobs.examples:pick_reconstructions", how, reads=reads)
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
    settings = {"figure": figure, "look": pick(plan.config.report, "font", "font_size", "width")}
    task = Task("report.canvas:draw_figure", settings, imports=[code], files=[style])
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


def pages_asked(plan: "Plan") -> list[str]:
    """The pages that this run's targets write."""
    asked = {*plan.asked, *(page for name in plan.asked for page in ALSO_WRITES.get(name, []))}
    return [page for page in PAGES if page in asked]


def pages_beside(plan: "Plan") -> list[str]:
    """The pages that will lie in the results once this run has ended."""
    asked = pages_asked(plan)
    found = (page for page in PAGES if page in asked or Path(f"{plan.folder}/{page}.html").exists())
    return [page for page in found if sections(plan, page)]


def page(plan: "Plan", page: str) -> Task | None:
    own = plan.config.report.figures.items() if page == "report" else []
    settings = {
        "name": plan.config.name,
        "sections": sections(plan, page),
        "captions": [[title, figure.caption] for title, figure in own],
        "links": [other for other in pages_beside(plan) if other != page],
    }
    files = [HOME / "resources" / name for name in ("report.html", "glossary.md")]
    return Task("report.page:write_report", settings, files=files) if sections(plan, page) else None
