"""A bidirectional GRU over segments of unlike lengths, with its backward pass written out.

On a processor torch's own takes each direction apart and records a dozen operations per step, and
on layers this small their overhead is most of the time.
"""

from typing import Any

import numpy as np
import torch
from torch import nn
from torch.nn.utils.rnn import PackedSequence

from gazeleak.arrays import IntArray


def mean_states(gru: nn.GRU, steps: torch.Tensor, sizes: IntArray) -> torch.Tensor:
    """Each segment's mean output (segments, 2 * hidden). Their `steps` are laid end to end."""
    # Packed by hand: step by step, longest segment first. torch's own packing pads first.
    owners = np.repeat(np.arange(len(sizes)), sizes)
    times = np.arange(len(owners)) - (sizes.cumsum() - sizes)[owners]
    order = np.lexsort((-sizes[owners], times))
    counts = np.bincount(times)

    def indices(values: IntArray) -> torch.Tensor:
        return torch.from_numpy(values).to(steps.device)

    if steps.is_cuda:  # where cuDNN does better still
        packed = PackedSequence(steps.index_select(0, indices(order)), torch.from_numpy(counts))
        states = gru(packed)[0].data
    else:
        # Backwards is forwards through reversed segments, and a mean does not mind the order.
        mirrored = order + (sizes[owners] - 1 - 2 * times)[order]
        both = steps.index_select(0, indices(np.concatenate([order, mirrored])))
        weights_in, weights, bias_in, bias = (
            torch.stack([getattr(gru, f"{name}_l0"), getattr(gru, f"{name}_l0_reverse")])
            for name in ("weight_ih", "weight_hh", "bias_ih", "bias_hh")
        )
        driven = torch.baddbmm(bias_in[:, None], both.view(2, len(order), -1), weights_in.mT)
        states = _Recurrence.apply(driven, weights, bias[:, None], counts.tolist())
        states = states.transpose(0, 1).flatten(1)
    sums = states.new_zeros(len(sizes), states.shape[1]).index_add(
        0, indices(owners[order]), states
    )
    means: torch.Tensor = sums / indices(sizes)[:, None]
    return means


class _Recurrence(torch.autograd.Function):
    """From the inputs' part of the gates (2, steps, 3 * hidden) to states (2, steps, hidden).

    Gates are in torch's order: reset, update, new. `counts` has the segments alive at each time.
    """

    @staticmethod
    def forward(
        ctx: Any, driven: torch.Tensor, weights: torch.Tensor, bias: torch.Tensor, counts: list[int]
    ) -> torch.Tensor:
        width, across = weights.shape[2], weights.mT.contiguous()
        state = driven.new_zeros(2, counts[0], width)
        states, kept = [], []
        for given in torch.split(driven, counts, dim=1):
            before = state[:, : given.shape[1]]
            recalled = torch.baddbmm(bias, before, across)
            gates = torch.add(given[..., : 2 * width], recalled[..., : 2 * width]).sigmoid_()
            reset, update = torch.split(gates, width, dim=2)
            recalled = recalled[..., 2 * width :]
            # tanh x = 2 sigmoid(2 x) - 1, and torch's sigmoid is several times the faster.
            half = torch.addcmul(given[..., 2 * width :], reset, recalled).mul_(2).sigmoid_()
            new = half.mul_(2).sub_(1)
            state = torch.lerp(new, before, update)
            states.append(state)
            kept.append((before, reset, update, new, recalled))
        ctx.kept, ctx.counts = kept, counts
        ctx.save_for_backward(weights)
        return torch.cat(states, dim=1)

    @staticmethod
    def backward(ctx: Any, *outer: torch.Tensor) -> tuple[torch.Tensor | None, ...]:
        (weights,), counts = ctx.saved_tensors, ctx.counts
        before, reset, update, new, recalled = (
            torch.cat(parts, dim=1) for parts in zip(*ctx.kept, strict=True)
        )
        # How much each state moves with each gate's sum; all that needs no loop.
        by_new = torch.ops.aten.tanh_backward(1 - update, new)
        by_update = torch.ops.aten.sigmoid_backward(before - new, update)
        by_reset = torch.ops.aten.sigmoid_backward(by_new * recalled, reset)
        gates = torch.stack([by_reset, by_update, by_new * reset], dim=2)
        errors = outer[0].clone(memory_format=torch.contiguous_format)
        by_time = (torch.split(part, counts, dim=1) for part in (errors, gates, update))
        carried = errors[:, :0]
        for error, gate, kept_share in reversed(list(zip(*by_time, strict=True))):
            error[:, : carried.shape[1]].add_(carried)
            gate.mul_(error[:, :, None])
            carried = (error * kept_share).baddbmm_(gate.flatten(2), weights)
        flat = gates.flatten(2)
        of_weights, of_bias = flat.mT @ before, flat.sum(dim=1, keepdim=True)
        torch.mul(by_new, errors, out=gates[:, :, 2])  # the inputs bypass the reset gate
        return flat, of_weights, of_bias, None
