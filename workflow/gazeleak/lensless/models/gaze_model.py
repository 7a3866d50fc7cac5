"""What the gaze models share: a body whose output is a surface, and a head that reads gaze."""

from collections.abc import Callable, Mapping, Sequence
from itertools import pairwise
from typing import Any

import numpy as np
import torch
from torch import nn

from gazeleak.arrays import IntArray
from gazeleak.io.tensors import Rows
from gazeleak.training.loop import batches_of

JITTER = (0.05, 0.05, 0.08)  # deviations of stretch, of shear, and of shift in half-sides
HEAD_WIDTH = 64
HEAD_GAIN = 0.2  # gaze vectors vary by about this much


class Standardise(nn.Module):
    """Subtracts the training people's mean input, and divides by their deviation from it."""

    mean: torch.Tensor
    sd: torch.Tensor

    def __init__(self, shape: tuple[int, ...]) -> None:
        super().__init__()
        self.register_buffer("mean", torch.zeros(shape))
        self.register_buffer("sd", torch.ones(shape))

    def fit(self, inputs: Rows, rows: IntArray) -> None:
        total = squares = np.zeros(self.mean.shape)
        for batch in batches_of(rows, 256):
            values = inputs[batch].astype(np.float64)
            total, squares = total + values.sum(axis=0), squares + np.square(values).sum(axis=0)
        mean = total / len(rows)
        sd = np.sqrt(np.maximum(squares / len(rows) - mean**2, 0))
        self.mean.copy_(torch.from_numpy(mean))
        # The floor keeps pixels that light barely reaches from being blown up into pure noise.
        self.sd.copy_(torch.from_numpy(np.maximum(sd, 0.1 * sd.mean() + 1e-8)))

    def forward(self, inputs: torch.Tensor) -> torch.Tensor:
        return (inputs - self.mean) / self.sd


class EyeFront(nn.Module):
    """For pictures of eyes. Each is scaled by itself, and in training it is moved a little.

    A few people's eyes then stand for many ways in which a headset can sit and be lit.
    """

    mean: torch.Tensor

    def __init__(self, shape: tuple[int, ...]) -> None:
        super().__init__()
        self.register_buffer("mean", torch.zeros(shape))  # of the scaled training pictures

    def fit(self, inputs: Rows, rows: IntArray) -> None:
        sums = [_scaled(torch.from_numpy(inputs[b])).sum(dim=0) for b in batches_of(rows, 256)]
        self.mean.copy_(torch.stack(sums).sum(dim=0) / len(rows))

    def forward(self, images: torch.Tensor) -> torch.Tensor:
        if self.training:
            moves = torch.eye(2, 3) + torch.randn(len(images), 2, 3) * torch.tensor(JITTER)
            with torch.autocast(images.device.type, enabled=False):
                grid = nn.functional.affine_grid(moves.to(images), list(images.shape), False)
                images = nn.functional.grid_sample(images, grid, "bilinear", "border", False)
        return _scaled(images)


def _scaled(images: torch.Tensor) -> torch.Tensor:
    centred = images - images.mean(dim=(2, 3), keepdim=True)
    return centred / (centred.std(dim=(1, 2, 3), keepdim=True) + 1e-3)


Front = Standardise | EyeFront


def front_of(shape: tuple[int, ...], architecture: Mapping[str, Any]) -> Front:
    return EyeFront(shape) if architecture.get("sees_eyes") else Standardise(shape)


def strided(channels: int, widths: Sequence[int]) -> list[nn.Module]:
    """Convolutions that each halve the image's sides."""
    layers: list[nn.Module] = []
    for narrower, wider in pairwise([channels, *widths]):
        convolution = nn.Conv2d(narrower, wider, 3, 2, 1, bias=False)
        layers += [convolution, nn.BatchNorm2d(wider), nn.GELU()]
    return layers


class GazeModel(nn.Module):
    mean_gaze: torch.Tensor

    def __init__(
        self,
        front: Front,
        body: nn.Module,
        head: nn.Module,
        run_body: Callable[[nn.Module, torch.Tensor], torch.Tensor] = nn.Module.__call__,
    ) -> None:
        super().__init__()
        self.run_body = run_body
        self.standardise, self.body, self.head = front, body, head
        self.register_buffer("mean_gaze", torch.tensor([0.0, 0.0, 1.0]))

    def forward(self, inputs: torch.Tensor) -> tuple[torch.Tensor, torch.Tensor]:
        """The surface (n, width) and unit gaze (n, 3)."""
        features = self.run_body(self.body, self.standardise(inputs)).float()
        with torch.autocast(inputs.device.type, enabled=False):  # bfloat16 is too coarse for angles
            gaze = self.mean_gaze + HEAD_GAIN * self.head(features)
        return features, nn.functional.normalize(gaze, dim=1)


def build_gspl(shape: tuple[int, ...], architecture: Mapping[str, Any]) -> GazeModel:
    """Strided convolutions, then the bottleneck. It keeps a coarse map: position is the signal."""
    widths = architecture["channels"]
    side = -(-shape[1] // 2 ** len(widths))
    layers = [*strided(shape[0], widths), nn.Flatten()]
    return _narrowed(
        front_of(shape, architecture), layers, widths[-1] * side**2, architecture["width"]
    )


def build_bottleneck(shape: tuple[int, ...], architecture: Mapping[str, Any]) -> GazeModel:
    """GSPL's bottleneck and head, on the frozen backbone's embedding."""
    return _narrowed(Standardise(shape), [], shape[0], architecture["width"])


def _narrowed(front: Front, layers: list[nn.Module], inputs: int, width: int) -> GazeModel:
    """The `layers`, which give `inputs` values, then the bottleneck and its head."""
    funnel = nn.Linear(inputs, 2 * HEAD_WIDTH), nn.GELU(), nn.Linear(2 * HEAD_WIDTH, width)
    head = nn.Sequential(nn.Linear(width, HEAD_WIDTH), nn.GELU(), nn.Linear(HEAD_WIDTH, 3))
    return GazeModel(front, nn.Sequential(*layers, *funnel), head)
