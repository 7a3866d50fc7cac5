"""GazeSplit: a gaze estimate as a released token and a residual that stays on the device."""

import numpy as np

from gazeleak import angles
from gazeleak.arrays import FloatArray, IntArray
from gazeleak.config.schema.lensless import GazeSplit


def centres(grid: GazeSplit) -> FloatArray:
    """Unit vectors (rows * columns, 3). Token 0 is lowest and leftmost; yaw runs fastest."""
    pitch = ((np.arange(grid.rows) + 0.5) / grid.rows * 2 - 1) * grid.pitch
    yaw = ((np.arange(grid.columns) + 0.5) / grid.columns * 2 - 1) * grid.yaw
    return angles.to_vectors(np.tile(yaw, grid.rows), np.repeat(pitch, grid.columns))


def tokenise(gaze: FloatArray, grid: GazeSplit) -> IntArray:
    """The bin (n,) of each gaze (n, 3). Gaze beyond the grid takes the bin at its edge."""

    def bins(angle: FloatArray, limit: float, count: int) -> IntArray:
        position = np.floor((angle + limit) / (2 * limit) * count)
        return np.asarray(np.clip(position, 0, count - 1), dtype=np.int64)

    yaw, pitch = angles.to_angles(gaze)
    return bins(pitch, grid.pitch, grid.rows) * grid.columns + bins(yaw, grid.yaw, grid.columns)


def split_gaze(gaze: FloatArray, grid: GazeSplit) -> tuple[IntArray, FloatArray, FloatArray]:
    """Tokens (n,), residuals (n, 3), and the gaze (n, 3) that is exactly centre + residual.

    Subtracting and adding back can move the last bit, so that sum is the gaze that gets stored.
    """
    unit = angles.normalise(gaze.astype(np.float64))
    tokens = tokenise(unit, grid)
    centre = centres(grid)[tokens]
    residual = unit - centre
    return tokens, residual, centre + residual
