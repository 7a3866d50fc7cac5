"""The version of the stored formats."""

from collections.abc import Mapping
from pathlib import Path

from gazeleak.io.errors import bad_input

FORMAT_VERSION = 2
VERSION_KEY = "format_version"


def check_version(path: Path, metadata: Mapping[str, object]) -> None:
    """Refuse a file that gazeleak did not write, or that a newer release wrote."""
    stored = str(metadata.get(VERSION_KEY, ""))
    if not stored.isdecimal():
        raise bad_input(
            path,
            "it has no format version, so gazeleak did not write it",
            "Delete it and run again",
        )
    if int(stored) > FORMAT_VERSION:
        raise bad_input(
            path,
            f"it has format version {stored}, and this release reads up to {FORMAT_VERSION}",
            "Upgrade gazeleak",
        )
