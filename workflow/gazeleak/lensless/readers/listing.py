"""What a reader of frames returns."""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from typing import Any

import pandas as pd

from gazeleak.lensless.samples import GAZE

TYPES = {
    **dict.fromkeys(["where", "path", "person", "session", "recording", "eye"], "str"),
    **dict.fromkeys(GAZE, "float64"),
    "page": "Int64",
    "frame": "int64",
}


@dataclass(frozen=True)
class Listing:
    """Frames as a reader found them, with `where` naming each one's place for messages."""

    frames: pd.DataFrame
    notes: list[str]
    identity: str = "person"  # or recording, where nobody knows who the people are


def frame_table(rows: Iterable[Mapping[str, Any]]) -> pd.DataFrame:
    """What a row leaves out is unknown."""
    return pd.DataFrame(list(rows), columns=list(TYPES)).astype(TYPES)
