"""What can be told of a machine's GPU without importing torch, which takes seconds."""

import os
from pathlib import Path

DEVICE_FILES = Path("/dev")


def has_gpu() -> bool:
    """Whether NVIDIA's driver shows a GPU, and this process is not told to keep off it."""
    is_hidden = os.environ.get("CUDA_VISIBLE_DEVICES") in ("", "-1", "NoDevFiles")
    return not is_hidden and any(DEVICE_FILES.glob("nvidia[0-9]*"))
