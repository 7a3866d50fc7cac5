"""The two ways in which work stops without a fault of gazeleak's."""

import difflib
import errno
import re
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from pathlib import Path

BAD_INPUT_EXIT = 2
ERROR_MARK = "gazeleak: error: "
BUDGET_MARK = "gazeleak: budget: "
BUDGET_EXITS = {"over": 3, "undecided": 4}  # the worst first
VERDICT_WORDS = {"over": "OVER", "undecided": "CANNOT TELL", "under": "UNDER"}
SHOWN_PROBLEMS = 10


class InputError(Exception):
    """Bad input. It is shown without a traceback, so its text must stand alone.

    It has a line for each problem. Its text shows the first few, and `lines` holds them all.
    """

    @property
    def lines(self) -> list[str]:
        return [line for text in self.args for line in str(text).splitlines()]

    def shown(self, most: int = SHOWN_PROBLEMS) -> list[str]:
        lines = self.lines
        return [*lines[:most], f"... and {len(lines) - most} more."] if lines[most:] else lines

    def __str__(self) -> str:
        return "\n".join(self.shown())

    def within(self, where: str) -> "InputError":
        """This error, for a file that is named at `where`."""
        return InputError(*(f"{where}: {line}" for line in self.lines))


class MissingColumnError(InputError):
    """A table lacks a column that was asked for, and may be readable under another mapping."""


class UnsupportedError(Exception):
    """Valid data that cannot support this work. The text is stored in place of the result."""


def bad_input(where: str | Path, cause: str, cure: str) -> InputError:
    """An error that names the place (file, and row or key), the cause and the cure."""
    return InputError(f"{where}: {cause}. {cure}.")


def raise_all(problems: Iterable[InputError]) -> None:
    """Report several problems at once, if there are any."""
    if lines := dict.fromkeys(line for problem in problems for line in problem.lines):
        raise InputError(*lines)


class Problems(list[InputError]):
    """The errors of checks that do not depend on each other, kept for `raise_all`."""

    @contextmanager
    def kept(self) -> Iterator[None]:
        try:
            yield
        except InputError as problem:
            self.append(problem)


@contextmanager
def decoding(path: Path, cause: str, cure: str) -> Iterator[None]:
    """Report whatever a library raises on a damaged file as bad input, in its words too."""
    try:
        yield
    except (InputError, MemoryError):
        raise
    except Exception as error:
        raise bad_input(path, f"{cause} ({' '.join(str(error).split())})", cure) from None


@contextmanager
def writing(path: Path) -> Iterator[None]:
    """Report a file or folder that the user named, and that cannot be written, as bad input."""
    try:
        yield
    except OSError as error:
        cure = "Free some space" if is_disk_full(error) else "Name another"
        raise bad_input(path, f"it cannot be written ({error.strerror})", cure) from None


def is_disk_full(error: OSError) -> bool:
    """NumPy reports a short write without an error number."""
    is_short = re.fullmatch(r"\d+ requested and \d+ written", str(error))
    return error.errno in (errno.ENOSPC, errno.EDQUOT, errno.EFBIG) or bool(is_short)


def nearest(word: str, choices: Iterable[str], cutoff: float = 0.0) -> str | None:
    """The choice that looks most like the word."""
    matches = difflib.get_close_matches(word, list(choices), n=1, cutoff=cutoff)
    return matches[0] if matches else None


def some_of(names: Iterable[str], limit: int = 5) -> str:
    """A few names for a message: 'a, b and 7 more'."""
    listed = list(names)
    rest = f" and {len(listed) - limit} more" if len(listed) > limit else ""
    return ", ".join(listed[:limit]) + rest
