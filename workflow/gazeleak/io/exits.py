"""Printing to the terminal, and ending a command on bad input without a traceback."""

import io
import sys
import textwrap
from collections.abc import Callable, Sequence
from typing import Any, NoReturn, TypeVar

from gazeleak.io.errors import BAD_INPUT_EXIT, ERROR_MARK, SHOWN_PROBLEMS, InputError

T = TypeVar("T")
BRIEF = "GAZELEAK_BRIEF"  # in the environment, by which `gazeleak run` asks for its own output


def escape_unprintable() -> None:
    """A name that the terminal's encoding lacks must not end a command, and change its status."""
    if isinstance(sys.stdout, io.TextIOWrapper):
        sys.stdout.reconfigure(errors="backslashreplace")


def print_paragraph(text: str) -> None:
    """Wrapped to the usual width. A path or a filter's name is never broken."""
    print(
        textwrap.fill(
            text, 100, subsequent_indent="  ", break_on_hyphens=False, break_long_words=False
        )
    )


def or_exit(function: Callable[..., T], *arguments: Any, most: int = SHOWN_PROBLEMS) -> T:
    """Call a function; if it refuses its input, say why and exit without a traceback."""
    try:
        return function(*arguments)
    except InputError as error:
        exit_with([f"{ERROR_MARK}{line}" for line in error.shown(most)])


def exit_with(lines: Sequence[str], status: int = BAD_INPUT_EXIT) -> NoReturn:
    print(*lines, sep="\n", file=sys.stderr)
    sys.exit(status)
