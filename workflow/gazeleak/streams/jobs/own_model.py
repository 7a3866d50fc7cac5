"""Store what a user's function makes of each segment, as a surface."""

import numpy as np

from gazeleak.arrays import Array
from gazeleak.io.errors import bad_input
from gazeleak.io.jobs import Job
from gazeleak.io.own_code import own_function
from gazeleak.io.parquet import read_metadata
from gazeleak.io.progress import progress
from gazeleak.io.sequences import read_sequences, write_sequences
from gazeleak.io.surface_files import write_surface
from gazeleak.streams.filters.defended import trace_of
from gazeleak.table.matching import as_stored

MOST_MOVING = 16  # channels of a sequence whose movement is attacked; all have their statistics
USUAL_SPEED = 15.0  # degrees a second; a sequence's mean step is scaled to that of gaze


def apply_own_model(
    job: Job, surface: dict[str, str], model: str, categorical: bool | list[str]
) -> None:
    """The function gets a segment's angles and their rate, and returns a vector or a sequence."""
    about, function = read_metadata(job.input("clean")), own_function(model)
    ids, outputs, steps = [], [], 0
    for name, segment in progress(read_sequences(job.input("clean")), "segments"):
        ids.append(name)
        outputs.append(np.atleast_1d(function(trace_of(segment, about["has_head"]), about["rate"])))
        _check(model, outputs[-1], outputs[0], bool(categorical))
        steps += len(segment)
    if outputs[0].ndim == 1:
        batch, stored = as_stored(ids, np.stack(outputs), len(outputs[0]) if categorical else 0)
        write_surface(job.output("surface"), [batch], {**surface, **stored})
        return
    width, rate = outputs[0].shape[1], about["rate"] * sum(map(len, outputs)) / steps
    moving = list(range(min(width, MOST_MOVING)))
    changes = np.abs(
        np.concatenate([np.diff(each[:, moving].astype(float), axis=0) for each in outputs])
    )
    speed = rate * float(changes[changes > 0].sum()) / max(int(np.sum(changes >= 0)), 1)
    movement = {
        "groups": [moving[i : i + 2] for i in moving[::2]],
        "degrees": USUAL_SPEED / (speed or 1),
    }
    stored = {"kind": "sequence", "rate": rate, "layout": {"shape": [width], "movement": movement}}
    write_sequences(job.output("surface"), zip(ids, outputs, strict=True), surface | stored)


def _check(model: str, output: Array, first: Array, categorical: bool) -> None:
    is_alike = output.ndim == first.ndim <= 2 and output.shape[-1] == first.shape[-1]
    if not is_alike or not output.size or output.dtype.kind not in "biuf" or np.isinf(output).any():
        cause = f"it returned {output.dtype} of shape {output.shape}"
        raise bad_input(
            model,
            cause,
            "Return finite numbers or NaN, as (values,) or (steps, values), always as wide",
        )
    if categorical and output.ndim == 2:
        cause = "a sequence of tokens cannot be a surface here"
        raise bad_input(model, cause, "Audit them as a table, with --categorical and --window")
    if output.dtype.kind in "iu" and not categorical:
        cause = "it returns whole numbers, as tokens would be"
        raise bad_input(model, cause, "Set categorical: true, or return floats")
