"""Rotations in which some rows are missing, and changes of coordinates."""

import math
from collections.abc import Sequence

import numpy as np
from scipy.spatial.transform import Rotation

from gazeleak import angles
from gazeleak.arrays import BoolArray, FloatArray, across

DIRECTIONS = {
    **{"right": (1, 0, 0), "up": (0, 1, 0), "forward": (0, 0, 1)},
    **{"left": (-1, 0, 0), "down": (0, -1, 0), "back": (0, 0, -1)},
}
LENGTHS = (0.5, 2.0)  # of a "unit" vector or quaternion; others are zeros or sentinels


def present(values: FloatArray) -> BoolArray:
    """Which rows hold no NaN."""
    columns = np.isnan(values).reshape(len(values), math.prod(values.shape[1:]))
    return ~across(np.logical_or, columns)


def unit_or_missing(values: FloatArray) -> FloatArray:
    """Rows scaled to length one; NaN where their length shows that tracking was lost."""
    lengths = np.linalg.norm(np.clip(values, -10, 10), axis=1, keepdims=True)
    return values / np.where((lengths > LENGTHS[0]) & (lengths < LENGTHS[1]), lengths, np.nan)


def to_matrices(quaternions: FloatArray) -> FloatArray:
    """(n, 4) to (n, 3, 3)."""
    matrices, known = np.full((len(quaternions), 3, 3), np.nan), present(quaternions)
    if known.any():
        matrices[known] = Rotation.from_quat(quaternions[known].astype(np.float64)).as_matrix()
    return matrices


def to_quaternions(matrices: FloatArray) -> FloatArray:
    """(n, 3, 3) to (n, 4); NaN where a matrix is no rotation."""
    quaternions = np.full((len(matrices), 4), np.nan)
    known = np.abs(np.linalg.det(np.nan_to_num(matrices)) - 1) < 0.1
    if known.any():
        quaternions[known] = Rotation.from_matrix(matrices[known]).as_quat()
    return quaternions


def without_flips(quaternions: FloatArray) -> FloatArray:
    """Each with the sign nearest the one before: q and -q are one rotation, but halfway is none."""
    flips = np.sum(quaternions[1:] * quaternions[:-1], axis=1) < 0
    return np.asarray(quaternions * np.cumprod(np.where(np.append(False, flips), -1, 1))[:, None])


def euler_to_matrices(degrees: FloatArray, order: str) -> FloatArray:
    matrices = np.full((len(degrees), 3, 3), np.nan)
    known = (np.abs(degrees) <= 720).all(axis=1)
    if known.any():
        matrices[known] = Rotation.from_euler(order, degrees[known], degrees=True).as_matrix()
    return matrices


def basis(axes: Sequence[str]) -> FloatArray:
    """B such that B v is a file's vector, and B R B' its rotation, in our coordinates."""
    return np.array([DIRECTIONS[axis] for axis in axes], dtype=np.float64).T


def rotate(matrices: FloatArray, vectors: FloatArray) -> FloatArray:
    return np.asarray(np.einsum("nij,nj->ni", matrices, vectors))


def into_head_frame(gaze: FloatArray, frame: str, head: FloatArray) -> FloatArray:
    """Gaze (n, 3) as the headset sees it, given head-to-world matrices (n, 3, 3)."""
    if frame == "head":
        return gaze
    if frame == "level":
        heading, _ = angles.to_angles(head[:, :, 2])
        gaze = rotate(euler_to_matrices(heading[:, None], "Y"), gaze)
    return rotate(head.transpose(0, 2, 1), gaze)


def relative_to_mean(head: FloatArray) -> FloatArray:
    """Matrices (n, 3, 3) as seen from their own mean: no turn or tilt of the world shows."""
    known = present(head)
    if not known.any():
        return head
    return np.asarray(Rotation.from_matrix(head[known]).mean().as_matrix().T @ head)
