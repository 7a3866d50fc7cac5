"""The files of a data set that comes as a folder. The Snakefile and the readers both list them."""

import re
from pathlib import Path

from gazeleak.io.ordering import natural_key

PATTERNS = {
    "gear": ["*.csv", "*.csv.gz"],
    "eyenavgs": ["*/*.csv", "*/*.csv.gz"],
    "gazebasevr": ["*.csv", "*.csv.gz", "*/*.csv", "*/*.csv.gz"],
    "holoassist": ["*/Export_py/Eyes/Eyes_sync.txt", "*/Export_py/Head/Head_sync.txt"],
    "openeds2019": ["OpenEDS_*_userID_mapping_to_images.json"],
    "mpiigaze": [
        f"{inside}p[0-9]*/day[0-9]*.mat" for inside in ("Data/Normalized/", "Normalized/", "")
    ],
    "holoassist_annotations": ["*annotation*.json", "*annotation*.json.gz"],
}


def files_in(folder: Path, layout: str) -> list[str]:
    """Paths relative to the folder, without the hidden files that macOS leaves beside them."""
    found = (path for pattern in PATTERNS[layout] for path in folder.glob(_in_any_case(pattern)))
    names = [path.relative_to(folder) for path in found]
    shown = [name.as_posix() for name in names if not any(p.startswith(".") for p in name.parts)]
    return sorted(shown, key=natural_key)


def _in_any_case(pattern: str) -> str:
    """Its extensions, which Windows often writes in capitals."""
    stem, dot, extensions = pattern.partition(".")
    return stem + dot + re.sub("[a-z]", lambda c: f"[{c[0]}{c[0].upper()}]", extensions)
