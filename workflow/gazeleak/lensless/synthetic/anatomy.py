"""What makes one synthetic eye unlike another. Lengths are millimetres."""

from dataclasses import dataclass

import numpy as np
from scipy.ndimage import gaussian_filter

from gazeleak import draws
from gazeleak.arrays import FloatArray

TRAITS: draws.Traits = {
    "half_width": (14.0, 0.8, 11.0, 17.0),
    "upper_lid": (4.9, 0.6, 2.8, 7.5),
    "lower_lid": (5.3, 0.45, 3.5, 7.5),
    "lid_peak": (-0.1, 0.12, -0.5, 0.5),
    "slant": (0.05, 0.035, -0.1, 0.2),
    "crease": (2.8, 0.7, 1.0, 5.0),
    "crease_depth": (0.25, 0.08, 0.0, 0.5),
    "iris_radius": (5.9, 0.25, 5.0, 6.8),
    "pupil_radius": (2.1, 0.3, 1.1, 3.4),
    "iris_tone": (0.33, 0.045, 0.18, 0.5),
    "sclera_tone": (0.68, 0.03, 0.55, 0.8),
    "skin_tone": (0.56, 0.04, 0.35, 0.75),
    "lash_length": (3.2, 0.6, 1.5, 4.8),
    "lash_darkness": (0.65, 0.12, 0.2, 0.95),
    "kappa_yaw": (0.0, 1.2, -5.0, 5.0),  # degrees from the visual axis to the optical axis
    "kappa_pitch": (0.0, 0.8, -4.0, 4.0),
}
IRIS_SHAPE = (24, 160)  # radius, angle
SKIN_SHAPE = (96, 144)
LASH_SHAPE = (24, 256)  # from root to tip, along the lid
LASHES = 60


@dataclass(frozen=True)
class Anatomy:
    traits: dict[str, float]
    iris: FloatArray  # relative brightness about 0
    skin: FloatArray
    lashes: FloatArray  # cover from 0 to 1


def draw_anatomy(person: str, strength: float, seed: int) -> Anatomy:
    """At strength 0 everyone has the same eye, down to its textures."""
    own_share = min(strength, 1.0)

    def noise(name: str, shape: tuple[int, ...]) -> FloatArray:
        own = draws.generator(seed, "anatomy", person, name).standard_normal(shape)
        common = draws.generator(seed, "anatomy", name).standard_normal(shape)
        mixed: FloatArray = own_share * own + np.sqrt(1 - own_share**2) * common
        return mixed

    def texture(name: str, shape: tuple[int, int], blur: float | tuple[float, float]) -> FloatArray:
        smooth = gaussian_filter(noise(name, shape), blur, mode="wrap")
        scaled: FloatArray = (smooth / smooth.std()).astype(np.float32)
        return scaled

    fibres, crypts = (
        texture("fibres", IRIS_SHAPE, (5, 0.8)),
        texture("crypts", IRIS_SHAPE, (1.5, 3)),
    )
    pores, patches = texture("pores", SKIN_SHAPE, (0.6, 1.2)), texture("patches", SKIN_SHAPE, 7)
    return Anatomy(
        traits=draws.draw_traits(TRAITS, strength, seed, "anatomy", person),
        iris=0.11 * fibres + 0.09 * crypts,
        skin=0.02 * pores + 0.025 * patches,
        lashes=_lashes(noise("lashes", (3, LASHES))),
    )


def _lashes(jitter: FloatArray) -> FloatArray:
    """Curved hairs that fan out from the lid and thin towards their tips."""
    out = np.linspace(0, 1, LASH_SHAPE[0])[:, None, None]
    along = np.linspace(-1, 1, LASH_SHAPE[1])[None, :, None]
    roots = np.linspace(-0.75, 0.85, LASHES) + 0.02 * jitter[0]
    paths = roots + (0.14 * roots + 0.03 * jitter[1]) * out**1.6
    lengths = np.clip(0.8 - 0.35 * roots**2 + 0.18 * jitter[2], 0.2, 1.0)
    hairs = np.exp(-(((along - paths) / 0.009) ** 2)) * np.sqrt(np.clip(1 - out / lengths, 0, 1))
    cover: FloatArray = np.minimum(hairs.sum(axis=2), 1).astype(np.float32)
    return cover
