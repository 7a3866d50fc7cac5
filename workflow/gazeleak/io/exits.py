"""Ending a command on bad input, with a message and no traceback."""

import io
import sys
from collections.abc import Callable, Sequence
from typing import Any, NoReturn, TypeVar

from gazeleak.io.errors import BAD_INPUT_EXIT, ERROR_MARK, SHOWN_PROBLEMS, InputError

T = TypeVar("T")


def escape_unprintable() -> None:
    """A name that the terminal's encoding lacks must not end a command, and change its status."""
    if isinstance(sys.stdout, io.TextIOWrapper):
        sys.stdout.reconfigure(errors="backslashreplace")


def or_exit(function: Callable[..., T], *arguments: Any, most: int = SHOWN_PROBLEMS) -> T:
    """Call a function; if it refuses its input, say why and exit without a traceback."""
    try:
        return function(*arguments)
    except InputError as error:
        exit_with([f"{ERROR_MARK}{line}" for line in error.shown(most)])


def exit_with(lines: Sequence[str], status: int = BAD_INPUT_EXIT) -> NoReturn:
    print(*lines, sep="\n", file=sys.stderr)
    sys.exit(status)
