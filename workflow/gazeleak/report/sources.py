"""What a figure, a typeset table or the report may read: a study's tables and examples."""

from collections.abc import Iterable
from pathlib import Path
from typing import Any

import pandas as pd

from gazeleak.arrays import Array
from gazeleak.io.results import caveats, read_csv
from gazeleak.io.tensors import read_bundle
from gazeleak.report.wording import RECORDINGS, SYNTHETIC

NOTICES = {"yes": SYNTHETIC, "recording": RECORDINGS}  # by the value of either caveat


class Sources:
    """Files by their stem. Only those that a rule declares can be read."""

    def __init__(self, paths: Iterable[Path]) -> None:
        self._paths = {path.stem: path for path in paths}

    def __contains__(self, name: str) -> bool:
        return name in self._paths

    def table(self, name: str) -> pd.DataFrame:
        return read_csv(self._paths[name])

    def examples(self, name: str) -> tuple[dict[str, Array], dict[str, Any]]:
        return read_bundle(self._paths[name])

    @property
    def notices(self) -> list[str]:
        """What anything made from these files must say of their data."""
        found: set[str] = set()
        for name, path in self._paths.items():
            if path.suffix == ".csv":
                found |= set(self.table(name)[["synthetic", "identity"]].to_numpy().ravel())
            else:
                found |= set(caveats(self.examples(name)[1]).values())
        return [text for flag, text in NOTICES.items() if flag in found]
