"""Where the ResNet-18's weights come from, and the checks that they are what they claim."""

import shutil
from pathlib import Path

from huggingface_hub import hf_hub_download
from safetensors import SafetensorError, safe_open

from gazeleak.io.atomic import atomic_path
from gazeleak.io.checksums import sha256
from gazeleak.io.errors import bad_input
from gazeleak.io.jobs import Job

REPOSITORY = "timm/resnet18.a1_in1k"
SHA256 = "80c49dee3da4822c009c5a7fe591e9223c5a2cfcf95a4067ca4dfb5a7b89c612"
KEY = "lensless.controls.resnet_weights"
# Enough to tell a ResNet-18 from its relatives.
SHAPES = {"conv1.weight": [64, 3, 7, 7], "layer4.1.conv2.weight": [512, 512, 3, 3]}
DEEPER = "layer1.2.conv1.weight"


def download() -> Path:
    """From Hugging Face, or from its cache on this machine."""
    cure = f"Run the target fetch where there is a network, or set {KEY} to a file or to null"
    try:
        path = Path(hf_hub_download(REPOSITORY, "model.safetensors"))
    except Exception as error:
        cause = f"its weights could not be fetched ({type(error).__name__})"
        raise bad_input(REPOSITORY, cause, cure) from None
    if sha256(path) != SHA256:
        raise bad_input(REPOSITORY, "the download does not have the known checksum", cure)
    return path


def check_weights(path: Path) -> None:
    """Refuse anything but a ResNet-18 that has been trained."""
    place, cure = f"{path} (key '{KEY}')", f"Name the model.safetensors of {REPOSITORY}"
    if not path.is_file():
        raise bad_input(place, "there is no such file", cure)
    try:
        with safe_open(path, framework="numpy") as file:
            names = set(file.keys())
            shapes = {name: file.get_slice(name).get_shape() for name in names & set(SHAPES)}
            if shapes != SHAPES or DEEPER in names or "bn1.running_var" not in names:
                raise bad_input(place, "it does not hold a ResNet-18", cure)
            if (file.get_tensor("bn1.running_var") == 1).all():
                raise bad_input(place, "its network has never been trained", cure)
    except (SafetensorError, OSError, TypeError) as error:
        raise bad_input(place, f"it cannot be read as safetensors ({error})", cure) from None


def fetch_resnet(job: Job, path: Path | None) -> None:
    """Put the ResNet-18's weights among the results, so that no later job needs the network."""
    source = path or download()
    check_weights(source)
    with atomic_path(job.output("weights")) as partial:
        shutil.copyfile(source, partial)
