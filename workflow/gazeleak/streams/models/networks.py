"""The matched encoders: three convolutions, a BiGRU and an embedding, whatever the representation.

A batch is never padded to its longest segment. Its segments are laid end to end, so a segment of
500 s costs the others nothing, and no padding reaches batch norm, the GRU or the mean.
"""

from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np
import torch
from torch import nn

from gazeleak.arrays import FloatArray, IntArray
from gazeleak.config.schema.streams import Encoders
from gazeleak.streams.models.convolution import convolve, pool_pairs
from gazeleak.streams.models.recurrence import mean_states
from gazeleak.training.precision import mixed

LAYERS = 3
SEGMENTS_AT_ONCE = 64
HEAD_WIDTH = 64


class Scaling(nn.Module):
    """Standardises steps (n, width) by the training segments. A missing value becomes the mean."""

    mean: torch.Tensor
    sd: torch.Tensor

    def __init__(self, layout: Mapping[str, Any]) -> None:
        super().__init__()
        self.skewed, self.is_image = layout.get("skewed", False), len(layout["shape"]) == 2
        self.register_buffer("mean", torch.zeros(int(np.prod(layout["shape"]))))
        self.register_buffer("sd", torch.ones_like(self.mean))

    def fit(self, segments: Sequence[FloatArray]) -> None:
        count = total = squares = torch.zeros_like(self.mean, dtype=torch.float64)
        for start in range(0, len(segments), SEGMENTS_AT_ONCE):
            some = np.concatenate(segments[start : start + SEGMENTS_AT_ONCE], dtype=np.float64)
            steps = self._compress(torch.from_numpy(some))
            count = count + (~steps.isnan()).sum(dim=0)
            total, squares = total + steps.nansum(dim=0), squares + steps.square().nansum(dim=0)
        if self.is_image:  # one scale for all pixels, as a convolution expects
            count, total, squares = count.sum(), total.sum(), squares.sum()
        mean = total / count.clamp(min=1)
        sd = (squares / count.clamp(min=1) - mean.square()).clamp(min=0).sqrt()
        self.mean.copy_(mean)
        self.sd.copy_(torch.where(sd > 1e-6, sd, 1.0))

    def forward(self, steps: torch.Tensor) -> torch.Tensor:
        return ((self._compress(steps) - self.mean) / self.sd).nan_to_num(0.0)

    def _compress(self, steps: torch.Tensor) -> torch.Tensor:
        return steps.asinh() if self.skewed else steps


class TimeConvolutions(nn.Module):
    """1-D convolutions along time. Each group of channels is a branch of its own, as in EHTask."""

    def __init__(self, layout: Mapping[str, Any], channels: int) -> None:
        super().__init__()
        self.halves: bool = {1: False, 2: True}[layout.get("pool", 1)]
        widths, groups = [layout["shape"][0], *[channels] * (LAYERS - 1)], layout.get("groups", 1)
        self.convolutions = nn.ModuleList(
            nn.Conv1d(width, channels, 3, padding=1, groups=groups, bias=False) for width in widths
        )
        self.norms = nn.ModuleList(nn.BatchNorm1d(channels) for _ in widths)

    def forward(self, steps: torch.Tensor, sizes: IntArray) -> tuple[torch.Tensor, IntArray]:
        for convolution, norm in zip(self.convolutions, self.norms, strict=True):
            assert isinstance(convolution, nn.Conv1d)
            steps = norm(convolve(convolution, steps, sizes))
            if self.halves:
                steps, sizes = pool_pairs(steps, sizes)
            steps = steps.relu()
        return steps, sizes


class ImageConvolutions(nn.Module):
    """2-D convolutions of each map on its own."""

    def __init__(self, layout: Mapping[str, Any], channels: int, precision: str) -> None:
        super().__init__()
        self.precision = precision
        self.shape: list[int] = layout["shape"]
        layers: list[nn.Module] = []
        side, width = self.shape[0], 1
        for wider in (channels // 6, channels // 3, channels // 2):
            layers += [
                nn.Conv2d(width, wider, 3, 2, 1, bias=False),
                nn.BatchNorm2d(wider),
                nn.ReLU(),
            ]
            side, width = (side + 1) // 2, wider
        flat = [
            nn.Linear(width * side**2, channels, bias=False),
            nn.BatchNorm1d(channels),
            nn.ReLU(),
        ]
        self.layers = nn.Sequential(*layers, nn.Flatten(), *flat)
        self.to(memory_format=torch.channels_last)

    def forward(self, steps: torch.Tensor, sizes: IntArray) -> tuple[torch.Tensor, IntArray]:
        with mixed(self.precision if self.training else "float32", steps.device):
            return self.layers(steps.view(-1, 1, *self.shape)).float(), sizes


class Backbone(nn.Module):
    """Segments, each (steps, width), to embeddings (n, embedding).

    `precision` is that of the maps' convolutions in training. Traces stay float32: what tells
    people apart may be a movement smaller than bfloat16's steps.
    """

    def __init__(
        self, layout: Mapping[str, Any], settings: Encoders, precision: str = "float32"
    ) -> None:
        super().__init__()
        self.scaling, self.precision = Scaling(layout), precision
        self.front = (
            ImageConvolutions(layout, settings.channels, precision)
            if self.scaling.is_image
            else TimeConvolutions(layout, settings.channels)
        )
        self.gru = nn.GRU(settings.channels, settings.hidden, bidirectional=True)
        self.embed = nn.Sequential(
            nn.Dropout(settings.dropout),
            nn.Linear(2 * settings.hidden, settings.embedding, bias=False),
            nn.BatchNorm1d(settings.embedding),
        )

    def forward(self, segments: Sequence[FloatArray]) -> torch.Tensor:
        steps = torch.from_numpy(np.concatenate(segments)).to(self.scaling.mean.device)
        features, sizes = self.front(self.scaling(steps), np.array([len(s) for s in segments]))
        embeddings: torch.Tensor = self.embed(mean_states(self.gru, features, sizes))
        return embeddings


def build_head(settings: Encoders, classes: int) -> nn.Module:
    """Two hidden layers with batch norm and dropout, as in EHTask."""
    layers: list[nn.Module] = []
    for width in (settings.embedding, HEAD_WIDTH):
        layers += [nn.Linear(width, HEAD_WIDTH, bias=False), nn.BatchNorm1d(HEAD_WIDTH), nn.ReLU()]
        layers.append(nn.Dropout(settings.dropout))
    return nn.Sequential(*layers, nn.Linear(HEAD_WIDTH, classes))
