"""Where torch computes."""

import logging
import os
import re
import warnings
from collections.abc import Iterator, Sequence
from contextlib import contextmanager

import torch
from threadpoolctl import threadpool_limits

from gazeleak.io.errors import bad_input
from gazeleak.io.hardware import has_gpu

OWN_TORCH = "docs/running.md says how, under 'Your own torch'"

log = logging.getLogger(__name__)


def choose_device(choice: str, threads: int) -> torch.device:
    """The device that `auto`, `cpu` or `cuda` means here, set up to give repeatable results."""
    torch.set_num_threads(threads)
    notice = None if choice == "cpu" else gpu_notice(choice)
    if notice and has_gpu():
        log.warning(notice)
    if choice == "cpu" or notice:
        # Weight decay drives unused weights to denormal numbers, on which a processor crawls.
        torch.set_flush_denormal(True)
        log.info("computing on %d threads", torch.get_num_threads())
        return torch.device("cpu")
    os.environ.setdefault("CUBLAS_WORKSPACE_CONFIG", ":4096:8")
    torch.use_deterministic_algorithms(True, warn_only=True)
    # Under `warn_only`, the fused kernels of attention would keep their unrepeatable gradients.
    torch.backends.cuda.enable_flash_sdp(False)
    torch.backends.cuda.enable_mem_efficient_sdp(False)
    torch.backends.cuda.enable_cudnn_sdp(False)
    torch.backends.cudnn.allow_tf32 = False
    return torch.device("cuda")


def gpu_notice(choice: str) -> str | None:
    """Why `auto` means the processor, or None if the GPU can be used. `cuda` must be usable."""
    if not (fault := _gpu_fault()):
        return None
    cause, cure = fault
    if choice == "cuda":
        raise bad_input("config, key 'device'", cause, cure)
    return f"The GPU is not used, since {cause}.\n{cure}."


def _gpu_fault() -> tuple[str, str] | None:
    """The cause and the cure."""
    with warnings.catch_warnings(record=True) as said:  # torch only warns of a driver's fault
        warnings.simplefilter("always")
        capability = torch.cuda.get_device_capability() if torch.cuda.is_available() else None
    ours, cuda = f"torch {torch.__version__}", torch.version.cuda
    if capability and (not cuda or _has_kernels(capability, torch.cuda.get_arch_list())):
        return None
    if capability:
        level = f"compute capability {capability[0]}.{capability[1]}"
        which = "built for CUDA 12.6" if capability < (7, 5) else "that is newer"
        cause = f"{ours} has no kernels for the {torch.cuda.get_device_name()} ({level})"
        return cause, f"Install a torch {which}; {OWN_TORCH}"
    if not has_gpu():
        return "torch finds no CUDA device", "Set it to 'auto'"
    if not cuda:
        return f"{ours} is built for processors alone", f"Install one with CUDA; {OWN_TORCH}"
    told = f" ({str(said[0].message).partition('. ')[0]})" if said else ""
    cure = f"Update the driver, or install a torch for the CUDA that nvidia-smi shows; {OWN_TORCH}"
    return f"{ours} needs a driver for CUDA {cuda}, and cannot start on this one{told}", cure


def _has_kernels(capability: tuple[int, int], built_for: Sequence[str]) -> bool:
    """An `sm_` kernel runs on later GPUs of its own generation, and a `compute_` one on any."""
    own = 10 * capability[0] + capability[1]
    built = re.findall(r"(sm|compute)_([0-9]+)", " ".join(built_for))
    return any(
        int(level) <= own and (kind == "compute" or int(level) // 10 == capability[0])
        for kind, level in built
    )


@contextmanager
def borrowed_cpu(threads: int) -> Iterator[None]:
    """Compute inside someone else's program, whose threads and random state are put back."""
    before, was_flushing = torch.get_num_threads(), torch.tensor(1e-45).mul(1.0).item() == 0
    choose_device("cpu", min(threads, before))
    try:
        # NumPy and SciPy each have threads of their own, which spin while the other's compute.
        with torch.random.fork_rng(devices=[]), threadpool_limits(min(threads, before), "blas"):
            yield
    finally:
        torch.set_num_threads(before)
        torch.set_flush_denormal(was_flushing)
