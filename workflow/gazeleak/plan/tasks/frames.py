"""From the user's input to tensors: the checks, the frames, and their measurements."""

from dataclasses import replace
from pathlib import Path
from typing import Any

from gazeleak.config.readers import FRAME_READERS
from gazeleak.config.variants import GENERATED_PSFS
from gazeleak.io.checksums import fingerprint
from gazeleak.plan.costs import Cost
from gazeleak.plan.runs import FramesRun
from gazeleak.plan.task import Task, pick

PSF_BYTES = 1e9  # a large measured one, as floats


def _psf(run: FramesRun) -> dict[str, Any]:
    return run.settings.optics.model_dump(exclude={"noise", "noise_seed", "measurements"})


def index(run: FramesRun) -> Task:
    """This job checks the split and the PSF too, so that a bad one replaces no earlier result."""
    settings, source, count = run.settings, run.settings.frames.source, run.survey.frames
    info = FRAME_READERS[source]
    options = getattr(settings, info.options) if info.options else None
    reader = info.code and f"gazeleak.lensless.readers.{info.code}"
    if reader:  # a table of people counts by its contents, like every other file
        choices = options and options.model_dump(exclude={"people"})
        data = {"data": run.survey.files.fingerprint, "choices": choices}
        data |= pick(settings, "bit_depth")
    else:
        data = pick(settings, "synthetic", "split", "shards")
    return Task(
        "lensless.jobs.checks:index_frames",
        settings={"source": source, "reader": reader, **data},
        context={"path": settings.frames.path, "options": options, "psf": _psf(run)}
        | pick(settings, "shards", "split", "bit_depth"),
        imports=[reader.partition(":")[0]] if reader else [],
        cost=Cost(PSF_BYTES + 3000 * count, count * (0.01 + 2e-8 * run.pixels)),
        is_check=True,
    )


def roles(run: FramesRun) -> Task:
    return Task(
        "lensless.jobs.checks:assign_roles",
        settings=pick(run.settings, "split"),
        context={"path": run.settings.frames.path, "psf": _psf(run)},
        writes=None if run.settings.frames.source == "openeds2020" else ["samples.parquet"],
        is_check=True,
    )


def psf(run: FramesRun) -> Task:
    recipe = _psf(run)
    contents = (
        {} if recipe["psf"] in GENERATED_PSFS else {"psf": fingerprint([Path(recipe["psf"])])}
    )
    return Task(
        "lensless.jobs.checks:prepare_psf",
        settings={"recipe": recipe | contents},
        context={"psf": recipe},
        awaits=["samples"],
        is_check=True,
    )


def _per_shard(run: FramesRun, shard: str, task: Task, seconds: float, disk: float) -> Task | None:
    """The task on one shard, with these costs per frame. Its files can be made again."""
    if int(shard) >= run.settings.shards:
        return None
    frames = run.survey.frames / run.settings.shards
    cost = Cost(3000 * run.survey.frames + 1000 * run.pixels, frames * seconds, frames * disk)
    settings = {**task.settings, **pick(run.settings, "shards")}
    return replace(task, settings=settings, cost=cost, prunable=True)


def render(run: FramesRun, shard: str) -> Task | None:
    """Only the built-in frames are made. A user's own are never inputs of a rule."""
    if run.settings.frames.source != "synthetic":
        return None
    task = Task("lensless.jobs.frames:render_frames", pick(run.settings, "synthetic"))
    return _per_shard(run, shard, task, 5e-7 * run.pixels, run.pixels)


def root(run: FramesRun) -> dict[str, str]:
    """The folder that the samples' paths start from."""
    if rendered := run.files("frames/000.tiff"):
        return {"root": str(Path(rendered[0]).parents[1])}
    path = Path(run.settings.frames.path or "")
    return {"root": str(path.parent if run.settings.frames.source == "manifest" else path)}


def simulate(run: FramesRun, shard: str) -> Task | None:
    settings = {**pick(run.settings.optics, "noise", "noise_seed"), "captured": run.captured}
    task = Task("lensless.jobs.frames:simulate", settings, root(run) | pick(run.config, "device"))
    return _per_shard(run, shard, task, 5e-7 * run.pixels, 6 * run.pixels)


def on_pictures(run: FramesRun, measured: bool, task: Task) -> Task:
    """The task, reading the measurements or else the crops, beside the inputs that it names."""
    return replace(
        task,
        settings={**task.settings, "noise": run.settings.optics.noise if measured else 0},
        context=root(run) | pick(run.config, "device"),
        reads=["samples", *(task.reads or ()), "measurements" if measured else "images"],
    )


def resizing(run: FramesRun) -> dict[str, Any]:
    return {"resizing": pick(run.settings.tensors, "resize", "antialias")}


def inverse(run: FramesRun) -> Task | None:
    """Captures without crops get one only where the config asks for it."""
    if not (run.has_crops or run.encodes_eyes or run.reconstruction.method == "learned"):
        return None
    known = {"captured": run.captured, "has_crops": run.has_crops, "knows_psf": run.knows_psf}
    return Task(
        "lensless.jobs.recovering:learn_inverse",
        settings=known | pick(run.settings.optics, "noise"),
        context=root(run),
        reads=["samples", "psf", "images", *(["measurements"] if run.captured else [])],
        cost=Cost(1e9 + 1000 * run.pixels, 20 + 1e-3 * run.pixels, 2e7),
    )


def preprocess(run: FramesRun, kind: str, shard: str) -> Task | None:
    sizes = run.settings.tensors
    size = sizes.encoder_size if kind == "encoder" else sizes.probe_size
    reads = ["inverse"] if kind == "encoder" and run.encodes_eyes else []
    task = Task("lensless.jobs.frames:preprocess", {**resizing(run), "size": size}, reads=reads)
    task = on_pictures(run, kind != "crop", task)
    return _per_shard(run, shard, task, 5e-4 + 1e-7 * run.pixels, 12 * size**2)


def skipped(reason: str) -> Task:
    """In place of a job that the config rules out, empty files that hold the reason."""
    return Task("lensless.jobs.storing:skip_surface", {"reason": reason}, reads=())


def without_crops(run: FramesRun, needs_crops: bool = False) -> Task | None:
    """The skipped task, if the frames are captures and a job needs crops or their simulation."""
    is_lacking = (needs_crops or not run.captured) and not run.has_crops
    return (
        skipped("the frames are lensless captures, so there are no crops") if is_lacking else None
    )
