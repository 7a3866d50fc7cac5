"""The files of a data set that comes as a folder. The Snakefile and the readers both list them."""

import re
from pathlib import Path

from gazeleak.config.readers import FRAME_READERS, RECORDING_READERS
from gazeleak.io.ordering import natural_key


def files_in(folder: Path, source: str) -> list[str]:
    """The files that a source's reader reads, without the hidden ones that macOS leaves there."""
    patterns = (FRAME_READERS | RECORDING_READERS)[source].files
    found = (path for pattern in patterns for path in folder.glob(_in_any_case(pattern)))
    names = [path.relative_to(folder) for path in found]
    shown = [name.as_posix() for name in names if not any(p.startswith(".") for p in name.parts)]
    return sorted(shown, key=natural_key)


def sidecar_of(path: Path) -> Path | None:
    """The JSON file in which BIDS names the columns of a table, if there is one."""
    sidecar = path.parent / f"{path.name.removesuffix('.tsv.gz')}.json"
    return sidecar if path.name.endswith(".tsv.gz") and sidecar.is_file() else None


def _in_any_case(pattern: str) -> str:
    """A file's extensions, which Windows often writes in capitals."""
    stem, dot, extensions = pattern.partition(".")
    return stem + dot + re.sub("[a-z]", lambda c: f"[{c[0]}{c[0].upper()}]", extensions)
