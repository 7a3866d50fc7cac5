"""The training loop of every encoder."""

import logging
import math
import time
from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace

import numpy as np
import torch
from torch import nn

from gazeleak import draws
from gazeleak.arrays import IntArray
from gazeleak.config.schema.base import DecayingSchedule, Schedule
from gazeleak.io.errors import bad_input
from gazeleak.io.progress import progress
from gazeleak.training.adam import Adam
from gazeleak.training.precision import mixed, settle
from gazeleak.training.resume import Checkpoint, Record
from gazeleak.training.weights import load_weights, weights_of

WARM_UP = 0.1  # share of the steps
MAX_GRADIENT_NORM = 1.0
SECONDS_BETWEEN_SAVES = 5.0  # of a task whose epochs are so short that saving each would show

log = logging.getLogger(__name__)


@dataclass(frozen=True)
class Task:
    """What to learn. `loss` is the mean over the given rows; its randomness must be torch's."""

    name: str
    model: nn.Module
    loss: Callable[[IntArray], torch.Tensor]
    training: IntArray
    validation: IntArray
    slow: bool = True  # whether each epoch is worth a line of the log, and a checkpoint
    precision: str = "float32"  # of the products within `loss`
    casts_itself: bool = False  # the model applies `precision`, to the layers that suit it

    @property
    def device(self) -> torch.device:
        return next(self.model.parameters()).device

    def loss_on(self, rows: IntArray) -> torch.Tensor:
        with mixed("float32" if self.casts_itself else self.precision, self.device):
            return self.loss(rows)


@dataclass(frozen=True)
class Stopping:
    """Whether the best validation epoch is kept or the last, and when to give up on a better."""

    keep_best: bool = True
    patience: int | None = None


KEEP_BEST = Stopping()


def rate_share(schedule: Schedule, epoch: float) -> float:
    """The share of the learning rate in use after `epoch` (fractional) epochs."""
    if isinstance(schedule, DecayingSchedule):
        return schedule.decay ** int(epoch)
    done = epoch / schedule.epochs
    return min(done / WARM_UP, 0.5 + 0.5 * math.cos(math.pi * done))


def train(
    task: Task,
    schedule: Schedule,
    seed: int,
    checkpoint: Checkpoint | None = None,
    stopping: Stopping = KEEP_BEST,
) -> Record:
    """Train with AdamW, and leave the model with the weights of the epoch that is kept."""
    precision = settle(task.precision, task.device)
    task = replace(
        task, precision=checkpoint.adopt_arithmetic(precision) if checkpoint else precision
    )
    optimisers = _optimisers(task.model, schedule)
    record = checkpoint.restore(task.model, optimisers) if checkpoint else Record()
    next_save = -math.inf
    if record.training:
        log.info("%s: continuing after epoch %d", task.name, len(record.training))
    for epoch in range(len(record.training), schedule.epochs):
        if stopping.patience and epoch - record.kept_epoch >= stopping.patience:
            break
        record.training.append(_train_epoch(task, optimisers, schedule, seed, epoch))
        record.validation.append(mean_loss(task, schedule.batch_size, seed))
        if not math.isfinite(record.training[-1] + record.validation[-1]):
            raise bad_input(task.name, "training diverged", "Lower its learning_rate in the config")
        if not stopping.keep_best or record.validation[-1] < min(
            record.validation[:-1], default=math.inf
        ):
            record.kept_epoch, record.kept_weights = epoch + 1, weights_of(task.model)
        is_due = task.slow or epoch + 1 == schedule.epochs or time.monotonic() >= next_save
        if checkpoint and is_due:
            checkpoint.save(task.model, optimisers, record, task.precision)
            next_save = time.monotonic() + SECONDS_BETWEEN_SAVES
        log.log(
            logging.INFO if task.slow else logging.DEBUG,
            "%s: epoch %d of %d, loss %.4f, validation %.4f",
            *(task.name, epoch + 1, schedule.epochs, record.training[-1], record.validation[-1]),
        )
    load_weights(task.model, record.kept_weights)
    task.model.eval()
    return record


@torch.no_grad()
def mean_loss(task: Task, batch_size: int, seed: int) -> float:
    """The loss on the validation rows, with the same random draws at every call."""
    task.model.eval()
    torch.manual_seed(draws.integer_seed(seed, "validation"))
    batches = batches_of(task.validation, batch_size)
    return sum(float(task.loss_on(rows)) * len(rows) for rows in batches) / len(task.validation)


def batches_of(rows: IntArray, size: int) -> list[IntArray]:
    """Batches of nearly equal size, so that batch norm never meets a last batch of one."""
    return np.array_split(rows, max(1, round(len(rows) / size)))


def _train_epoch(
    task: Task, optimisers: Sequence[Adam], schedule: Schedule, seed: int, epoch: int
) -> float:
    # Seeding each epoch afresh is what lets a resumed run match an unbroken one.
    torch.manual_seed(draws.integer_seed(seed, "epoch", epoch))
    order = draws.generator(seed, "order", epoch).permutation(task.training)
    batches = batches_of(order, schedule.batch_size)
    task.model.train()
    total, parameters = 0.0, [p for optimiser in optimisers for p in optimiser.parameters]
    for step, rows in enumerate(progress(batches, f"{task.name}: epoch {epoch + 1}, batch")):
        share = rate_share(schedule, epoch + (step + 0.5) / len(batches))
        for parameter in parameters:
            parameter.grad = None
        loss = task.loss_on(rows)
        torch.autograd.backward(loss)
        norm = nn.utils.get_total_norm([p.grad for p in parameters if p.grad is not None])
        excess = (norm / MAX_GRADIENT_NORM).clamp(min=1)
        for optimiser in optimisers:
            optimiser.step(schedule.learning_rate * share, excess)
        total += loss.item() * len(rows)
    return total / len(order)


def _optimisers(model: nn.Module, schedule: Schedule) -> list[Adam]:
    """AdamW that decays weights, but not biases, norms or learnt tokens."""
    decayed: list[nn.Parameter] = []
    spared: list[nn.Parameter] = []
    for name, parameter in model.named_parameters():
        if parameter.requires_grad:
            (decayed if "weight" in name and parameter.ndim > 1 else spared).append(parameter)
    return [Adam(decayed, schedule.weight_decay, decoupled=True), Adam(spared, 0.0, decoupled=True)]
