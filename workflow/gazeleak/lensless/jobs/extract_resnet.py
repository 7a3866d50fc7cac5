"""Store frozen ImageNet ResNet-18 features of the crops, or measurements, that will be attacked."""

from collections.abc import Iterable, Iterator
from itertools import islice
from pathlib import Path

import numpy as np
import torch
from safetensors.torch import load_file
from torch import nn

from gazeleak.arrays import FloatArray
from gazeleak.audit.protocols import used_ids
from gazeleak.config.schema.lensless import Resizing
from gazeleak.io.checksums import sha256
from gazeleak.io.jobs import Job
from gazeleak.io.parquet import read_frame
from gazeleak.io.surface_files import in_batches, write_skipped, write_surface
from gazeleak.lensless.models import resnet_weights
from gazeleak.lensless.models.timm_import import import_timm
from gazeleak.lensless.surfaces.pictures import pictures
from gazeleak.lensless.surfaces.preprocess import to_tensor
from gazeleak.training.device import choose_device

SIDE = 224
BATCH = 16  # larger ones fall out of a processor's cache


def extract_resnet(
    job: Job,
    surface: dict[str, str],
    protocols: list[str],
    resizing: Resizing,
    root: Path,
    noise: float,
    device: str,
) -> None:
    samples, _ = read_frame(job.input("samples"))
    gallery = samples[samples["role"] == "gallery"]
    gallery = gallery[gallery["sample_id"].isin(used_ids(protocols, gallery))]
    if gallery.empty:
        reason = "the data support none of lensless.controls.costly_protocols"
        write_skipped(job.output("surface"), reason, surface)
        return
    images = pictures(gallery, len(samples), root, job.all_inputs("measurements"), noise)
    resizing = resizing.model_copy(update={"resize": SIDE})
    tensors = (to_tensor(i, SIDE, resizing) for i in images)
    batches = resnet_features(
        load_resnet(job.input("weights")), tensors, choose_device(device, job.threads)
    )
    metadata = dict(surface)
    if (checksum := sha256(job.input("weights"))) != resnet_weights.SHA256:
        metadata["note"] = (
            f"The ResNet-18's weights (SHA-256 {checksum[:16]}) are not those of "
            f"{resnet_weights.REPOSITORY}."
        )
    features = (row for batch in batches for row in batch)
    write_surface(job.output("surface"), in_batches(gallery["sample_id"], features), metadata)


def load_resnet(weights: Path) -> nn.Module:
    """The network's output is the 512 pooled values before the classifier."""
    model: nn.Module = import_timm().create_model("resnet18", pretrained=False, num_classes=0)
    state = {name: value for name, value in load_file(weights).items() if name[:3] != "fc."}
    model.load_state_dict(state)
    return model.eval()


@torch.no_grad()
def resnet_features(
    model: nn.Module, tensors: Iterable[FloatArray], device: torch.device
) -> Iterator[FloatArray]:
    """Batches of features, from normalised tensors (3, 224, 224)."""
    model.to(device, memory_format=torch.channels_last)  # type: ignore[call-overload]
    rest = iter(tensors)
    while batch := list(islice(rest, BATCH)):
        images = torch.from_numpy(np.stack(batch)).to(device, memory_format=torch.channels_last)
        yield model(images).cpu().numpy()
