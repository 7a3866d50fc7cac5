"""Gaze directions: unit vectors with x right, y up and z forward; angles in degrees."""

import numpy as np

from gazeleak.arrays import FloatArray


def to_vectors(yaw: FloatArray, pitch: FloatArray) -> FloatArray:
    """Unit vectors (..., 3) from yaw (right is positive) and pitch (up is positive)."""
    yaw, pitch = np.radians(yaw), np.radians(pitch)
    level = np.cos(pitch)
    return np.stack([level * np.sin(yaw), np.sin(pitch), level * np.cos(yaw)], axis=-1)


def to_angles(vectors: FloatArray) -> tuple[FloatArray, FloatArray]:
    """Yaw and pitch of vectors (..., 3) of any length."""
    x, y, z = np.moveaxis(vectors, -1, 0)
    return np.degrees(np.arctan2(x, z)), np.degrees(np.arctan2(y, np.hypot(x, z)))


def normalise(vectors: FloatArray) -> FloatArray:
    """Vectors (..., d) scaled to length one."""
    unit: FloatArray = vectors / np.linalg.norm(vectors, axis=-1, keepdims=True)
    return unit


def angle_between(first: FloatArray, second: FloatArray) -> FloatArray:
    """The angle between vectors (..., 3) of any length; unlike arccos, accurate near zero."""
    sine = np.linalg.norm(np.cross(first, second), axis=-1)
    angle: FloatArray = np.degrees(np.arctan2(sine, np.sum(first * second, axis=-1)))
    return angle
