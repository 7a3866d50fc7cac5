"""Train each of the lensless study's encoders, phase by phase, and extract its surface and gaze."""

from functools import cache
from typing import Any

from gazeleak.config.schema.base import Schedule
from gazeleak.config.surfaces import describe_surface
from gazeleak.dag.costs import Cost
from gazeleak.dag.stage import File, Stage, pick
from gazeleak.stages import frames
from gazeleak.stages.run import Run

MODELS = {"embedding": "mae", "gspl": "gspl", "bottleneck": "bottleneck"}  # by surface
WIDTHS = {"vit_tiny": 192, "vit_small": 384}
OPERATIONS_PER_SECOND = 3e10  # on one core


def _phases(run: Run, model: str) -> list[tuple[str, dict[str, Any], Schedule]]:
    mae, gspl, bottleneck = run.settings.mae, run.settings.gspl, run.settings.bottleneck
    backbone = pick(mae, "backbone", "patch_size", "depth")
    decoder = pick(mae, "mask_ratio", "decoder_width", "decoder_depth")
    return {
        "mae": [("pretrain", backbone | decoder, mae.pretrain), ("gaze", backbone, mae.finetune)],
        "gspl": [("gaze", pick(gspl, "width", "channels"), gspl.train)],
        "bottleneck": [("gaze", pick(bottleneck, "width"), bottleneck.train)],
    }[model]


def _data(run: Run, model: str) -> dict[str, list[File]]:
    frozen = model == "bottleneck"
    data = extract(run, "embedding")["surface"] if frozen else frames.tensors(run, "encoder")
    return {"samples": frames.samples(run), "data": data}


def _cost(run: Run, model: str, passes: float, batch_size: int) -> Cost:
    """A pass is one frame going forward; training it takes three."""
    mae, side = run.settings.mae, run.settings.tensors.encoder_size
    width = WIDTHS[mae.backbone]
    values = (side // mae.patch_size) ** 2 * width * mae.depth
    operations, held = {
        "mae": (24 * values * width, 100 * values),
        "gspl": (4000 * side**2, 400 * side**2),
        "bottleneck": (1e6, 1e4),
    }[model]
    return Cost(
        memory=batch_size * held + 3000 * run.survey.frames,
        seconds=passes * operations / OPERATIONS_PER_SECOND,
        disk=48 * width**2 * mae.depth if model == "mae" else 1e6,
        parallel=True,
        uses_device=True,
    )


@cache
def train(run: Run, model: str) -> list[File]:
    """The weights after each phase."""
    trained: list[File] = []
    for phase, architecture, schedule in _phases(run, model):
        passes = 3 * schedule.epochs * max(run.survey.frames - run.gallery_frames, 0)
        trained += frames.checked(
            run,
            f"train_{model}_{phase}",
            "train_encoder",
            settings={
                "model": model,
                "phase": phase,
                "architecture": architecture,
                "schedule": schedule,
                **pick(run.plan.config, "precision"),
                "seed": getattr(run.settings, model).seed,
            },
            context=run.device,
            inputs={**_data(run, model), "pretrained": list(trained)},
            outputs={"model": [f"models/{model}_{phase}.safetensors"]},
            cost=_cost(run, model, passes, schedule.batch_size),
            priority=1,
        )["model"]
    return trained


@cache
def extract(run: Run, surface: str) -> Stage:
    model = MODELS[surface]
    return frames.checked(
        run,
        f"extract_{surface}",
        "extract_features",
        settings={"surface": describe_surface(surface), "model": model},
        context=run.device,
        inputs={**_data(run, model), "phases": train(run, model)},
        outputs={
            "surface": [f"surfaces/{surface}.parquet"],
            "prediction": [f"predictions/{surface}.parquet"],
        },
        cost=_cost(run, model, run.survey.frames, batch_size=32),
        priority=1,
    )
