"""Which attacks to make on a surface, and with what settings."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass

import torch

from gazeleak.audit.views import Step
from gazeleak.config.schema.audit import Attackers
from gazeleak.training.resume import Checkpoint


@dataclass(frozen=True)
class AttackPlan:
    """Probes are trained with every seed, and the panel with the first."""

    attackers: Sequence[str]
    seeds: Sequence[int]
    settings: Attackers
    view: Sequence[Step] = ()
    device: str | torch.device = "cpu"
    split_seed: int | None = None  # if given, every seed attacks this seed's folds
    window: int = 1  # frames per tile, under `tiles`
    checked: bool = False  # whether to look for copies, and to plant a signal
    precision: str = "float32"  # the config's key of that name
    checkpoint: Callable[[str], Checkpoint | None] = lambda _: None  # for a slow attacker, by name

    @property
    def split_seeds(self) -> Sequence[int]:
        return self.seeds if self.split_seed is None else [self.split_seed] * len(self.seeds)
