"""A stored sweep: a file of the panel's results for each protocol, and one of utility by person."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

import pandas as pd

from gazeleak.audit.scores import Scores, join_scores, skipped_scores, write_scores
from gazeleak.io.parquet import write_frame

UTILITY_COLUMNS = ["protocol", "person", "value", "baseline", "weight"]  # people as codes
UNUSED = "the sweep uses another protocol"


@dataclass(frozen=True)
class Point:
    """A defence at one strength."""

    scores: Mapping[str, Sequence[Scores]]  # by protocol
    utility: pd.DataFrame = field(default_factory=lambda: pd.DataFrame(columns=UTILITY_COLUMNS))
    delay: float = 0.0
    note: str | None = None


def write_sweep(
    paths: Sequence[Path],
    points: Mapping[float, Point],
    about: Mapping[str, Any],
    protocols: Mapping[str, Mapping[str, Any]],
) -> None:
    """The last path is the utility's. A protocol's description may be a `reason` to skip it."""
    for path in paths[:-1]:
        described = protocols.get(path.stem, {"reason": UNUSED})
        if "reason" in described:
            scores = skipped_scores(described["reason"])
        else:
            parts = [
                Scores(part.rows.assign(strength=float(strength)), part.values, {})
                for strength, point in points.items()
                for part in point.scores[path.stem]
            ]
            scores = join_scores(parts, described)
        write_scores(path, scores, {**about, "protocol": path.stem})

    known = [p.utility.assign(strength=float(s)) for s, p in points.items() if len(p.utility)]
    utility = pd.concat(known) if known else pd.DataFrame(columns=[*UTILITY_COLUMNS, "strength"])
    details = {
        "delays": [[strength, point.delay] for strength, point in points.items()],
        "notes": list(dict.fromkeys(point.note for point in points.values() if point.note)),
    }
    write_frame(paths[-1], utility, {**about, **details})
