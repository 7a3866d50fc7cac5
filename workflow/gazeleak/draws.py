"""Random draws keyed by names, so that no result depends on shard, row or job order."""

import hashlib
import json
import math
from collections.abc import Iterable

import numpy as np

from gazeleak.arrays import FloatArray

Key = str | int | None
# name: (population mean, standard deviation at strength 1, least, greatest)
Traits = dict[str, tuple[float, float, float, float]]


def digest(*keys: Key) -> str:
    """Sixteen hexadecimal digits that stand for the keys."""
    return hashlib.blake2b(json.dumps(keys).encode(), digest_size=8).hexdigest()


def integer_seed(*keys: Key) -> int:
    """A 63-bit seed for libraries that take a single integer."""
    return int(digest(*keys), 16) >> 1


def generator(*keys: Key) -> np.random.Generator:
    """A generator whose stream depends on the keys alone."""
    return np.random.default_rng(integer_seed(*keys))


def uniform_for(names: Iterable[str], *keys: Key) -> FloatArray:
    """One draw from [0, 1) per name, whatever other names are present."""
    start = json.dumps([*keys, ""]).removesuffix('""]')  # as `digest` spells them, but only once
    texts = (f"{start}{json.dumps(name)}]".encode() for name in names)
    digests = b"".join([hashlib.blake2b(text, digest_size=8).digest() for text in texts])
    return np.asarray((np.frombuffer(digests, ">u8") >> 1) / 2**63)


def standard_normal(rng: np.random.Generator, shape: tuple[int, ...]) -> FloatArray:
    """In float32, by Box and Muller's transform, which is vectorised as NumPy's method is not."""
    count = math.prod(shape)
    bits = rng.bit_generator.random_raw(-(-count // 2)).view(np.int32)
    pairs = bits.astype(np.float32).reshape(2, -1)
    radius, turn = pairs
    np.abs(radius, out=radius)
    radius += 0.5
    radius *= 2.0**-31  # from just above 0 to 1, so draws reach 6.6 deviations
    np.sqrt(-2 * np.log(radius), out=radius)
    turn *= math.pi * 2.0**-31
    cosine = np.cos(turn)
    np.multiply(radius, np.sin(turn), out=turn)
    radius *= cosine
    return pairs.ravel()[:count].reshape(shape)


def draw_traits(table: Traits, strength: float, *keys: Key) -> dict[str, float]:
    """One draw from each clipped normal distribution, its spread scaled by `strength`."""
    return {
        name: float(np.clip(mean + strength * sd * generator(*keys, name).normal(), low, high))
        for name, (mean, sd, low, high) in table.items()
    }
