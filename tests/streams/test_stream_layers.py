"""The hand-written layers against torch's own, a segment at a time, values and gradients."""

import numpy as np
import pytest
import torch
from torch import nn

from gazeleak.streams.models.convolution import convolve, pool_pairs
from gazeleak.streams.models.recurrence import mean_states

SIZES = [[5, 1, 8, 2, 5, 1], [1], [4]]


def steps_of(sizes, width):
    torch.manual_seed(0)
    steps = torch.randn(sum(sizes), width, dtype=torch.float64, requires_grad=True)
    return steps, steps.split(sizes)


def assert_alike(ours, theirs, inputs):
    torch.testing.assert_close(ours, theirs)
    weights = torch.randn_like(theirs)
    torch.testing.assert_close(*(torch.autograd.grad(y, inputs, weights) for y in (ours, theirs)))


@pytest.mark.parametrize("sizes", SIZES)
def test_the_recurrence_is_torchs_gru(sizes):
    steps, segments = steps_of(sizes, 3)
    gru = nn.GRU(3, 4, bidirectional=True).double()
    expected = torch.stack([gru(segment)[0].mean(dim=0) for segment in segments])
    assert_alike(mean_states(gru, steps, np.array(sizes)), expected, [steps, *gru.parameters()])


@pytest.mark.parametrize("sizes", SIZES)
@pytest.mark.parametrize("groups", [1, 3])
def test_the_convolution_is_torchs(sizes, groups):
    steps, segments = steps_of(sizes, 6)
    layer = nn.Conv1d(6, 9, 3, padding=1, groups=groups, bias=False).double()
    expected = torch.cat([layer(segment.T).T for segment in segments])
    assert_alike(convolve(layer, steps, np.array(sizes)), expected, [steps, layer.weight])


@pytest.mark.parametrize("sizes", SIZES)
def test_the_pooling_is_torchs(sizes):
    steps, segments = steps_of(sizes, 3)
    expected = [nn.functional.max_pool1d(segment.T, 2, ceil_mode=True).T for segment in segments]
    pooled, halves = pool_pairs(steps, np.array(sizes))
    assert halves.tolist() == [len(segment) for segment in expected]
    assert_alike(pooled, torch.cat(expected), [steps])


@pytest.mark.usefixtures("cuda")
def test_cuda_agrees_with_the_cpu():
    layer = nn.Conv1d(6, 3, 3, padding=1, bias=False).double()
    gru, results = nn.GRU(3, 4, bidirectional=True).double(), []
    for device in ("cpu", "cuda"):
        steps, sizes = steps_of(SIZES[0], 6)[0], np.array(SIZES[0])
        pooled = pool_pairs(convolve(layer.to(device), steps.to(device), sizes), sizes)
        means = mean_states(gru.to(device), *pooled).cpu()
        results.append((means, torch.autograd.grad(means.sum(), steps)))
    torch.testing.assert_close(*results)
