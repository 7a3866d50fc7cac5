"""The lensless study's models of gaze: training them, running them, and scoring their gaze."""

from pathlib import Path
from typing import TYPE_CHECKING, Any

from pydantic import BaseModel

from gazeleak.config.surfaces import describe_surface
from gazeleak.io.checksums import fingerprint
from gazeleak.plan.costs import Cost
from gazeleak.plan.runs import FramesRun
from gazeleak.plan.task import Task, pick
from gazeleak.plan.tasks.frames import without_crops

if TYPE_CHECKING:
    from gazeleak.plan.plan import Plan

MODELS = {"embedding": "mae", "gspl": "gspl", "bottleneck": "bottleneck"}  # by surface
PREDICTIONS = {  # by surface, the prediction of gaze that is read from it
    **{name: name for name in ("crop", "lensless", *MODELS, "token")},
    "gaze": "embedding",
    "true_token": "true_token",
}
USUAL_EPOCHS = {("mae", "pretrain"): 4, ("mae", "gaze"): 6, ("gspl", "gaze"): 12}
WIDTHS = {"vit_tiny": 192, "vit_small": 384}
OPERATIONS_PER_SECOND = 3e10  # on one core


def _phases(run: FramesRun, model: str) -> dict[str, tuple[dict[str, Any], BaseModel]]:
    mae, gspl, bottleneck = run.settings.mae, run.settings.gspl, run.settings.bottleneck
    sees = {"sees_eyes": run.encodes_eyes}
    backbone = sees | (
        {} if mae.pretrained else pick(mae, "backbone", "stem", "patch_size", "depth")
    )
    decoder = pick(mae, "mask_ratio", "decoder_width", "decoder_depth")
    masked = {} if mae.pretrained else {"pretrain": (backbone | decoder, mae.pretrain)}
    phases: dict[str, dict[str, tuple[dict[str, Any], BaseModel]]] = {
        "mae": {**masked, "gaze": (backbone, mae.finetune)},
        "gspl": {"gaze": (sees | pick(gspl, "width", "channels"), gspl.train)},
        "bottleneck": {"gaze": (pick(bottleneck, "width"), bottleneck.train)},
    }
    return phases[model]


def _data(model: str) -> list[str]:
    return ["samples", "frozen" if model == "bottleneck" else "tensors"]


def _cost(run: FramesRun, model: str, passes: float, batch_size: int) -> Cost:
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
    )


def train(run: FramesRun, model: str, phase: str) -> Task | None:
    if phase not in (phases := _phases(run, model)):
        return None
    architecture, schedule = phases[phase][0], phases[phase][1].model_dump()
    if follows_data := schedule["epochs"] == "auto":
        schedule["epochs"] = USUAL_EPOCHS[model, phase]
    passes = 3 * schedule["epochs"] * max(run.survey.frames - run.gallery_frames, 0)
    return Task(
        "lensless.jobs.training:train_encoder",
        settings={"model": model, "phase": phase, "architecture": architecture}
        | {"schedule": schedule, "seed": getattr(run.settings, model).seed}
        | {"follows_data": follows_data, **pick(run.config, "precision")},
        context=pick(run.config, "device"),
        reads=[
            *_data(model),
            *(["pretrained", "fetched"] if (model, phase) == ("mae", "gaze") else []),
        ],
        cost=_cost(run, model, passes, schedule["batch_size"]),
    )


def weights(run: FramesRun, surface: str) -> list[str]:
    """The weights of a surface's encoder after each phase."""
    model = MODELS[surface]
    trained = (f"models/{model}_{phase}.safetensors" for phase in _phases(run, model))
    return run.files(*(["downloads/backbone.safetensors"] if model == "mae" else []), *trained)


def backbone(run: FramesRun) -> Task | None:
    if not (name := run.settings.mae.pretrained):
        return None
    folder = Path(name) if Path(name).is_dir() else None
    source = fingerprint(sorted(folder.iterdir())) if folder else name
    return Task(
        "lensless.models.pretrained:fetch_backbone",
        settings={"source": source, "side": run.settings.tensors.encoder_size},
        context={"name": name, "folder": folder},
        is_check=True,
    )


def extract(run: FramesRun, surface: str) -> Task:
    return without_crops(run) or Task(
        "lensless.jobs.training:extract_features",
        settings={"surface": describe_surface(surface), "model": MODELS[surface]},
        context=pick(run.config, "device"),
        reads=[*_data(MODELS[surface]), "phases"],
        cost=_cost(run, MODELS[surface], run.survey.frames, batch_size=32),
    )


def ridge(run: FramesRun, surface: str) -> Task:
    values = run.probe_values
    cost = Cost(40 * values**2, (run.survey.frames + 3 * values) * values**2 / 1e10)
    return without_crops(run, surface == "crop") or Task("lensless.jobs.gaze:fit_ridge", cost=cost)


def prediction(run: FramesRun, surface: str) -> list[str]:
    """The gaze that is read from a surface, if any is."""
    return (
        run.files(f"predictions/{PREDICTIONS[surface]}.parquet") if surface in PREDICTIONS else []
    )


def predictions(run: FramesRun) -> list[str]:
    surfaces = (name for name in PREDICTIONS if name in run.variant.surfaces)
    return [path for surface in surfaces for path in prediction(run, surface)]


def score(run: FramesRun) -> Task | None:
    """A variant without encoders measures no training people, unless it compares optics."""
    names = [name for name in PREDICTIONS if name in run.variant.surfaces]
    if not {*MODELS, "token", "gaze"} & set(names) and not run.compares_optics:
        return None
    return Task(
        "lensless.jobs.gaze:score_gaze",
        {"surfaces": names, **pick(run.settings.audit, "protocols")},
    )


def calibrated(plan: "Plan") -> list[str]:
    return prediction(plan.variants("calibration")[0], "embedding")


def calibrate(plan: "Plan", main: FramesRun) -> Task:
    settings = pick(main.settings.controls, "calibration", "protocols")
    (model,) = plan.variants("calibration")
    return Task(
        "lensless.jobs.gaze:calibrate_gaze", settings | pick(model.settings.mae, "backbone")
    )
