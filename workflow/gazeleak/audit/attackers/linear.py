"""The linear probe: multinomial logistic regression with an L2 penalty, solved to convergence."""

import logging
from collections.abc import Callable
from dataclasses import replace

import torch
from torch import nn

from gazeleak.audit.attackers.channels import count_repeats
from gazeleak.audit.attackers.enrolment import Enrolment
from gazeleak.audit.attackers.lbfgs import Curvature, line_search
from gazeleak.config.schema.audit import LinearProbe
from gazeleak.training.precision import product_type

PRECONDITIONED_AXES = 128
TYPICAL_CURVATURE = 0.001  # of the softmax, per class, near the optimum
WIDE, WIDE_CURVATURE = 512, 0.0001  # so many values set the enrolled samples clear apart
TOLERANCE = 1e-6  # on the fall of the objective in one iteration
# Where people separate cleanly the objective is tiny, and a fall of TOLERANCE is no convergence.
RELATIVE_TOLERANCE = 1e-5
REDUCED_FROM = 8192  # weights; with fewer, the products are not what takes the time
LOGITS_AT_ONCE = 500_000  # so that a large gallery's softmax stays within the processor's cache

log = logging.getLogger(__name__)


@torch.no_grad()
def fit_linear(enrolment: Enrolment, settings: LinearProbe) -> nn.Module:
    """Minimise mean cross-entropy + |W|^2 / (2 c n), by L-BFGS.

    bfloat16 only finds the way. The last iterations, and the test of convergence, are float32.
    """
    features = enrolment.features
    # At the optimum, repeats of a value share its weight evenly, which divides its penalty.
    repeats = count_repeats(features)
    distinct = replace(enrolment, features=features[:, : features.shape[1] // repeats].contiguous())
    problem = _Problem(distinct, penalty=1 / (settings.c * len(features) * repeats))
    reduced = product_type(enrolment.precision, features.device)
    is_rough = reduced != torch.float32 and problem.weights.numel() >= REDUCED_FROM
    value = problem.start(reduced if is_rough else torch.float32)
    curvature, gradient = Curvature(), problem.gradient()
    for _ in range(settings.max_iterations):
        direction = curvature.direction(gradient)
        length, lower = problem.descend(direction, value)
        fall, value, before, gradient = value - lower, lower, gradient, problem.gradient()
        curvature.add(length * direction, gradient - before)
        if fall <= min(TOLERANCE, RELATIVE_TOLERANCE * value):
            if not is_rough:
                break
            is_rough, value = False, problem.start(torch.float32)
            gradient = problem.gradient()
    else:
        log.warning("the linear probe stopped at attackers.linear.max_iterations, not converged")
    model = nn.Linear(features.shape[1], enrolment.n_classes, device=features.device)
    weights = problem.weights.repeat(1, repeats) / repeats
    model.load_state_dict({"weight": weights, "bias": problem.offsets[:, 0]})
    return model


class _Block:
    """Some samples, with their logits (classes, n) now and per unit length of the next step."""

    def __init__(
        self, features: torch.Tensor, labels: torch.Tensor, logits: torch.Tensor, dtype: torch.dtype
    ) -> None:
        self.features, self.labels, self.logits = features.to(dtype), labels[None], logits
        self.change, self.errors = torch.zeros_like(logits), torch.empty_like(logits)

    def loss(self, length: float) -> float:
        """Summed, after a step of this length. `errors` becomes its gradient by the logits."""
        shares = torch.add(self.logits, self.change, alpha=length, out=self.errors)
        own = shares.sub_(shares.amax(dim=0)).gather(0, self.labels)
        totals = shares.clamp_(min=-50).exp_().sum(dim=0)  # exp crawls where it underflows
        shares.div_(totals).scatter_add_(0, self.labels, torch.full_like(own, -1))
        return float((totals.log_() - own).sum(dtype=torch.float64))

    def slope(self) -> float:
        return float(self.errors.view(-1) @ self.change.view(-1))


class _Problem:
    """Logits are linear in the weights, so a line search needs no product with the features.

    Directions and gradients are in preconditioned terms, which changes the path but not the end.
    """

    def __init__(self, enrolment: Enrolment, penalty: float) -> None:
        self.enrolment, self.penalty, self.count = enrolment, penalty, len(enrolment.features)
        curvature = WIDE_CURVATURE if enrolment.features.shape[1] >= WIDE else TYPICAL_CURVATURE
        self.precondition = _preconditioner(enrolment.features, curvature, penalty)
        self.offset_scale = curvature**-0.5
        self.weights = enrolment.features.new_zeros(
            enrolment.n_classes, enrolment.features.shape[1]
        )
        self.offsets = self.weights.new_zeros(enrolment.n_classes, 1)
        self.blocks: list[_Block] = []

    def start(self, dtype: torch.dtype) -> float:
        """The objective, computed afresh. Later products with the features are of this type."""
        size, given = max(256, LOGITS_AT_ONCE // len(self.weights)), self.enrolment
        self.blocks.clear()
        for features, labels in zip(
            torch.split(given.features, size), torch.split(given.labels, size), strict=True
        ):
            logits = torch.addmm(self.offsets, self.weights, features.T)
            self.blocks.append(_Block(features, labels, logits, dtype))
        loss = sum(block.loss(0.0) for block in self.blocks) / self.count
        return loss + 0.5 * self.penalty * float(self.weights.square().sum())

    def gradient(self) -> torch.Tensor:
        weights, offsets = self.penalty * self.weights, torch.zeros_like(self.offsets[:, 0])
        for block in self.blocks:
            weights.add_(block.errors.to(block.features) @ block.features, alpha=1 / self.count)
            offsets.add_(block.errors.sum(dim=1), alpha=self.offset_scale / self.count)
        return torch.cat([self.precondition(weights).flatten(), offsets])

    def descend(self, direction: torch.Tensor, value: float) -> tuple[float, float]:
        """Take a step from where the objective is `value`: its length, and the objective there."""
        weights = self.precondition(direction[: self.weights.numel()].view_as(self.weights))
        offsets = self.offset_scale * direction[self.weights.numel() :, None]
        factor = weights.to(self.blocks[0].features)
        for block in self.blocks:
            block.change.copy_(factor @ block.features.T).add_(offsets)
        old, new = self.weights.flatten(), weights.flatten()
        size, overlap, growth = (
            self.penalty * float(a @ b) for a, b in ((old, old), (old, new), (new, new))
        )

        def along(length: float) -> tuple[float, float]:
            sums = [(block.loss(length), block.slope()) for block in self.blocks]
            loss, slope = (sum(parts) / self.count for parts in zip(*sums, strict=True))
            penalty = 0.5 * size + length * overlap + 0.5 * length**2 * growth
            return loss + penalty, slope + overlap + length * growth

        slope = sum(block.slope() for block in self.blocks) / self.count + overlap
        length, lower = line_search(along, value, slope)
        self.weights.add_(weights, alpha=length)
        self.offsets.add_(offsets, alpha=length)
        for block in self.blocks:
            block.logits.add_(block.change, alpha=length)
        return length, lower


def _preconditioner(
    features: torch.Tensor, curvature: float, penalty: float
) -> Callable[[torch.Tensor], torch.Tensor]:
    """Roughly the inverse square root of the Hessian.

    Pixels are so correlated that plain L-BFGS needs thousands of iterations on them.
    """
    if features.shape[1] <= 2 * PRECONDITIONED_AXES:  # then all of them cost less than some
        squares, axes = (
            part.flip(-1).float() for part in torch.linalg.eigh((features.T @ features).double())
        )
    else:
        torch.manual_seed(0)
        _, singular, axes = torch.svd_lowrank(features, q=min(PRECONDITIONED_AXES, len(features)))
        squares = singular.square()
    scales = (curvature * squares.clamp(min=0) / len(features) + penalty).rsqrt()
    rest = scales[-1]
    return lambda rows: rest * rows + ((rows @ axes) * (scales - rest)) @ axes.T
