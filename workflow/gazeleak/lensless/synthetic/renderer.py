"""A near-infrared picture of an eye, as a headset's camera would see it.

The camera is orthographic and looks at the eye from the front, mirrored so that a look to the
right moves the pupil right. Lengths are millimetres from the eyeball's centre, with y up.
"""

import numpy as np
from scipy.ndimage import gaussian_filter, map_coordinates

from gazeleak import angles, draws
from gazeleak.arrays import Array, FloatArray
from gazeleak.lensless.synthetic.anatomy import Anatomy

PLACEMENT: draws.Traits = {
    "shift_x": (0.0, 0.9, -4.0, 4.0),
    "shift_y": (0.0, 0.7, -3.0, 3.0),
    "roll": (0.0, 2.0, -10.0, 10.0),  # degrees
    "zoom": (1.0, 0.03, 0.85, 1.15),
    "gain": (1.0, 0.07, 0.65, 1.3),
    "light_x": (0.0, 0.06, -0.3, 0.3),  # the change in brightness from centre to edge
    "light_y": (0.0, 0.06, -0.3, 0.3),
    "dilation": (1.0, 0.07, 0.7, 1.3),
}
FIELD_WIDTH = 38.0
IRIS_DEPTH = 10.5  # from the centre of rotation to the iris
CORNEA_DEPTH = 5.3  # from the centre of rotation to the cornea's centre of curvature
GLINTS = [(2.3 * np.cos(a), 1.7 * np.sin(a)) for a in np.arange(6) * np.pi / 3]
CAMERA_NOISE = 0.006


class Renderer:
    """One person's eye in one session: what stays the same is worked out once."""

    def __init__(self, anatomy: Anatomy, placement: dict[str, float], size: tuple[int, int]):
        self.anatomy, self.placement = anatomy, placement
        width, height = size
        self.pixel = FIELD_WIDTH / width / placement["zoom"]
        rows, columns = np.mgrid[:height, :width].astype(np.float32)
        right, up = columns - (width - 1) / 2, (height - 1) / 2 - rows
        cos, sin = (float(f(np.radians(placement["roll"]))) for f in (np.cos, np.sin))
        self.x = (cos * right - sin * up) * self.pixel + placement["shift_x"]
        self.y = (sin * right + cos * up) * self.pixel + placement["shift_y"] + 0.8
        across, upward = 2 * right / width, 2 * up / height
        slope = 1 + placement["light_x"] * across + placement["light_y"] * upward
        self.light = placement["gain"] * slope * (1 - 0.2 * across**2 - 0.12 * upward**2)
        self.along = self.x / anatomy.traits["half_width"]  # -1 and 1 at the eye's corners
        self.arch = np.clip(1 - self.along**2, -0.5, 1)
        grain = _sample(anatomy.skin, 0.5 - self.y / 40, 0.5 + self.x / 60)
        socket = 0.16 * np.exp(-((self.along + 1.1) ** 2) / 0.12 - (self.y / 6) ** 2)
        self.skin = anatomy.traits["skin_tone"] * (1 + grain - socket)

    def render(
        self, yaw: float, pitch: float, closure: float, dilation: float, rng: np.random.Generator
    ) -> Array:
        """An 8-bit frame (height, width)."""
        traits = self.anatomy.traits
        axis = angles.to_vectors(
            np.array(yaw + traits["kappa_yaw"]), np.array(pitch + traits["kappa_pitch"])
        )
        # The lids follow the eye up and down.
        corners = traits["slant"] * self.x - 0.8
        lower = corners - (traits["lower_lid"] - 0.8 - 0.035 * pitch) * self.arch
        rise = (traits["upper_lid"] + 0.8 + 0.11 * pitch) * (1 + traits["lid_peak"] * self.along)
        raised = corners + rise * self.arch
        upper = raised + closure * (lower - raised)
        opening = self._edge(np.minimum(upper - self.y, self.y - lower) - self.pixel / 2)
        shadow = 1 - 0.4 * np.exp(-np.maximum(upper - self.y, 0) / 1.1)
        eyeball = self._eyeball(axis, dilation) * shadow + self._glints(axis)
        image = opening * eyeball + (1 - opening) * self._lids(upper, lower, raised)
        image *= 1 - traits["lash_darkness"] * self._lashes(upper, lower, closure)
        image = gaussian_filter(image * self.light, 0.15 / self.pixel)
        image += CAMERA_NOISE * rng.standard_normal(image.shape, dtype=np.float32)
        return np.asarray(np.clip(np.rint(255 * image), 0, 255), dtype=np.uint8)

    def _edge(self, depth: FloatArray) -> FloatArray:
        """1 inside a shape and 0 outside, blended over a pixel."""
        return np.clip(depth / self.pixel + 0.5, 0, 1)

    def _eyeball(self, axis: FloatArray, dilation: float) -> FloatArray:
        traits = self.anatomy.traits
        ax, ay, az = axis.tolist()
        # Coordinates in the plane of the iris, which the camera sees foreshortened.
        dx, dy = self.x - IRIS_DEPTH * ax, self.y - IRIS_DEPTH * ay
        level = float(np.hypot(ax, az))
        v = dy / level
        u = (dx * level + v * ax * ay) / az
        radius = np.hypot(u, v)
        outer = traits["iris_radius"]
        inner = min(traits["pupil_radius"] * dilation * self.placement["dilation"], 0.75 * outer)
        depth = np.clip((radius - inner) / (outer - inner), 0, 1)  # the iris stretches like rubber
        pattern = _sample(self.anatomy.iris, depth, np.arctan2(v, u) / (2 * np.pi) + 0.5)
        collarette = 0.15 * np.exp(-(((depth - 0.3) / 0.15) ** 2))
        iris = traits["iris_tone"] * (1 + pattern + collarette - 0.3 * depth**6)
        iris += self._edge(inner - radius) * (0.04 - iris)
        caruncle = 0.25 * np.exp(-(((self.along + 0.95) / 0.12) ** 2))
        sclera = traits["sclera_tone"] * (1.08 - 0.3 * self.along**2 - caruncle)
        limbus = np.clip((outer - radius) / 0.7 + 0.5, 0, 1)
        eyeball: FloatArray = sclera + limbus * (iris - sclera)
        return eyeball

    def _glints(self, axis: FloatArray) -> FloatArray:
        """Reflections of a ring of LEDs; they move about half as far as the pupil."""
        x, y = self.x - CORNEA_DEPTH * float(axis[0]), self.y - CORNEA_DEPTH * float(axis[1])
        near = (np.abs(x) < 4) & (np.abs(y) < 4)
        spots = np.zeros_like(x)
        for gx, gy in GLINTS:
            spots[near] += 1.3 * np.exp(-((x[near] - gx) ** 2 + (y[near] - gy) ** 2) / 0.075)
        return np.asarray(spots)

    def _lids(self, upper: FloatArray, lower: FloatArray, raised: FloatArray) -> FloatArray:
        traits = self.anatomy.traits
        fade = np.clip(2 * self.arch + 0.4, 0, 1)
        crease = traits["crease_depth"] * np.exp(
            -(((self.y - raised - traits["crease"]) / 0.5) ** 2)
        )
        margin = 0.5 * np.exp(-(((self.y - upper) / 0.55) ** 2))
        rim = 0.14 * np.exp(-(((self.y - lower + 0.4) / 0.4) ** 2))
        bag = 0.07 * np.exp(-(((self.y - lower + 3.6) / 0.9) ** 2))
        lids: FloatArray = self.skin * (1 + fade * (rim - crease - margin - bag))
        return lids

    def _lashes(self, upper: FloatArray, lower: FloatArray, closure: float) -> FloatArray:
        length = self.anatomy.traits["lash_length"]
        sweep = length if closure < 0.5 else -length  # a falling lid turns its lashes down
        along = (self.along + 1) / 2
        above = _sample(self.anatomy.lashes, (self.y - upper) / sweep, along)
        below = _sample(self.anatomy.lashes, (lower - 0.7 - self.y) / (0.6 * length), 1 - along)
        return np.asarray(np.maximum(above, 0.45 * below))


def _sample(texture: FloatArray, down: FloatArray, across: FloatArray) -> FloatArray:
    """Bilinear look-up at coordinates from 0 to 1; zero outside them."""
    height, width = texture.shape
    values: FloatArray = map_coordinates(
        texture, [down * (height - 1), across * (width - 1)], order=1, prefilter=False
    )
    return values
