"""Progress of long jobs, as whole lines: several jobs share a terminal, and each has a log."""

import io
import logging
import sys
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from typing import TypeVar

from tqdm import tqdm

T = TypeVar("T")
SECONDS_BETWEEN_LINES = 20


class _Lines(io.StringIO):
    is_printed = False  # else they are logged

    def write(self, text: str) -> int:
        if text.strip() and self.is_printed:
            print(f"  {text.strip()}", file=sys.stderr, flush=True)
        elif text.strip():
            logging.getLogger(__name__).info(text.strip())
        return len(text)


@contextmanager
def printed_progress() -> Iterator[None]:
    """Print this process's progress. A terminal gets one line that is rewritten."""
    _Lines.is_printed = True
    try:
        yield
    finally:
        _Lines.is_printed = False


def progress(items: Iterable[T], what: str, total: int | None = None) -> Iterable[T]:
    """Pass the items through, with a line now and then once the work proves slow."""
    is_live = _Lines.is_printed and sys.stderr.isatty()
    pause = 1 if is_live else SECONDS_BETWEEN_LINES
    return tqdm(
        items,
        desc=what,
        total=total,
        file=sys.stderr if is_live else _Lines(),
        delay=pause,
        mininterval=pause,
        miniters=1,
        leave=False,
        position=0,  # or an inner loop would write codes that move a cursor
        bar_format="{desc}: {n_fmt} of {total_fmt}, {elapsed} gone, {remaining} left",
    )
