"""The hand-written GRU and Adam beside torch's own. Each stays only while it is twice as fast."""

import numpy as np
import torch
from torch import nn
from torch.nn.utils.rnn import pack_sequence, pad_packed_sequence

from gazeleak.config.load import load_config
from gazeleak.streams.models.recurrence import mean_states
from gazeleak.training.adam import Adam
from racing import Conditions, Result, race

CONFIG = load_config({})
ENCODERS = CONFIG.streams.encoders


def gru(conditions: Conditions) -> Result:
    """A batch of segments of 3 to 8 s, which the convolutions pool to an eighth of their steps."""
    return _gru(conditions, 11, 30)


def long_gru(conditions: Conditions) -> Result:
    """A batch of segments of 10 to 100 s, as HoloAssist has."""
    return _gru(conditions, 37, 375)


def _gru(conditions: Conditions, fewest: int, most: int) -> Result:
    torch.manual_seed(0)
    sizes = np.random.default_rng(0).integers(fewest, most, ENCODERS.pretrain.batch_size)
    steps = torch.randn(int(sizes.sum()), ENCODERS.channels, requires_grad=True)
    layer = nn.GRU(ENCODERS.channels, ENCODERS.hidden, bidirectional=True)

    def gradient(means: torch.Tensor) -> torch.Tensor:
        return torch.autograd.grad(means.square().sum(), [steps, *layer.parameters()])[0]

    def packed() -> torch.Tensor:
        segments = pack_sequence(list(torch.split(steps, sizes.tolist())), enforce_sorted=False)
        states, lengths = pad_packed_sequence(layer(segments)[0])
        return gradient(states.sum(dim=0) / lengths[:, None])

    times, theirs, ours = race(
        packed, lambda: gradient(mean_states(layer, steps, sizes)), conditions
    )
    return _result(times, theirs, ours, "gradients")


def adam(conditions: Conditions) -> Result:
    """A thousand steps on the parameters of the MLP probe of an embedding."""
    torch.manual_seed(0)
    first = torch.randn(CONFIG.attackers.mlp.hidden * (192 + 36))
    second = first.clone()
    first.grad = second.grad = torch.randn_like(first)
    library = torch.optim.Adam([first], weight_decay=1e-4, fused=True)
    own = Adam([second], 1e-4, decoupled=False)
    times, _, _ = race(
        lambda: [library.step() for _ in range(1000)],
        lambda: [own.step(1e-3) for _ in range(1000)],  # type: ignore[func-returns-value]
        conditions,
    )
    return _result(times, first, second, "parameters")


def _result(
    times: tuple[float, float], theirs: torch.Tensor, ours: torch.Tensor, what: str
) -> Result:
    error = float((theirs - ours).abs().max() / theirs.abs().max())
    return Result(*times, error < 1e-4, f"the {what} differ by {error:.0e} of the largest")
