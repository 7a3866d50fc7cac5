"""Progress of long jobs, as whole lines: several jobs share a terminal, and each has a log."""

import io
import logging
from collections.abc import Iterable
from typing import TypeVar

from tqdm import tqdm

T = TypeVar("T")
SECONDS_BETWEEN_LINES = 20


class _Lines(io.StringIO):
    def write(self, text: str) -> int:
        if text.strip():
            logging.getLogger(__name__).info(text.strip())
        return len(text)


def progress(items: Iterable[T], what: str, total: int | None = None) -> Iterable[T]:
    """Pass the items through, with a line now and then once the work proves slow."""
    return tqdm(
        items,
        desc=what,
        total=total,
        file=_Lines(),
        delay=SECONDS_BETWEEN_LINES,
        mininterval=SECONDS_BETWEEN_LINES,
        miniters=1,
        leave=False,
        position=0,  # or an inner loop would write codes that move a cursor
        bar_format="{desc}: {n_fmt} of {total_fmt}, {elapsed} gone, {remaining} left",
    )
