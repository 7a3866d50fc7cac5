"""A header's cells as the names and units of columns."""

import re
import unicodedata
from collections import Counter
from collections.abc import Collection, Sequence
from functools import lru_cache

BRACKETS = re.compile(r"(.*?)\s*[(\[]([^()\[\]]*)[)\]]")
BARE_UNIT = re.compile(
    r"(.+?)(?:_in)?[_/](s|secs?|seconds|ms|msec|us|\N{GREEK SMALL LETTER MU}s|ns|100ns|ticks"
    r"|(?:milli|micro|nano)seconds|deg|degrees|°|rad|radians)"
)


@lru_cache(4096)
def column_name(header: str) -> str:
    """'Gaze X (deg)' and 'gaze-x' are both 'gaze_x'."""
    bare = BRACKETS.fullmatch(header.strip())
    return _plain(bare[1] if bare else header)


def whole_name(header: str) -> str:
    """With what its brackets hold, which tells 'time(100ns)' from 'time(video)'."""
    return _plain(BRACKETS.sub(r"\1_\2", header.strip()))


def _plain(text: str) -> str:
    return re.sub(r"[\s\-.]+", "_", unicodedata.normalize("NFC", text).strip().casefold())


def name_columns(
    header: Sequence[str], wanted: Collection[str]
) -> tuple[list[str], dict[str, str]]:
    """Each cell's name, and the units by name.

    A wanted name that no cell has also answers to 'GazeX' and 'time_ms'. Cells that differ only
    in their brackets, as 'emb[0]' and 'emb[1]' do, keep those in their names.
    """
    names = [column_name(cell) for cell in header]
    counts, units = Counter(names), {}
    absent = {name.replace("_", ""): name for name in wanted if name not in counts}
    for i, (name, cell) in enumerate(zip(names, header, strict=True)):
        unit = _plain(match[2]) if (match := BRACKETS.fullmatch(cell)) else ""
        bare = BARE_UNIT.fullmatch(name)
        if unit and (whole := f"{name}_{unit}") in wanted:
            names[i], unit = whole, unit if BARE_UNIT.fullmatch(whole) else ""
        elif name.replace("_", "") in absent:
            names[i] = absent[name.replace("_", "")]
        elif bare and bare[1].replace("_", "") in absent:
            names[i], unit = absent[bare[1].replace("_", "")], bare[2]
        elif unit and counts[name] > 1 and name not in wanted:
            names[i], unit = f"{name}_{unit}", ""
        if unit:
            units[names[i]] = unit
    return names, units
