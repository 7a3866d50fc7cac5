"""The state of a training run after an epoch, from which it continues to the same weights."""

import logging
from collections.abc import Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

import torch
from torch import nn

from gazeleak.arrays import Array
from gazeleak.io.tensors import read_bundle, write_bundle
from gazeleak.training.adam import Adam
from gazeleak.training.weights import load_weights, prefixed, under, weights_of

log = logging.getLogger(__name__)


@dataclass
class Record:
    """The losses of each finished epoch, and the epoch to keep (counted from 1)."""

    training: list[float] = field(default_factory=list)
    validation: list[float] = field(default_factory=list)
    kept_epoch: int = 0
    kept_weights: dict[str, Array] = field(default_factory=dict)

    def curve(self) -> dict[str, Any]:
        return {
            "training": self.training,
            "validation": self.validation,
            "kept_epoch": self.kept_epoch,
        }


@dataclass(frozen=True)
class Checkpoint:
    """A resume file, valid only for the data, settings and code that `fingerprint` stands for."""

    path: Path
    fingerprint: str

    def save(
        self, model: nn.Module, optimisers: Sequence[Adam], record: Record, precision: str
    ) -> None:
        arrays = prefixed("model", weights_of(model)) | prefixed("kept", record.kept_weights)
        for index, optimiser in enumerate(optimisers):
            arrays |= prefixed(f"optimiser.{index}", optimiser.state())
        arithmetic = {"threads": torch.get_num_threads(), "precision": precision}
        write_bundle(
            self.path, arrays, {"fingerprint": self.fingerprint, **arithmetic, **record.curve()}
        )

    def adopt_arithmetic(self, precision: str) -> str:
        """The precision that the run began with, or the given one if it has not begun.

        From here on the process also computes with the threads that it began with. A retry may be
        given more, or another processor, and either would round differently.
        """
        if (details := self._details()) is None:
            return precision
        if details["threads"] != torch.get_num_threads():
            log.info("computing on %d threads, as before the interruption", details["threads"])
            torch.set_num_threads(details["threads"])
        return str(details["precision"])

    def restore(self, model: nn.Module, optimisers: Sequence[Adam]) -> Record:
        """Load the last epoch's state if there is a valid one; else leave all as it is."""
        if self._details() is None:
            return Record()
        arrays, details = read_bundle(self.path)
        load_weights(model, under("model", arrays))
        for index, optimiser in enumerate(optimisers):
            optimiser.load_state(under(f"optimiser.{index}", arrays))
        return Record(
            details["training"], details["validation"], details["kept_epoch"], under("kept", arrays)
        )

    def _details(self) -> dict[str, Any] | None:
        if not self.path.exists():
            return None
        _, details = read_bundle(self.path, with_arrays=False)
        return details if details["fingerprint"] == self.fingerprint else None

    def discard(self) -> None:
        self.path.unlink(missing_ok=True)
