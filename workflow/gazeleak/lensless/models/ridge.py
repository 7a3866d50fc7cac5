"""Ridge regression from pixels to gaze: what a linear model reads without any encoder."""

from collections.abc import Callable

import numpy as np
from scipy import linalg

from gazeleak import angles
from gazeleak.arrays import FloatArray, IntArray
from gazeleak.io.tensors import Rows

PENALTIES = (1e-5, 1e-4, 1e-3, 1e-2, 1e-1, 1.0, 10.0)  # as shares of the pixels' mean variance
BATCH = 1024


def fit_ridge(
    inputs: Rows, gaze: FloatArray, training: IntArray, validation: IntArray
) -> tuple[Callable[[IntArray], FloatArray], float]:
    """A function from rows to unit gaze, and its alpha, chosen on the validation rows."""

    def flat(rows: IntArray) -> FloatArray:
        return inputs[rows].reshape(len(rows), -1).astype(np.float64)

    def chunks(rows: IntArray) -> list[IntArray]:
        return np.array_split(rows, -(-len(rows) // BATCH))

    mean = np.sum([flat(rows).sum(axis=0) for rows in chunks(training)], axis=0) / len(training)
    mean_gaze = gaze[training].mean(axis=0)
    gram, moment = np.zeros((len(mean), len(mean))), np.zeros((len(mean), 3))
    for rows in chunks(training):
        centred = flat(rows) - mean
        gram += centred.T @ centred
        moment += centred.T @ (gaze[rows] - mean_gaze)

    def solve(alpha: float) -> Callable[[IntArray], FloatArray]:
        factor = linalg.cho_factor(gram + alpha * np.eye(len(gram)), overwrite_a=True)
        weights = linalg.cho_solve(factor, moment)
        return lambda rows: angles.normalise(
            np.concatenate([(flat(part) - mean) @ weights + mean_gaze for part in chunks(rows)])
        )

    unit = float(np.trace(gram)) / len(gram) or 1.0
    return min(
        ((solve(share * unit), share * unit) for share in PENALTIES),
        key=lambda fit: angles.angle_between(fit[0](validation), gaze[validation]).mean(),
    )
