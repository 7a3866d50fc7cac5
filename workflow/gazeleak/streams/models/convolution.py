"""Convolution and pooling along time, of segments whose steps (n, width) are laid end to end."""

import numpy as np
import torch
from torch import nn

from gazeleak.arrays import IntArray


def convolve(convolution: nn.Conv1d, steps: torch.Tensor, sizes: IntArray) -> torch.Tensor:
    """Three taps. A row of zeros between two segments keeps each from seeing the other."""
    places = np.arange(len(steps)) + np.repeat(np.arange(len(sizes)), sizes)
    rows = torch.from_numpy(places).to(steps.device)
    spaced = steps.new_zeros(int(places[-1]) + 1, steps.shape[1]).index_copy(0, rows, steps)
    convolved: torch.Tensor = convolution(spaced.T)
    return convolved.T.contiguous().index_select(0, rows)


def pool_pairs(steps: torch.Tensor, sizes: IntArray) -> tuple[torch.Tensor, IntArray]:
    """The greater of each two steps, and the new sizes. An odd last step stands alone."""
    halves = -(-sizes // 2)
    owners = np.repeat(np.arange(len(sizes)), halves)
    odd = sizes % 2
    first = 2 * np.arange(len(owners)) - (odd.cumsum() - odd)[owners]
    second = np.minimum(first + 1, sizes.cumsum()[owners] - 1)
    rows = (torch.from_numpy(numbers).to(steps.device) for numbers in (first, second))
    return torch.maximum(*(steps.index_select(0, numbers) for numbers in rows)), halves
