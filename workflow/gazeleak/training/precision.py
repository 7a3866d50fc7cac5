"""The type in which training multiplies. Weights, losses and all that is stored stay float32."""

import torch


def product_type(precision: str, device: str | torch.device) -> torch.dtype:
    """What `auto`, `float32` or `bfloat16` means on this device."""
    if precision == "auto":
        return torch.bfloat16 if _has_bfloat16(torch.device(device)) else torch.float32
    return {"float32": torch.float32, "bfloat16": torch.bfloat16}[precision]


def settle(precision: str, device: str | torch.device) -> str:
    """The name that means the same on any other machine: never `auto`."""
    return str(product_type(precision, device)).removeprefix("torch.")


def mixed(precision: str, device: torch.device) -> torch.autocast:
    """A context for a forward pass. bfloat16 has float32's range, so no loss needs scaling."""
    is_reduced = product_type(precision, device) == torch.bfloat16
    return torch.autocast(device.type, torch.bfloat16, enabled=is_reduced)


def _has_bfloat16(device: torch.device) -> bool:
    """In hardware: where torch has to emulate it, it is slower than float32."""
    if device.type == "cuda":
        return bool(torch.cuda.is_bf16_supported(including_emulation=False))
    return torch.cpu._is_avx512_bf16_supported()
