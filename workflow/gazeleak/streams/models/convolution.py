"""Convolution and pooling along time, of segments whose steps (n, width) are laid end to end.

torch's own need gaps between the segments and channels first, and the copying to and fro takes
longer than the sums.
"""

from typing import Any

import numpy as np
import torch
from torch import nn

from gazeleak.arrays import IntArray


def convolve(convolution: nn.Conv1d, steps: torch.Tensor, sizes: IntArray) -> torch.Tensor:
    """Three taps, no bias, and zeros beyond each segment's ends."""
    branches = convolution.weight.permute(2, 1, 0).chunk(convolution.groups, dim=2)
    taps = steps.new_zeros(3, convolution.in_channels, convolution.out_channels)
    for number, branch in enumerate(branches):
        _, inputs, outputs = branch.shape
        taps[:, number * inputs :, number * outputs :][:, :inputs, :outputs] = branch
    joins = torch.from_numpy(sizes.cumsum()[:-1]).to(steps.device)
    return _Convolution.apply(steps, taps, joins)  # type: ignore[no-any-return]


def pool_pairs(steps: torch.Tensor, sizes: IntArray) -> tuple[torch.Tensor, IntArray]:
    """The greater of each two steps, and the new sizes. An odd last step stands alone."""
    halves = -(-sizes // 2)
    owners = np.repeat(np.arange(len(sizes)), halves)
    odd = sizes % 2
    first = 2 * np.arange(len(owners)) - (odd.cumsum() - odd)[owners]
    second = np.minimum(first + 1, sizes.cumsum()[owners] - 1)
    rows = (torch.from_numpy(numbers).to(steps.device) for numbers in (first, second))
    sources = np.empty(len(steps), np.int64)
    sources[second], sources[first] = len(first) + np.arange(len(first)), np.arange(len(first))
    pooled = _Pooling.apply(steps, *rows, torch.from_numpy(sources).to(steps.device))
    return pooled, halves


def _neighbours(steps: torch.Tensor, joins: torch.Tensor) -> torch.Tensor:
    """(n, 3 * width): the step before, the step itself, and the step after."""
    width = steps.shape[1]
    padded = nn.functional.pad(steps, (0, 0, 1, 1))
    threes = padded.as_strided((len(steps), 3 * width), (width, 1)).clone(
        memory_format=torch.contiguous_format
    )
    threes[:, :width].index_fill_(0, joins, 0)
    threes[:, 2 * width :].index_fill_(0, joins - 1, 0)
    return threes


class _Convolution(torch.autograd.Function):
    """`taps` is (3, inputs, outputs), and `joins` has the rows at which a new segment starts."""

    @staticmethod
    def forward(
        ctx: Any, steps: torch.Tensor, taps: torch.Tensor, joins: torch.Tensor
    ) -> torch.Tensor:
        threes = _neighbours(steps.contiguous(), joins)
        ctx.save_for_backward(threes, taps, joins)
        return threes @ taps.flatten(0, 1)

    @staticmethod
    def backward(ctx: Any, *outer: torch.Tensor) -> tuple[torch.Tensor | None, ...]:
        threes, taps, joins = ctx.saved_tensors
        errors, of_steps = outer[0].contiguous(), None
        if ctx.needs_input_grad[0]:
            of_steps = _neighbours(errors, joins) @ taps.flip(0).mT.flatten(0, 1)
        return of_steps, (threes.T @ errors).view_as(taps), None


class _Pooling(torch.autograd.Function):
    """`sources` has each step's place among the `first` rows, followed by the `second` ones."""

    @staticmethod
    def forward(
        ctx: Any,
        steps: torch.Tensor,
        first: torch.Tensor,
        second: torch.Tensor,
        sources: torch.Tensor,
    ) -> torch.Tensor:
        one, other = steps.index_select(0, first), steps.index_select(0, second)
        ctx.save_for_backward(other - one, sources)
        return torch.maximum(one, other, out=one)

    @staticmethod
    def backward(ctx: Any, *outer: torch.Tensor) -> tuple[torch.Tensor | None, ...]:
        lead, sources = ctx.saved_tensors
        shares = lead.new_empty(2, *lead.shape)
        torch.ops.aten.threshold_backward.grad_input(outer[0], lead, 0, grad_input=shares[1])
        torch.sub(outer[0], shares[1], out=shares[0])
        return shares.flatten(0, 1).index_select(0, sources), None, None, None
