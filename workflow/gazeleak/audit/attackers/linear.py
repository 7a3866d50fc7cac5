"""The linear probe: multinomial logistic regression with an L2 penalty, solved to convergence."""

import logging
from collections.abc import Iterator

import torch
from torch import nn

from gazeleak.audit.attackers.channels import count_repeats
from gazeleak.audit.attackers.enrolment import Enrolment
from gazeleak.audit.attackers.lbfgs import Curvature, Inverse, line_search
from gazeleak.config.schema.audit import LinearProbe

PRECONDITIONED_AXES = 128
REMEASURED = {0, 3, 10, 30, 90}  # iterations; the Hessian changes most in the first few
TOLERANCE = 1e-6  # on the fall of the objective in one iteration
# Where people separate cleanly the objective is tiny, and a fall of TOLERANCE is no convergence.
RELATIVE_TOLERANCE = 1e-5
LOGITS_AT_ONCE = 250_000  # so that a large gallery's softmax stays within the processor's cache

log = logging.getLogger(__name__)


@torch.no_grad()
def fit_linear(enrolment: Enrolment, settings: LinearProbe) -> nn.Module:
    """Minimise mean cross-entropy + |W|^2 / (2 c n), by L-BFGS."""
    features = enrolment.features
    # At the optimum, repeats of a value share its weight evenly, which divides its penalty.
    repeats = count_repeats(features)
    distinct = features[:, : features.shape[1] // repeats].contiguous()
    penalty = 1 / (settings.c * len(features) * repeats)
    problem = _Problem(distinct, enrolment.labels, enrolment.n_classes, penalty)
    point, curvature = features.new_zeros(sum(problem.sizes)), Curvature()
    value, gradient = problem.at(point)
    for iteration in range(settings.max_iterations):
        if iteration in REMEASURED:
            inverse = problem.inverse_hessian(point)
        direction = curvature.direction(gradient, inverse)
        step, lower, after = line_search(problem.at, point, direction, value, gradient)
        curvature.add(step, after - gradient)
        fall, point, value, gradient = value - lower, point + step, lower, after
        if fall <= min(TOLERANCE, RELATIVE_TOLERANCE * value):
            break
    else:
        log.warning("the linear probe stopped at attackers.linear.max_iterations, not converged")
    model = nn.Linear(features.shape[1], enrolment.n_classes, device=features.device)
    weights, offsets = problem.parts(point)
    model.load_state_dict({"weight": weights.repeat(1, repeats) / repeats, "bias": offsets[:, 0]})
    return model


class _Problem:
    """A point is one vector: all the weights, and then the offsets. No logits are kept."""

    def __init__(
        self, features: torch.Tensor, labels: torch.Tensor, n_classes: int, penalty: float
    ) -> None:
        self.count, self.penalty = len(features), penalty
        self.sizes = [n_classes * features.shape[1], n_classes]
        self.axes, self.squares = _principal_axes(features)
        size = max(256, LOGITS_AT_ONCE // n_classes)
        rows = [slice(start, start + size) for start in range(0, self.count, size)]
        self.blocks = [(features[some], labels[None, some]) for some in rows]

    def parts(self, point: torch.Tensor) -> tuple[torch.Tensor, torch.Tensor]:
        """Views of its weights (classes, d) and offsets (classes, 1)."""
        weights, offsets = torch.split(point, self.sizes)
        return weights.view(len(offsets), -1), offsets[:, None]

    def at(self, point: torch.Tensor) -> tuple[float, torch.Tensor]:
        """The objective and its gradient."""
        gradient, total = torch.zeros_like(point), 0.0
        (weights, _), (by_weight, by_offset) = self.parts(point), self.parts(gradient)
        for features, labels, shares, loss in self._predictions(point):
            errors = shares.scatter_add_(0, labels, shares.new_full(labels.shape, -1))
            by_weight.addmm_(errors, features)
            by_offset += errors.sum(dim=1, keepdim=True)
            total += loss
        gradient /= self.count
        by_weight.add_(weights, alpha=self.penalty)
        size = float(weights.square().sum(dtype=torch.float64))
        return total / self.count + 0.5 * self.penalty * size, gradient

    def inverse_hessian(self, point: torch.Tensor) -> Inverse:
        """A guess, which changes the path to the optimum but not the optimum.

        Pixels are so correlated that plain L-BFGS needs thousands of iterations on them. Each
        class's loss bends only at the samples that are in doubt for it. The guess has their number
        and their centre, and takes them to be spread about it as all samples are.
        """
        sums, doubts = self.parts(torch.zeros_like(point))
        for features, _, shares, _ in self._predictions(point):
            shares.addcmul_(shares, shares, value=-1)
            sums.addmm_(shares, features)
            doubts += shares.sum(dim=1, keepdim=True)
        doubts += 1e-3
        centres, bends = sums / doubts, doubts / self.count
        scales = 1 / (bends * self.squares + self.penalty)
        rest, beyond = scales[:, -1:], scales - scales[:, -1:]

        def inverse(vector: torch.Tensor) -> torch.Tensor:
            # What all classes have in common changes no probability, so it stays at zero.
            weights, offsets = self.parts(vector)
            weights = weights - weights.mean(dim=0) - offsets * centres
            weights = rest * weights + ((weights @ self.axes) * beyond) @ self.axes.T
            offsets = offsets / bends - (weights * centres).sum(dim=1, keepdim=True)
            return torch.cat([(part - part.mean(dim=0)).flatten() for part in (weights, offsets)])

        return inverse

    def _predictions(
        self, point: torch.Tensor
    ) -> Iterator[tuple[torch.Tensor, torch.Tensor, torch.Tensor, float]]:
        """Each block's features and labels, its probabilities (classes, n) and its summed loss."""
        weights, offsets = self.parts(point)
        for features, labels in self.blocks:
            shares = torch.addmm(offsets, weights, features.T)
            own = shares.sub_(shares.amax(dim=0)).gather(0, labels)
            totals = shares.clamp_(min=-50).exp_().sum(dim=0)  # exp crawls where it underflows
            shares /= totals
            yield features, labels, shares, float((totals.log_() - own).sum(dtype=torch.float64))


def _principal_axes(features: torch.Tensor) -> tuple[torch.Tensor, torch.Tensor]:
    """The leading axes (d, k), and the mean square along each, the largest first."""
    if features.shape[1] <= 2 * PRECONDITIONED_AXES:  # then all of them cost less than some
        squares, axes = (
            part.flip(-1).float() for part in torch.linalg.eigh((features.T @ features).double())
        )
    else:
        torch.manual_seed(0)
        count = min(PRECONDITIONED_AXES, len(features))
        _, singular, axes = torch.svd_lowrank(features, count, niter=1)
        squares = singular.square()
    return axes, squares.clamp(min=0) / len(features)
