"""All that an attacker is given to learn from."""

from dataclasses import dataclass

import torch


@dataclass(frozen=True)
class Enrolment:
    """Features (n, d) and class numbers (n,), on the device to fit on."""

    features: torch.Tensor
    labels: torch.Tensor
    validation_features: torch.Tensor
    validation_labels: torch.Tensor
    n_classes: int
    seed: int
    precision: str = "float32"  # which an attacker may use for large products while it learns
