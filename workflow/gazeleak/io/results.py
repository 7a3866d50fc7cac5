"""gazeleak's own CSV tables."""

import re
from collections.abc import Mapping
from pathlib import Path
from typing import Any

import pandas as pd

from gazeleak.io.atomic import write_text

FORMULA = r"[-=+@\t\r]"
NAMES = ["surface", "variant", "person", "session", "recording", "column", "attribute"]


def caveats(about: Mapping[str, Any]) -> dict[str, str]:
    """What every table and example carries over from its study's samples."""
    return {caveat: about[caveat] for caveat in ("identity", "synthetic")}


def write_csv(path: Path, table: pd.DataFrame) -> None:
    """Ten significant digits: more than any figure here has, and fewer than rounding reaches.

    Text that a spreadsheet would run as a formula gets an apostrophe in front.
    """
    guarded = _replace(table, rf"^('*{FORMULA})", r"'\1")
    write_text(path, guarded.to_csv(index=False, float_format="%.10g", lineterminator="\n"))


def read_csv(path: Path) -> pd.DataFrame:
    """Only an empty cell is missing; 'NA' and '007' are names like any other."""
    table = pd.read_csv(
        path, keep_default_na=False, na_values=[""], dtype=dict.fromkeys(NAMES, "str")
    )
    return _replace(table, rf"^'('*{FORMULA})", r"\1")


def _replace(table: pd.DataFrame, pattern: str, replacement: str) -> pd.DataFrame:
    edited = {}
    for name, cells in table.select_dtypes(include=["object", "str"]).items():
        texts = [cell for cell in cells.unique() if isinstance(cell, str)]
        if changes := {t: re.sub(pattern, replacement, t) for t in texts if re.match(pattern, t)}:
            edited[str(name)] = cells.replace(changes)
    return table.assign(**edited)
