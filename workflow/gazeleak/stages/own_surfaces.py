"""Surfaces that a user brings: a table, or what their own model makes of the frames."""

from importlib.machinery import PathFinder
from importlib.util import find_spec
from pathlib import Path

from gazeleak.config.surfaces import describe_surface
from gazeleak.dag.checksums import fingerprint
from gazeleak.dag.costs import Cost
from gazeleak.dag.stage import File, pick
from gazeleak.stages import frames
from gazeleak.stages.run import Run

MODEL_SECONDS = 0.2  # per frame; a guess, since the model is not ours


def files_of(run: Run, name: str) -> list[Path]:
    own = run.settings.surfaces[name]
    sources = [own.table] if own.table else module_files(own.model) if own.model else []
    return [Path(path) for path in [*sources, *own.files]]


def module_files(model: str) -> list[str]:
    """The module, or all of its package, found without importing it."""
    top = model.partition(":")[0].partition(".")[0]
    found = PathFinder.find_spec(top, [str(Path.cwd())]) or find_spec(top)
    if found is None:
        return []
    folders = found.submodule_search_locations or []
    inside = [str(path) for folder in folders for path in sorted(Path(folder).rglob("*.py"))]
    return inside or [found.origin or ""]


def own_surface(run: Run, name: str) -> list[File]:
    own = run.settings.surfaces[name]
    settings = {
        "surface": describe_surface(name),
        "own": pick(own, "model", "columns", "categorical"),
        "contents": fingerprint(files_of(run, name)),
    }
    outputs = {"surface": [f"surfaces/{name}.parquet"]}
    if own.table:
        return frames.checked(
            run,
            f"extract_{name}",
            "read_own_table",
            settings=settings,
            context={"path": own.table},
            inputs={"samples": frames.samples(run)},
            outputs=outputs,
            cost=Cost(1e5 * run.survey.frames, 0.01 * run.survey.frames),
            **frames.CHECK,
        )["surface"]
    measured = own.reads == "measurements"
    if not measured and not run.has_crops:
        return frames.skipped(run, f"extract_{name}", name, frames.NO_CROPS)
    return frames.checked(
        run,
        f"extract_{name}",
        "apply_own_model",
        settings={**settings, "noise": run.settings.optics.noise if measured else 0},
        context=frames.root(run),
        inputs={
            "samples": frames.samples(run),
            "psf": frames.psf(run)["psf"],
            **frames.pictures(run, measured),
        },
        outputs=outputs,
        cost=Cost(4e9, MODEL_SECONDS * run.gallery_frames, parallel=True, uses_device=True),
        priority=2,
    )["surface"]
