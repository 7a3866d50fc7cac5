"""Convolution and pooling along time, of segments whose steps (n, width) are laid end to end."""

import numpy as np
import torch
from torch import nn
from torch.nn.functional import conv2d, max_pool2d

from gazeleak.arrays import IntArray

LENGTH_STEP = 512  # torch compiles a kernel for each length that it meets, so there must be few


def convolve(convolution: nn.Conv1d, steps: torch.Tensor, sizes: IntArray) -> torch.Tensor:
    """Three taps. A row of zeros between two segments keeps each from seeing the other."""
    places = np.arange(len(steps)) + np.repeat(np.arange(len(sizes)), sizes)
    rows = torch.from_numpy(places).to(steps.device)
    length = (int(places[-1]) // LENGTH_STEP + 1) * LENGTH_STEP
    spaced = steps.new_zeros(length, steps.shape[1]).index_copy_(0, rows, steps)
    taps = convolution.weight[:, :, None]
    convolved = conv2d(_as_image(spaced), taps, padding=(0, 1), groups=convolution.groups)
    return _as_steps(convolved).index_select(0, rows)


def pool_pairs(steps: torch.Tensor, sizes: IntArray) -> tuple[torch.Tensor, IntArray]:
    """The greater of each two steps, and the new sizes. An odd last step stands alone."""
    halves = -(-sizes // 2)
    owners = np.repeat(np.arange(len(sizes)), halves)
    odd = sizes % 2
    first = 2 * np.arange(len(owners)) - (odd.cumsum() - odd)[owners]
    second = np.minimum(first + 1, sizes.cumsum()[owners] - 1)
    rows = torch.from_numpy(np.column_stack([first, second]).ravel()).to(steps.device)
    return _as_steps(max_pool2d(_as_image(steps.index_select(0, rows)), (1, 2))), halves


def _as_image(steps: torch.Tensor) -> torch.Tensor:
    """One row of pixels with its channels last, which torch takes without a copy."""
    return steps.view(1, 1, *steps.shape).permute(0, 3, 1, 2)


def _as_steps(image: torch.Tensor) -> torch.Tensor:
    return image.permute(0, 2, 3, 1).flatten(0, 2)
