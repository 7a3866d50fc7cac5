"""Defences of the lensless study's stored surfaces, and the gaze that is left in each."""

from collections.abc import Callable
from contextlib import suppress
from dataclasses import dataclass, replace

import numpy as np
import pandas as pd

from gazeleak import angles, draws
from gazeleak.arrays import Array, FloatArray, IntArray
from gazeleak.audit.samples import LEVELS
from gazeleak.config.schema.lensless import GazeSplit
from gazeleak.defences import vectors
from gazeleak.defences.traces import Filter
from gazeleak.io.errors import UnsupportedError
from gazeleak.io.surface_files import Surface
from gazeleak.lensless.defences.adversarial import adapt
from gazeleak.lensless.models import encoders
from gazeleak.lensless.models.ridge import fit_ridge
from gazeleak.lensless.samples import GAZE, rows_of, training_rows
from gazeleak.lensless.surfaces.gaze_split import centres, tokenise


@dataclass(frozen=True)
class Defended:
    values: Array  # a row per sample
    gaze: FloatArray | None = None  # what a device reads from them; else a model must learn to
    note: str | None = None


@dataclass(frozen=True)
class Undefended:
    """A surface with a row per sample, in time order, and what its defences are set by."""

    samples: pd.DataFrame
    values: Array
    seed: int
    grid: GazeSplit | None = None
    recipe: Callable[[float], encoders.Recipe] | None = None  # by strength, for those that train

    @property
    def training(self) -> IntArray:
        return training_rows(self.samples, need_gaze=False)[0]


def noise(clean: Undefended, deviations: float) -> Defended:
    ids, training = clean.samples["sample_id"].tolist(), clean.values[clean.training]
    return Defended(vectors.add_noise(clean.values, training, ids, deviations, clean.seed))


def erasure(clean: Undefended, directions: float) -> Defended:
    people = clean.samples["person"].to_numpy()[clean.training]
    if len(set(people)) < 2:
        raise UnsupportedError("erasure needs two people with the role 'train'")
    training, most = clean.values[clean.training], len(set(people)) - 1
    note = f"The training people's means span {most} directions, so no more than those are erased."
    erased = vectors.erase(clean.values, training, people, int(directions))
    return Defended(erased, note=note if directions > most else None)


def rotation(clean: Undefended, degrees: float) -> Defended:
    return Defended(vectors.rotate(clean.values, degrees, clean.seed))


def adversarial(clean: Undefended, weight: float) -> Defended:
    assert clean.recipe
    return Defended(adapt(clean.values, clean.samples, weight, clean.recipe(weight)))


def bottleneck(clean: Undefended, halvings: float) -> Defended:
    assert clean.recipe
    width = max(1, round(clean.values.shape[1] / 2**halvings))
    recipe = replace(clean.recipe(halvings), architecture={"width": width})
    stored = encoders.train_gaze(recipe, clean.values, clean.samples)
    model = encoders.load_model(stored, clean.values.shape[1:])
    _, values, gaze = zip(*encoders.run_model(model, clean.values, recipe.device), strict=True)
    return Defended(np.concatenate(values), np.concatenate(gaze))


def token_grid(clean: Undefended, halvings: float) -> Defended:
    """A coarse cell takes the number of the fine one at its centre, for the clean attacker."""
    fine = clean.grid
    assert fine
    sides = {side: max(1, round(getattr(fine, side) / 2**halvings)) for side in ("rows", "columns")}
    coarse = fine.model_copy(update=sides)
    cells = tokenise(centres(fine), coarse)[clean.values]
    return Defended(tokenise(centres(coarse), fine)[cells], centres(coarse)[cells])


def filtered(clean: Undefended, strength: float, function: Filter, surface: str) -> Defended:
    """The function sees one recording at a time, in order. It sees gaze as yaw and pitch."""
    values = np.column_stack(angles.to_angles(clean.values)) if surface == "gaze" else clean.values
    runs = clean.samples.reset_index(drop=True).groupby([*LEVELS, "eye"], dropna=False)
    rows = list(runs.indices.values())
    first_ids = clean.samples["sample_id"].to_numpy()[[run[0] for run in rows]]
    parts = [
        function(values[run], strength, draws.generator(clean.seed, "defence", name))
        for run, name in zip(rows, first_ids, strict=True)
    ]
    changed: Array = np.concatenate(parts)[np.argsort(np.concatenate(rows))]
    if surface == "gaze":
        gaze = angles.to_vectors(*changed.T)
        return Defended(gaze, gaze)
    if (
        surface == "token"
        and clean.grid
        and np.isin(changed, range(len(centres(clean.grid)))).all()
    ):
        return Defended(changed, centres(clean.grid)[changed])
    return Defended(changed)


def read_gaze(samples: pd.DataFrame, defended: Defended) -> Surface | None:
    """The gallery's gaze, by a ridge regression that is fitted anew where none is given."""
    gallery, gaze = rows_of(samples, "gallery"), defended.gaze
    ids = pd.Index(samples["sample_id"].iloc[gallery])
    if gaze is not None:
        return Surface(ids, gaze[gallery], {"model": "defended"})
    if defended.values.ndim == 2:
        with suppress(UnsupportedError):
            rows = training_rows(samples, need_gaze=True)
            predict, _ = fit_ridge(defended.values, samples[GAZE].to_numpy(), *rows)
            return Surface(ids, predict(gallery), {"model": "ridge"})
    return None
