"""The MLP probe's arithmetic, by hand: on a net this small, autograd costs more than the sums."""

from functools import lru_cache

import torch
from torch import nn

# A narrower surface gains nothing from bfloat16, and each of its few values may need every digit.
REDUCED_FROM = 96
COLUMN_STEP = 8  # BLAS is several times slower on a product that is not a multiple of this wide


class Weights:
    """A matrix and its gradient, which are views of longer vectors, multiplied as `dtype`."""

    def __init__(self, values: torch.Tensor, gradient: torch.Tensor, dtype: torch.dtype) -> None:
        self.values, self.gradient, self.dtype = values, gradient, dtype
        self.factor, self._product = values.to(dtype), gradient.to(dtype)

    def times(self, columns: torch.Tensor) -> torch.Tensor:
        if self.factor is not self.values:
            self.factor.copy_(self.values)
        return torch.mm(self.factor, columns)

    def set_gradient(self, errors: torch.Tensor, rows: torch.Tensor) -> None:
        torch.mm(errors, rows, out=self._product)
        if self._product is not self.gradient:
            self.gradient.copy_(self._product)


class Perceptron:
    """A copy of two layers, with a ReLU between them, as one vector `parameters`.

    Samples are rows on the way in and columns from then on, so that the softmax runs along many
    samples at once rather than along a few classes. The first bias is the weight of an input of 1.

    Where the inputs are `repeats` copies of one block, the copies' weights get one gradient and
    move as one, so only their mean is kept.
    """

    def __init__(
        self, first: nn.Linear, second: nn.Linear, reduced: torch.dtype, repeats: int = 1
    ) -> None:
        hidden, classes = first.out_features, second.out_features
        self._width, self._repeats = first.in_features // repeats, repeats
        self._padded = (self._width // COLUMN_STEP + 1) * COLUMN_STEP
        sizes = [hidden * self._padded, classes * hidden, classes]
        self.parameters = first.weight.new_zeros(sum(sizes))
        self.parameters.grad = torch.zeros_like(self.parameters)
        inner, outer, bias = zip(
            torch.split(self.parameters, sizes),
            torch.split(self.parameters.grad, sizes),
            strict=True,
        )
        inner_type = reduced if self._width >= REDUCED_FROM else torch.float32
        outer_type = reduced if classes >= REDUCED_FROM else torch.float32
        # Each type has its own faster order in memory.
        by_input = inner_type is torch.float32
        values, gradient = (v.view(-1, hidden).T if by_input else v.view(hidden, -1) for v in inner)
        self._first = Weights(values, gradient, inner_type)
        values, gradient = (vector.view(classes, hidden) for vector in outer)
        self._second = Weights(values, gradient, outer_type)
        self._bias, self._bias_gradient = (vector[:, None] for vector in bias)
        for own, given in self._pairs(first, second):
            own.copy_(given.mean(dim=1) if given.ndim > own.ndim else given)

    def prepare(self, features: torch.Tensor) -> torch.Tensor:
        """Features (n, d) as the other methods take them."""
        rows = features.new_zeros(len(features), self._padded, dtype=self._first.dtype)
        rows[:, : self._width], rows[:, self._width] = features[:, : self._width], 1
        return rows

    def forward(self, rows: torch.Tensor) -> tuple[torch.Tensor, torch.Tensor]:
        """Hidden values (hidden, n) and logits (classes, n)."""
        if self._repeats > 1:
            rows = rows * self._repeats
            rows[:, self._width] = 1
        hidden = _cast(self._first.times(rows.T), self._second.dtype).relu_()
        return hidden, _cast(self._second.times(hidden), torch.float32).add_(self._bias)

    def set_gradients(self, rows: torch.Tensor, labels: torch.Tensor) -> None:
        """Put the mean cross-entropy's gradients in `parameters.grad`. `labels` is (1, n)."""
        hidden, logits = self.forward(rows)
        minus_ones, share = _constants(len(rows), rows.device)
        errors = logits.softmax(dim=0).scatter_add_(0, labels, minus_ones).mul_(share)
        self._backward(rows, hidden, errors)

    def set_counted_gradients(self, rows: torch.Tensor, shares: torch.Tensor) -> None:
        """For a batch in which each class has each row with these `shares` (classes, n) of it."""
        hidden, logits = self.forward(rows)
        self._backward(rows, hidden, logits.softmax(dim=0).mul_(shares.sum(dim=0)).sub_(shares))

    def _backward(self, rows: torch.Tensor, hidden: torch.Tensor, errors: torch.Tensor) -> None:
        torch.sum(errors, dim=1, keepdim=True, out=self._bias_gradient)
        errors = _cast(errors, self._second.dtype)
        self._second.set_gradient(errors, hidden.T)
        errors = torch.mm(self._second.factor.T, errors)
        torch.ops.aten.threshold_backward.grad_input(errors, hidden, 0, grad_input=errors)
        self._first.set_gradient(_cast(errors, self._first.dtype), rows)

    def copy_to(self, first: nn.Linear, second: nn.Linear) -> None:
        for own, given in self._pairs(first, second):
            given.copy_(own[:, None] if given.ndim > own.ndim else own)

    def _pairs(
        self, first: nn.Linear, second: nn.Linear
    ) -> list[tuple[torch.Tensor, torch.Tensor]]:
        by_repeat = first.weight.detach().view(first.out_features, self._repeats, self._width)
        return [
            (self._first.values[:, : self._width], by_repeat),
            (self._first.values[:, self._width], first.bias.detach()),
            (self._second.values, second.weight.detach()),
            (self._bias[:, 0], second.bias.detach()),
        ]


@lru_cache
def _constants(count: int, device: torch.device) -> tuple[torch.Tensor, torch.Tensor]:
    """Numbers as tensors: torch takes longer to wrap one than to multiply a batch by it."""
    return torch.full((1, count), -1.0, device=device), torch.tensor(1 / count, device=device)


def _cast(values: torch.Tensor, dtype: torch.dtype) -> torch.Tensor:
    return values if values.dtype is dtype else values.to(dtype)
