"""Each fixed protocol has a rotated form, which evaluates all of the data in turn."""

from collections.abc import Iterable

PROTOCOLS = [
    *["blocks", "max_gap", "cross_recording", "cross_session"],
    *["random", "leave_block_out", "segments", "tiles"],
]
ROTATED = "_rotated"
LIKE_BLOCKS = ("leave_block_out", "tiles")


def is_rotated(protocol: str) -> bool:
    return protocol.endswith(ROTATED)


def fixed(protocol: str) -> str:
    return protocol.removesuffix(ROTATED)


def rotated(protocol: str) -> str:
    return ("blocks" if protocol in LIKE_BLOCKS else fixed(protocol)) + ROTATED


def both_forms(protocols: Iterable[str]) -> list[str]:
    """The protocols that the panel runs under. Tiles are not samples, so it leaves them out."""
    names = [form for name in protocols for form in (fixed(name), rotated(name))]
    return [name for name in dict.fromkeys(names) if name != "tiles"]
