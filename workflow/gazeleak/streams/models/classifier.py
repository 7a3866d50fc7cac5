"""Two-phase training: contrastive pretraining, then a fresh head on the frozen backbone."""

import logging
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
import torch
from torch import nn

from gazeleak import draws
from gazeleak.arrays import Array, FloatArray, IntArray
from gazeleak.config.schema.streams import Encoders
from gazeleak.streams.models.networks import Backbone, build_head
from gazeleak.training.loop import Stopping, Task, batches_of, train
from gazeleak.training.precision import settle
from gazeleak.training.resume import Checkpoint
from gazeleak.training.weights import prefixed, weights_of

INFERENCE_BATCH = 64
LAST_EPOCH = Stopping(keep_best=False)

log = logging.getLogger(__name__)


@dataclass(frozen=True)
class Lesson:
    """All that a classifier is given: the first `n_training` segments train, the rest validate."""

    segments: Sequence[FloatArray]
    labels: IntArray
    n_training: int
    n_classes: int
    layout: Mapping[str, Any]
    stop_early: bool


@dataclass(frozen=True)
class Classifier:
    backbone: Backbone
    head: nn.Module
    curves: list[dict[str, Any]]

    @torch.no_grad()
    def apply(self, segments: Sequence[FloatArray]) -> tuple[FloatArray, FloatArray]:
        """Embeddings (n, embedding) and log probabilities (n, classes)."""
        embeddings = _embed(self.backbone, segments)
        return embeddings.cpu().numpy(), self.head(embeddings).log_softmax(dim=1).cpu().numpy()

    def weights(self) -> dict[str, Array]:
        return prefixed("backbone", weights_of(self.backbone)) | prefixed(
            "head", weights_of(self.head)
        )

    def parameter_counts(self) -> dict[str, int]:
        parts: dict[str, nn.Module] = {
            "convolutions": self.backbone.front,
            "gru": self.backbone.gru,
        }
        parts |= {"embedding": self.backbone.embed, "head": self.head}
        return {name: sum(p.numel() for p in part.parameters()) for name, part in parts.items()}


def fit_classifier(
    lesson: Lesson,
    settings: Encoders,
    seed: int,
    device: torch.device,
    checkpoint: Callable[[str], Checkpoint | None] = lambda _: None,
    precision: str = "float32",
) -> Classifier:
    """`checkpoint` gives the resume file for a phase's name."""
    # On a processor bfloat16 makes layers as small as these no faster.
    precision = "float32" if (precision, device.type) == ("auto", "cpu") else precision
    precision = settle(precision, device)
    if begun := checkpoint(f"{seed}.pretrain"):
        precision = begun.adopt_arithmetic(precision)
    training = np.arange(lesson.n_training)
    # Shuffled once, so that a contrastive batch is not all one person's.
    validation = draws.generator("validation").permutation(
        np.arange(len(training), len(lesson.labels))
    )
    labels = torch.tensor(lesson.labels, device=device)

    torch.manual_seed(draws.integer_seed(seed, "backbone"))
    backbone = Backbone(lesson.layout, settings, precision)
    backbone.scaling.fit(lesson.segments[: lesson.n_training])
    backbone.to(device)

    def contrastive(rows: IntArray) -> torch.Tensor:
        embeddings = backbone([lesson.segments[row] for row in rows])
        return supcon_loss(embeddings, labels[torch.from_numpy(rows)], settings.temperature)

    name = f"seed {seed}, pretraining"
    task = Task(
        name,
        backbone,
        contrastive,
        training,
        validation,
        slow=False,
        precision=precision,
        casts_itself=True,
    )
    first = train(task, settings.pretrain, seed, checkpoint(f"{seed}.pretrain"), LAST_EPOCH)

    frozen = _embed(backbone, lesson.segments)
    torch.manual_seed(draws.integer_seed(seed, "head"))
    head = build_head(settings, lesson.n_classes).to(device)

    def cross_entropy(rows: IntArray) -> torch.Tensor:
        chosen = torch.from_numpy(rows)
        return nn.functional.cross_entropy(head(frozen[chosen]), labels[chosen])

    stopping = Stopping(patience=settings.patience) if lesson.stop_early else LAST_EPOCH
    task = Task(f"seed {seed}, head", head, cross_entropy, training, validation, slow=False)
    second = train(task, settings.head, seed, checkpoint(f"{seed}.head"), stopping)
    log.info("seed %d: validation loss %.3f", seed, second.validation[second.kept_epoch - 1])
    curves = [
        {"phase": "pretrain", "seed": seed, "loss": "supcon", **first.curve()},
        {"phase": "head", "seed": seed, "loss": "cross_entropy", **second.curve()},
    ]
    return Classifier(backbone, head, curves)


@torch.no_grad()
def _embed(backbone: Backbone, segments: Sequence[FloatArray]) -> torch.Tensor:
    backbone.eval()
    batches = batches_of(np.arange(len(segments)), INFERENCE_BATCH)
    return torch.cat([backbone([segments[row] for row in rows]) for rows in batches])


def supcon_loss(embeddings: torch.Tensor, labels: torch.Tensor, temperature: float) -> torch.Tensor:
    """The supervised contrastive loss (Khosla et al., 2020).

    It is the mean, over anchors that have a partner, of their partners' mean negative log share.
    """
    unit = nn.functional.normalize(embeddings, dim=1)
    itself = torch.eye(len(unit), dtype=torch.bool, device=unit.device)
    log_shares = (unit @ unit.T / temperature).masked_fill(itself, -1e9).log_softmax(dim=1)
    partners = (labels[:, None] == labels) & ~itself
    counts = partners.sum(dim=1)
    per_anchor = -(log_shares * partners).sum(dim=1) / counts.clamp(min=1)
    return per_anchor.sum() / (counts > 0).sum().clamp(min=1)
