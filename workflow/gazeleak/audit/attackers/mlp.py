"""The two-layer MLP probe, trained by Adam and stopped early."""

import math
from collections.abc import Callable, Iterator

import torch
from torch import nn
from torch.nn.functional import cross_entropy

from gazeleak import draws
from gazeleak.audit.attackers.channels import count_repeats
from gazeleak.audit.attackers.enrolment import Enrolment
from gazeleak.audit.attackers.perceptron import Perceptron
from gazeleak.audit.attackers.repeats import distinct_rows
from gazeleak.config.schema.audit import MlpProbe
from gazeleak.training.adam import Adam
from gazeleak.training.precision import product_type

MIN_STEPS_PER_EPOCH = 10  # or a small gallery would run out of patience before it had learnt
MIN_LOSS_GAIN = 0.01  # nats
OVERFITTING = 0.1  # nats above the lowest validation loss
LEARNT = 0.5  # of the loss of a blind guess

Epoch = Callable[[torch.Tensor], Iterator[None]]  # given an order, it sets each batch's gradients


@torch.no_grad()
def fit_mlp(enrolment: Enrolment, settings: MlpProbe) -> nn.Module:
    """Keep the epoch with the best validation accuracy, ties going to the lower loss.

    Training goes on while accuracy or loss still improves. Accuracy on a few hundred samples is
    noisy, and stopping on it alone halts early on narrow surfaces, which understates their leak.
    So does stopping on a plateau: a faint signal can take hundreds of steps to show at all.
    """
    torch.manual_seed(draws.integer_seed(enrolment.seed, "mlp"))
    features = enrolment.features
    first = nn.Linear(features.shape[1], settings.hidden)
    second = nn.Linear(settings.hidden, enrolment.n_classes)
    model = nn.Sequential(first, nn.ReLU(), second).to(features.device)
    with torch.inference_mode():  # spares each of many small operations its bookkeeping
        reduced = product_type(enrolment.precision, features.device)
        repeats = min(map(count_repeats, (features, enrolment.validation_features)))
        net = Perceptron(first, second, reduced, repeats)
        _train(net, enrolment, settings)
    net.copy_to(first, second)
    return model


def _train(net: Perceptron, enrolment: Enrolment, settings: MlpProbe) -> None:
    count = len(enrolment.features)
    validation = net.prepare(enrolment.validation_features)
    batch_size = min(settings.batch_size, math.ceil(count / MIN_STEPS_PER_EPOCH))
    # The penalty is scikit-learn's alpha.
    optimiser = Adam([net.parameters], settings.l2 / batch_size, decoupled=False)
    epoch = _counted_epoch(net, enrolment, batch_size) or _epoch(net, enrolment, batch_size)
    best, best_parameters = (-1.0, 0.0), net.parameters.clone()
    lowest_loss, waited = math.inf, 0
    for _ in range(settings.max_epochs):
        for _ in epoch(torch.randperm(count).to(validation.device)):
            optimiser.step(settings.learning_rate)
        accuracy, loss = _validate(net.forward(validation)[1].T, enrolment.validation_labels)
        waited = 0 if accuracy > best[0] else waited + 1
        if loss < lowest_loss - MIN_LOSS_GAIN:
            lowest_loss, waited = loss, 0
        if (accuracy, -loss) > best:
            best = accuracy, -loss
            best_parameters.copy_(net.parameters)
        has_learnt = lowest_loss < LEARNT * math.log(enrolment.n_classes)
        if waited >= settings.patience and (has_learnt or loss > lowest_loss + OVERFITTING):
            break
    net.parameters.copy_(best_parameters)


def _epoch(net: Perceptron, enrolment: Enrolment, batch_size: int) -> Epoch:
    features, labels = net.prepare(enrolment.features), enrolment.labels[None]
    shuffled, shuffled_labels = torch.empty_like(features), torch.empty_like(labels)
    parts = torch.split(shuffled, batch_size), torch.split(shuffled_labels, batch_size, dim=1)
    batches = list(zip(*parts, strict=True))

    def epoch(order: torch.Tensor) -> Iterator[None]:
        torch.index_select(features, 0, order, out=shuffled)
        torch.index_select(labels, 1, order, out=shuffled_labels)
        for batch in batches:
            net.set_gradients(*batch)
            yield

    return epoch


def _counted_epoch(net: Perceptron, enrolment: Enrolment, batch_size: int) -> Epoch | None:
    """The gradients of `_epoch`, for a surface with far fewer distinct rows than a batch has."""
    repeated = distinct_rows(enrolment.features)
    if not repeated or 2 * len(repeated[0]) > batch_size:
        return None
    firsts, which = repeated
    rows, shape = net.prepare(enrolment.features[firsts]), (enrolment.n_classes, len(firsts))
    cells = enrolment.labels * len(rows) + which

    def epoch(order: torch.Tensor) -> Iterator[None]:
        for batch in torch.split(cells[order], batch_size):
            counts = torch.bincount(batch, minlength=math.prod(shape)).view(shape)
            net.set_counted_gradients(rows, counts / len(batch))
            yield

    return epoch


def _validate(logits: torch.Tensor, labels: torch.Tensor) -> tuple[float, float]:
    logits = logits.contiguous()
    accuracy = (logits.argmax(dim=1) == labels).float().mean()
    return float(accuracy), float(cross_entropy(logits, labels))
