"""The config of a command that reads trackers' exports, from its options."""

import re
from collections.abc import Mapping
from pathlib import Path
from typing import Any

from gazeleak.config.devices import DEVICE_NAMES
from gazeleak.config.load import load_config, load_files, merge
from gazeleak.config.schema.root import Config
from gazeleak.io.errors import bad_input, nearest

NUMBER = r"\s*([0-9]*\.?[0-9]+)\s*"
SCREEN = re.compile(f"{NUMBER}x{NUMBER},{NUMBER}x{NUMBER},{NUMBER}")


def export_config(
    configfile: Path | None = None,
    device: str | None = None,
    screen: str | None = None,
    rows: Mapping[str, str] | None = None,
) -> Config:
    """The options are laid over the file's `streams.format`."""
    changes: dict[str, Any] = {"rows": dict(rows)} if rows else {}
    if device:
        changes["device"] = name = re.sub("[ _]", "-", device.casefold())
        if name not in ("auto", "none", *DEVICE_NAMES):
            cause = f"'{device}' is none of {', '.join(DEVICE_NAMES)}"
            raise bad_input("--device", cause, f"The nearest is '{nearest(name, DEVICE_NAMES)}'")
    if screen:
        if not (found := SCREEN.fullmatch(screen.casefold())):
            cure = "Give its pixels, its size and its distance, as in 1920x1080,53x30,60"
            raise bad_input("--screen", f"'{screen}' does not describe a screen", cure)
        *pixels, width, height, distance = map(float, found.groups())
        changes["screen"] = {"pixels": pixels, "size": [width, height], "distance": distance}
    given = load_files([configfile] if configfile else []).model_dump(mode="json")
    return load_config(merge(given, {"streams": {"format": changes}}))
