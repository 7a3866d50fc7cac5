"""Secret keys in files that only their owner can read."""

import secrets
from pathlib import Path

from gazeleak.io.atomic import atomic_path

KEY_BYTES = 32


def draw_key_if_missing(path: Path) -> None:
    """Write a new key in hexadecimal, unless that file exists."""
    if not path.exists():
        with atomic_path(path) as partial:
            partial.touch(mode=0o600)
            partial.write_text(f"{secrets.token_hex(KEY_BYTES)}\n")
