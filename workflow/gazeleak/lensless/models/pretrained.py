"""A pretrained timm backbone in the place of the masked autoencoder's."""

from pathlib import Path
from typing import Any

from gazeleak.io.errors import bad_input
from gazeleak.io.jobs import Job
from gazeleak.io.tensors import write_bundle

KEY = "config, key 'lensless.mae.pretrained'"


def fetch_backbone(job: Job, name: str, folder: Path | None, side: int) -> None:
    """Store it as a pretraining's result, so that no later job needs the network."""
    import torch

    from gazeleak.lensless.models.timm_import import import_timm
    from gazeleak.training.weights import prefixed, weights_of

    timm = import_timm()
    source = (
        f"local-dir:{folder}" if folder else f"hf-hub:{name if '/' in name else 'timm/' + name}"
    )
    options: dict[str, Any] = {"num_classes": 0, "img_size": side}
    try:
        try:
            model: Any = timm.create_model(source, pretrained=True, **options)
        except TypeError:  # a convolutional network takes any size, and has no such option
            del options["img_size"]
            model = timm.create_model(source, pretrained=True, **options)
        with torch.no_grad():
            width = model.eval()(torch.zeros(1, 3, side, side)).shape[1]
    except Exception as error:
        cause = (
            f"timm could not load '{name}' for {side} pixels ({str(error).partition(chr(10))[0]})"
        )
        cure = (
            "Name a timm model on Hugging Face, or a folder with its config.json and "
            "model.safetensors, and a lensless.tensors.encoder_size that it takes"
        )
        raise bad_input(KEY, cause, cure) from None
    built = {"model_name": model.pretrained_cfg["architecture"], **options}
    details = {"model": "mae", "phase": "pretrain", "architecture": {"timm": built, "width": width}}
    write_bundle(job.output("weights"), prefixed("body", weights_of(model)), details)
