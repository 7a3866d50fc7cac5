"""Adam and AdamW, straight on torch's fused kernels.

`torch.optim` runs the same kernels, but imports the compiler, which costs every job two seconds,
and its bookkeeping takes longer than a small model's step.
"""

from collections.abc import Iterable

import torch

from gazeleak.arrays import Array


class Adam:
    """With `decoupled` it is AdamW; without, the decay is an L2 penalty."""

    def __init__(self, parameters: Iterable[torch.Tensor], decay: float, decoupled: bool) -> None:
        self.parameters, self.decay = list(parameters), decay
        self.means = [torch.zeros_like(p) for p in self.parameters]
        self.squares = [torch.zeros_like(p) for p in self.parameters]
        self.count = torch.zeros((), device=self.parameters[0].device if self.parameters else None)
        self._values, self._one = [p.detach() for p in self.parameters], self.count + 1
        self._kernel = torch._fused_adamw_ if decoupled else torch._fused_adam_

    def step(self, learning_rate: float, divisor: torch.Tensor | None = None) -> None:
        """Move the parameters that have a gradient, which is first divided by `divisor`."""
        gradients = [p.grad for p in self.parameters if p.grad is not None]
        values, means, squares = self._values, self.means, self.squares
        if len(gradients) < len(values):
            used = [i for i, p in enumerate(self.parameters) if p.grad is not None]
            values, means, squares = ([each[i] for i in used] for each in (values, means, squares))
        if not gradients:
            return
        self.count.add_(self._one)
        self._kernel(
            values,
            gradients,
            means,
            squares,
            [],
            [self.count] * len(values),
            lr=learning_rate,
            beta1=0.9,
            beta2=0.999,
            weight_decay=self.decay,
            eps=1e-8,
            amsgrad=False,
            maximize=False,
            grad_scale=divisor,
        )

    def state(self) -> dict[str, Array]:
        return {name: value.cpu().numpy() for name, value in self._tensors().items()}

    def load_state(self, state: dict[str, Array]) -> None:
        for name, value in self._tensors().items():
            value.copy_(torch.tensor(state[name]))

    def _tensors(self) -> dict[str, torch.Tensor]:
        means = {f"mean.{i}": mean for i, mean in enumerate(self.means)}
        squares = {f"square.{i}": square for i, square in enumerate(self.squares)}
        return {"count": self.count, **means, **squares}
