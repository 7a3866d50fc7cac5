"""What may be published. Whatever is not allowed here stays out of the archive."""

from collections.abc import Sequence
from functools import cache
from pathlib import Path
from typing import Any

from gazeleak.archive.allowed import NAMING_TABLES, REDRAWING_JOBS
from gazeleak.archive.code_files import code_files, commit
from gazeleak.plan.graph import Node
from gazeleak.plan.plan import Plan
from gazeleak.plan.runs import FramesRun, StreamsRun
from gazeleak.plan.task import Task
from gazeleak.plan.tasks import defences, extraction
from gazeleak.plan.tasks.figures import PAGES, files_of, sections


def page_files(plan: Plan, page: str) -> list[str]:
    """A page, and all the tables and figures of its sections."""
    kinds, names = ("csv", "pdf", "png", "tex"), sections(plan, page)
    shown = [path for name in names for path in files_of(plan, name, *kinds)]
    ladders = [path.removesuffix("tex") + "csv" for path in shown if path.endswith("/ladder.tex")]
    return [*dict.fromkeys(shown), *ladders, f"{plan.folder}/{page}.html"] if names else []


def pages(plan: Plan) -> list[str]:
    """The report, and each further page that is asked for with the archive or has been made."""
    asked = {"report", *plan.asked, *(["controls"] if "paper" in plan.asked else [])}

    def is_taken(page: str) -> bool:
        nodes = [plan.graph.producer(path) for path in page_files(plan, page)]
        return bool(nodes) and (page in asked or all(n and not n.is_stale for n in nodes))

    taken = list(filter(is_taken, PAGES))
    return [page for page in taken if page != "variants" or "controls" not in taken]


def _shows_examples(node: Node | None) -> bool:
    return bool(node and any(path.endswith(".safetensors") for path in node.producers))


def _allowed(plan: Plan, paths: Sequence[str]) -> list[str]:
    """All but the figures of single eyes and traces, unless the config allows those too."""
    if plan.config.archive.example_figures:
        return list(paths)
    figures = (path for path in paths if path.endswith((".png", ".pdf")))
    withheld = {path for path in figures if _shows_examples(plan.graph.producer(path))}
    return [path for path in paths if path not in withheld]


def _contents(plan: Plan) -> tuple[list[str], list[dict[str, Any]]]:
    """The files that are published once made fit, and the steps that redraw all else from them."""
    found: dict[str, None] = {}
    steps: dict[Node, dict[str, Any]] = {}

    def visit(path: str) -> None:
        node = plan.graph.producer(path)
        job = node.task.address.rpartition(":")[2] if node else ""
        if not node or job not in REDRAWING_JOBS or _shows_examples(node):
            found[path] = None
        elif node not in steps:
            inputs = {name: _allowed(plan, paths) for name, paths in node.inputs.items()}
            for earlier in (each for paths in inputs.values() for each in paths):
                visit(earlier)
            links = {"links": pages(plan)} if job == "write_report" else {}
            described = {"job": job, "settings": {**node.job().settings, **links}}
            steps[node] = described | {"inputs": inputs, "outputs": node.outputs}

    for page in pages(plan):
        for path in _allowed(plan, page_files(plan, page)):
            visit(path)
    return list(found), list(steps.values())


def sources(plan: Plan) -> list[str]:
    return _contents(plan)[0]


def _users_files(plan: Plan) -> dict[str, Sequence[Path]]:
    own = plan.config.defences.own.values()
    files: dict[str, Sequence[Path]] = {
        "defences": [path for defence in own for path in defences.own_files(defence)],
        "attackers": plan.attackers_files,
    }
    mains = [plan.runs[study] for study in plan.studies]
    files["surfaces"] = [
        p for m in mains for n in m.settings.surfaces for p in extraction.own_files(m, n)
    ]
    runs = [run for main in mains for run in (main, *plan.users_variants(main))]
    if frames := [run for run in runs if isinstance(run, FramesRun)]:
        files["frames"] = list({path: None for run in frames for path in run.survey.files.paths})
        files["psf"] = list({Path(run.settings.optics.psf): None for run in frames})
    surveys = (run.survey[0] for run in runs if isinstance(run, StreamsRun))
    files["recordings"] = list({path: None for survey in surveys for path in survey.paths})
    return files


def pack(plan: Plan) -> Task:
    """The archive holds the code as it is written, so here even a comment counts."""
    config = plan.config.model_dump(mode="json", exclude={"results_dir"})
    return Task(
        "archive.write_archive:write_archive",
        settings={"published": config, "pages": pages(plan), "commit": commit()},
        context={"config": plan.config, "steps": _contents(plan)[1], "inputs": _users_files(plan)},
        files=list(code_files().values()),
    )


@cache
def reported(plan: Plan) -> set[str]:
    """For `snakemake --report`, which shows files as they are: those that need no editing."""
    names = (name for page in PAGES for name in sections(plan, page))
    paths = _allowed(plan, [path for name in names for path in files_of(plan, name, "csv", "png")])
    return {path for path in paths if Path(path).stem not in NAMING_TABLES}
