"""Adversarial training of a frozen embedding: keep gaze, and leave an adversary guessing."""

import numpy as np
import pandas as pd
import torch
from torch import nn
from torch.nn.functional import cross_entropy

from gazeleak import draws
from gazeleak.arrays import FloatArray, IntArray
from gazeleak.lensless.models.encoders import Recipe
from gazeleak.lensless.models.gaze_model import HEAD_GAIN, Standardise
from gazeleak.lensless.samples import GAZE, training_rows
from gazeleak.training.loop import Stopping, Task, train

HIDDEN = 256


class Game(nn.Module):
    """The adapter starts as the identity. Its scale is fixed, or shrinking would hide all."""

    def __init__(self, width: int, n_people: int) -> None:
        super().__init__()
        self.standardise, last = Standardise((width,)), nn.Linear(HIDDEN, width, bias=False)
        nn.init.zeros_(last.weight)
        self.adapter = nn.Sequential(nn.Linear(width, HIDDEN), nn.GELU(), last)
        self.mixing = nn.Parameter(torch.eye(width))
        self.scale, self.head = nn.BatchNorm1d(width, affine=False), nn.Linear(width, 3)
        self.adversary = nn.Sequential(
            nn.Linear(width, HIDDEN), nn.GELU(), nn.Linear(HIDDEN, n_people)
        )

    def forward(self, values: torch.Tensor) -> torch.Tensor:
        plain = self.standardise(values)
        adapted: torch.Tensor = self.scale(plain @ self.mixing + self.adapter(plain))
        return adapted


def adapt(values: FloatArray, samples: pd.DataFrame, weight: float, recipe: Recipe) -> FloatArray:
    """Every row adapted, in the units that it came in. Only training people are learnt from.

    The adapter's loss is the gaze error in degrees, plus `weight` times the cross-entropy of the
    adversary's answer with a blind guess.
    """
    training, validation = training_rows(samples, need_gaze=True)
    labels = np.zeros(len(samples), np.int64)
    labels[training], names = pd.factorize(samples["person"].iloc[training])
    torch.manual_seed(draws.integer_seed(recipe.seed, "adversarial"))
    game = Game(values.shape[1], len(names))
    game.standardise.fit(values, training)
    game.to(recipe.device)
    inputs, gaze, people = (
        torch.tensor(array, device=recipe.device)
        for array in (values, samples[GAZE].to_numpy(np.float32), labels)
    )
    mean_gaze = gaze[training].mean(dim=0)

    def loss(rows: IntArray) -> torch.Tensor:
        adapted = game(inputs[rows])
        predicted = nn.functional.normalize(mean_gaze + HEAD_GAIN * game.head(adapted), dim=1)
        error = torch.rad2deg((predicted - gaze[rows]).norm(dim=1).mean())
        if not game.training:  # the adversary has no name for the validation people
            return error
        # Each player's loss reaches only its own weights.
        fixed = {name: weights.detach() for name, weights in game.adversary.named_parameters()}
        guesses = torch.func.functional_call(game.adversary, fixed, adapted).log_softmax(dim=1)
        named = cross_entropy(game.adversary(adapted.detach()), people[rows])
        total: torch.Tensor = error - weight * guesses.mean() + named
        return total

    task = Task(f"adversarial training at {weight:g}", game, loss, training, validation, slow=False)
    train(task, recipe.schedule, recipe.seed, recipe.checkpoint, Stopping(keep_best=False))
    with torch.no_grad():
        return np.asarray((game(inputs) * game.standardise.sd + game.standardise.mean).cpu())
