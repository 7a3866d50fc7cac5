"""The lensless study's stored surfaces, other than the encoders'."""

from importlib.machinery import PathFinder
from importlib.util import find_spec
from pathlib import Path
from typing import Any

from gazeleak.config.surfaces import describe_surface
from gazeleak.io.checksums import fingerprint
from gazeleak.plan.costs import Cost
from gazeleak.plan.runs import SOURCE_KEYS, FramesRun, StreamsRun, Study
from gazeleak.plan.task import Task, pick
from gazeleak.plan.tasks.frames import on_pictures, resizing, root, skipped, without_crops

RESNET_SECONDS = 0.06  # per frame, on one core
OWN_MODEL_SECONDS = 0.2  # per frame; a guess, since the model is not ours
UNMEASURED = {"crop", "lensless", "true_gaze", "true_token"}  # these need no stored measurements


def _described(surface: str) -> dict[str, Any]:
    return {"surface": describe_surface(surface)}


def probe_tensors(run: FramesRun) -> dict[str, Any]:
    """The settings that turn a measurement into what the probes see."""
    size = {"size": run.settings.tensors.probe_size}
    return size | resizing(run) | pick(run.settings.optics, "noise")


def pixels(run: FramesRun, surface: str) -> Task:
    """A variant that trains nothing goes from the gallery's frames to its surface in one job."""
    if skip := without_crops(run, surface == "crop"):
        return skip
    is_rendered = run.settings.frames.source == "synthetic"
    measuring = [key for key in (*SOURCE_KEYS, "optics", "shards") if key != "split" or is_rendered]
    measures_all = run.captured or run.keeps(*measuring) or set(run.variant.surfaces) - UNMEASURED
    if surface == "crop" or measures_all or run.compares_optics:
        cost = Cost(5e8, 1e-3 * run.survey.frames, 4 * run.probe_values * run.survey.frames)
        return Task(
            "lensless.jobs.storing:extract_pixels",
            _described(surface),
            {},
            cost,
            ["frames", "tensors"],
        )
    seconds = 6e-7 * run.pixels * run.gallery_frames
    return Task(
        "lensless.jobs.storing:measure_gallery",
        settings=_described(surface) | probe_tensors(run) | pick(run.settings.optics, "noise_seed"),
        context=root(run),
        reads=["samples", "images", "psf"],
        cost=Cost(5e8 + 1000 * run.pixels, seconds, 4 * run.probe_values * run.gallery_frames),
    )


def split_gaze(run: FramesRun, truth: str) -> Task:
    parts = ["token", "gaze"] if truth else ["token", "residual", "gaze"]
    writes = [*(f"surfaces/{truth}{p}.parquet" for p in parts), f"predictions/{truth}token.parquet"]
    return without_crops(run) or Task(
        "lensless.jobs.storing:split_gaze",
        settings={"grid": run.settings.gaze_split, "model": "labels" if truth else "mae"}
        | {"surfaces": {part: describe_surface(truth + part) for part in parts}},
        reads=["samples" if truth else "prediction"],
        writes=writes,
    )


def why_no_reconstruction(run: FramesRun) -> str | None:
    """Captures that come with their crops teach the learned inverse without any PSF."""
    if run.knows_psf or (run.has_crops and run.reconstruction.method == "learned"):
        return None
    return "the measurements were captured, and their PSF is not given"


def learned_inverse(run: FramesRun) -> list[str]:
    """The name of that input, for a job that reconstructs by the run's method."""
    return ["inverse"] if run.reconstruction.method == "learned" else []


def reconstruct(run: FramesRun) -> Task:
    if reason := why_no_reconstruction(run):
        return skipped(reason)
    settings, frames = run.reconstruction, run.gallery_frames
    passes = settings.iterations if settings.method == "iterative" else 1
    memory, seconds = 5e8 + 2000 * run.pixels, 5e-7 * passes * run.pixels * frames
    return without_crops(run) or Task(
        "lensless.jobs.recovering:reconstruct",
        settings=_described("reconstruction") | probe_tensors(run) | {"reconstruction": settings},
        reads=["samples", "psf", "measurements", *learned_inverse(run)],
        cost=Cost(memory, seconds, 2 * run.probe_values * frames),
    )


def recovery(main: FramesRun) -> Task:
    """Without crops there is nothing to compare with, and the table is empty."""
    settings = {"reconstruction": main.reconstruction, "knows_psf": main.knows_psf}
    return Task(
        "lensless.jobs.recovering:measure_recovery",
        settings=settings | probe_tensors(main),
        context=root(main),
        reads=None if main.has_crops else ["samples"],
        cost=reconstruct(main).cost,
    )


def cues(run: FramesRun) -> Task:
    cost = Cost(5e8, (0.002 + 5e-8 * run.pixels) * run.gallery_frames)
    task = Task("lensless.jobs.storing:extract_cues", _described("cues"), root(run), cost)
    return without_crops(run, needs_crops=True) or task


def fetch_resnet(main: FramesRun) -> Task | None:
    if not (given := main.settings.controls.resnet_weights):
        return None
    path = Path(given) / "model.safetensors" if Path(given).is_dir() else Path(given)
    return Task(
        "lensless.models.resnet_weights:fetch_resnet",
        settings={"contents": None if given == "hub" else fingerprint([path])},
        context={"path": None if given == "hub" else path},
        is_check=True,
    )


def resnet(run: FramesRun, source: str) -> Task | None:
    controls, frames = run.settings.controls, run.gallery_frames
    if not controls.resnet_weights:
        return None
    task = Task(
        "lensless.jobs.extract_resnet:extract_resnet",
        _described(f"{source}_resnet") | resizing(run) | {"protocols": controls.costly_protocols},
        reads=["weights"],
        cost=Cost(1e9, RESNET_SECONDS * frames, 2048 * frames, parallel=True),
    )
    return without_crops(run, source == "crop") or on_pictures(run, source != "crop", task)


def module_files(address: str | None) -> list[Path]:
    """The module of a user's `module:function`, or all of its package, without importing it."""
    top = (address or "").partition(":")[0].partition(".")[0]
    if not top or not (found := PathFinder.find_spec(top, [str(Path.cwd())]) or find_spec(top)):
        return []
    folders = found.submodule_search_locations or []
    inside = [path for folder in folders for path in sorted(Path(folder).rglob("*.py"))]
    return inside or [Path(found.origin or "")]


def own_files(run: Study, surface: str) -> list[Path]:
    own = run.settings.surfaces[surface]
    return [*([Path(own.table)] if own.table else module_files(own.model)), *map(Path, own.files)]


def _own(run: Study, surface: str) -> dict[str, Any]:
    """A table counts by its contents, wherever it lies."""
    choices = pick(run.settings.surfaces[surface], "model", "columns", "categorical")
    return _described(surface) | choices | {"contents": fingerprint(own_files(run, surface))}


def own_table(run: Study, surface: str) -> Task | None:
    if not ((own := run.settings.surfaces.get(surface)) and own.table):
        return None
    rows = run.survey.frames if isinstance(run, FramesRun) else run.seconds
    return (without_crops(run) if isinstance(run, FramesRun) else None) or Task(
        "table.matching:read_own_table",
        settings=_own(run, surface),
        context={"path": own.table},
        awaits=["psf"],
        cost=Cost(1e5 * rows, 0.01 * rows),
        is_check=True,
    )


def own_model(run: Study, surface: str) -> Task | None:
    if not ((own := run.settings.surfaces.get(surface)) and own.model):
        return None
    if isinstance(run, StreamsRun):
        cost = Cost(
            4e9, OWN_MODEL_SECONDS * run.seconds / run.settings.cleaning.window, parallel=True
        )
        return Task("streams.jobs.own_model:apply_own_model", _own(run, surface), cost=cost)
    cost = Cost(4e9, OWN_MODEL_SECONDS * run.gallery_frames, parallel=True)
    task = Task(
        "lensless.jobs.storing:apply_own_model", _own(run, surface), cost=cost, reads=["psf"]
    )
    measured = run.settings.surfaces[surface].reads == "measurements"
    return without_crops(run, not measured) or on_pictures(run, measured, task)
