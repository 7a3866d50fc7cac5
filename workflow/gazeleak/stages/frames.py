"""From the user's input to tensors: the checks, the frames, and their measurements."""

from functools import cache
from pathlib import Path
from typing import Any

from gazeleak.config.surfaces import describe_surface
from gazeleak.config.variants import GENERATED_PSFS
from gazeleak.dag.checksums import fingerprint
from gazeleak.dag.costs import Cost
from gazeleak.dag.stage import File, Stage, pick
from gazeleak.stages.run import Run

CHECK = {"is_check": True, "priority": 2}
NO_CROPS = "the frames are lensless captures, so there are no crops"
PSF_BYTES = 1e9  # a large measured one, as floats


def _psf_settings(run: Run) -> dict[str, Any]:
    return run.settings.optics.model_dump(exclude={"noise", "noise_seed", "measurements"})


@cache
def index(run: Run) -> Stage:
    """It checks the split and the PSF too, so that a bad one replaces no earlier result."""
    settings, source = run.settings, run.settings.frames.source
    if source == "synthetic":
        data = pick(settings, "synthetic", "split", "shards")
    else:
        reader = getattr(settings, source, None)
        # The table of people counts by its contents, like every other file.
        options = reader.model_dump(exclude={"people"}) if reader else None
        data = {"data": run.survey.files.fingerprint, "options": options}
        data |= pick(settings, "bit_depth")
    reader_code = [] if source == "synthetic" else [f"gazeleak.lensless.readers.{source}"]
    return run.add(
        "index_frames",
        "index_frames",
        settings={"source": source, **data},
        context={
            "path": settings.frames.path,
            "reader": getattr(settings, source, None),
            "psf": _psf_settings(run),
            **pick(settings, "shards", "split"),
        },
        modules=reader_code,
        outputs={"frames": ["frames.parquet"]},
        cost=Cost(
            PSF_BYTES + 3000 * run.survey.frames, run.survey.frames * (0.01 + 2e-8 * run.pixels)
        ),
        **CHECK,
    )


@cache
def roles(run: Run) -> Stage:
    """Apart from the index, so that another split of real frames simulates nothing again."""
    clips = {"clips": ["tables/clips.csv"]} if run.settings.frames.source == "openeds2020" else {}
    return run.add(
        "assign_roles",
        "assign_roles",
        settings=pick(run.settings, "split"),
        context={"path": run.settings.frames.path, "psf": _psf_settings(run)},
        inputs={"frames": index(run)["frames"]},
        outputs={"samples": ["samples.parquet"], **clips},
        **CHECK,
    )


@cache
def psf(run: Run) -> Stage:
    settings = _psf_settings(run)
    is_generated = settings["psf"] in GENERATED_PSFS
    contents = {} if is_generated else {"psf": fingerprint([Path(settings["psf"])])}
    return run.add(
        "prepare_psf",
        "prepare_psf",
        settings={"recipe": settings | contents},
        context={"psf": settings},
        inputs={"frames": index(run)["frames"]},
        waits_for=[roles(run)],
        outputs={"psf": ["optics/psf.safetensors"]},
        **CHECK,
    )


def samples(run: Run) -> list[File]:
    return roles(run)["samples"]


def checked(run: Run, name: str, job: str, **fields: Any) -> Stage:
    """A stage that starts only when all input has passed, so that bad input replaces nothing."""
    return run.add(name, job, waits_for=[roles(run), psf(run)], **fields)


def skipped(
    run: Run, stage: str, surface: str, reason: str, folder: str = "surfaces"
) -> list[File]:
    """In place of the stage of that name, an empty surface that holds its reason."""
    settings = {"surface": describe_surface(surface), "reason": reason}
    outputs = {"surface": [f"{folder}/{surface}.parquet"]}
    return checked(run, stage, "skip_surface", settings=settings, outputs=outputs)["surface"]


def per_shard(run: Run, seconds: float, disk: float, uses_device: bool = False) -> dict[str, Any]:
    """The fields of a sharded stage with these costs per frame. Its files can be made again."""
    frames = run.survey.frames / run.settings.shards
    memory = 3000 * run.survey.frames + 1000 * run.pixels
    cost = Cost(memory, frames * seconds, frames * disk, uses_device=uses_device)
    return {"shards": run.shards, "prunable": True, "cost": cost}


@cache
def images(run: Run) -> list[File]:
    """The built-in frames. A user's own are never inputs of a rule."""
    if run.settings.frames.source != "synthetic":
        return []
    return checked(
        run,
        "render_frames",
        "render_frames",
        settings=pick(run.settings, "synthetic"),
        inputs={"samples": index(run)["frames"]},
        outputs={"frames": ["frames/{shard}.tiff"]},
        **per_shard(run, 5e-7 * run.pixels, run.pixels),
    )["frames"]


def root(run: Run) -> dict[str, str]:
    """The folder that the samples' paths start from."""
    if images(run):
        return {"root": images(run)[0].stage.folder}
    path = Path(run.settings.frames.path or "")
    return {"root": str(path.parent if run.settings.frames.source == "manifest" else path)}


@cache
def measurements(run: Run) -> list[File]:
    return checked(
        run,
        "simulate",
        "simulate",
        settings={**pick(run.settings.optics, "noise", "noise_seed"), "captured": run.captured},
        context={**root(run), **run.device},
        inputs={"samples": index(run)["frames"], "images": images(run), "psf": psf(run)["psf"]},
        outputs={"measurements": ["measurements/{shard}.tiff"]},
        **per_shard(run, 5e-7 * run.pixels, 6 * run.pixels, uses_device=not run.captured),
    )["measurements"]


def pictures(run: Run, measured: bool) -> dict[str, list[File]]:
    """The inputs of a job that reads either crops or measurements."""
    if measured:
        return {"measurements": measurements(run)}
    return {"measurements": [], "images": images(run)}


def resizing(run: Run) -> dict[str, Any]:
    return {"resizing": pick(run.settings.tensors, "resize", "antialias")}


@cache
def tensors(run: Run, kind: str) -> list[File]:
    """`crop` and `lensless` for the probes, or `encoder`."""
    sizes, measured = run.settings.tensors, kind != "crop"
    size = sizes.encoder_size if kind == "encoder" else sizes.probe_size
    noise = pick(run.settings.optics, "noise") if measured else {}
    return checked(
        run,
        f"preprocess_{kind}",
        "preprocess",
        settings={**resizing(run), "size": size, **noise},
        context=root(run),
        inputs={"samples": index(run)["frames"], **pictures(run, measured)},
        outputs={"tensors": [f"tensors/{kind}/{{shard}}.npy"]},
        **per_shard(run, 5e-4 + 1e-7 * run.pixels, 12 * size**2),
    )["tensors"]
