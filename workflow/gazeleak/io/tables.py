"""The one reader of users' tables. Cells stay text until a caller asks for numbers.

It imports nothing heavy, since the Snakefile reads manifests while it is parsed.
"""

import re
import unicodedata
from collections import Counter
from collections.abc import Collection, Iterable, Sequence
from dataclasses import dataclass, replace
from itertools import islice, pairwise
from pathlib import Path

from gazeleak.io.errors import (
    InputError,
    MissingColumnError,
    bad_input,
    nearest,
    raise_all,
    some_of,
)
from gazeleak.io.headers import name_columns
from gazeleak.io.notes import named
from gazeleak.io.sheets import MAX_CELLS, MAX_COLUMNS, Row, Sheet, even_columns, text_sheets
from gazeleak.io.text import ZIP, decode, read_bytes, read_text
from gazeleak.io.workbooks import workbook_sheets

HEADER_SEARCH_ROWS = 200
MISSING = frozenset(
    {"", "nan", "-nan", "nan(ind)", "-nan(ind)", "na", "<na>", "n/a", "#n/a", "null", "none", "."}
)
LETTER = re.compile(r"[^\W\d_]")
DECIMAL = re.compile(r"[+-]?[0-9]*\.[0-9]+([eE].*)?")
SHORT_ROWS = (
    "the header names more columns than any row has, so the last are taken to be absent. If others "
    "are, the columns after them are misread: remove the absent ones' names from the header"
)
SPLIT_NUMBERS = (
    "No number has a decimal point: if commas mark decimals too, save it with points, or with "
    "semicolons between cells. Else give every row a cell per column"
)
CUT_ROWS = "some rows end early; they count as lost, since their cells may have shifted"
NAMELESS = "a column that has values but no name is not read"


@dataclass(frozen=True)
class Table:
    """Columns of text by normalised name, with the line of the file that each row ends on."""

    path: Path
    columns: dict[str, Sequence[str]]
    units: dict[str, str]
    lines: Sequence[int]
    doubts: Sequence[str] = ()  # about how it was read
    delimiter: str = ""

    def __len__(self) -> int:
        return len(self.lines)

    def __contains__(self, column: str) -> bool:
        """Whether the column exists and holds anything."""
        return any(self.columns.get(column, ()))

    def where(self, row: int, column: str | None = None) -> str:
        place = f"{self.path}, row {self.lines[row]}"
        return f"{place}, column '{column}'" if column else place

    def refuse(self, rows: Iterable[int], column: str | None, cause: str, cure: str) -> None:
        """Report every one of the rows, if there are any. `{}` in the cause stands for its cell."""
        cells = self.columns.get(column or "")
        raise_all(
            bad_input(self.where(row, column), cause.format(cells[row] if cells else ""), cure)
            for row in rows
        )

    def text(self, column: str) -> list[str]:
        """A column in which every cell must be filled."""
        cells = [unicodedata.normalize("NFC", cell) for cell in self.columns[column]]
        empty = (row for row, cell in enumerate(cells) if not cell)
        self.refuse(empty, column, "the cell is empty", "Fill it in, or remove the row")
        return cells

    def optional_text(self, column: str) -> list[str | None]:
        """A column whose empty cells, or all of whose cells, may be unknown."""
        cells = self.columns.get(column, [""] * len(self))
        return [unicodedata.normalize("NFC", cell) or None for cell in cells]

    def optional_names(self, column: str, missing: frozenset[str] = MISSING) -> list[str | None]:
        """Names of sessions and the like, where reading `NA` or `1.0` as new would invent one."""
        names = [
            None if name is None or name.casefold() in missing else name
            for name in self.optional_text(column)
        ]
        known = set(names)
        if twin := next((n for n in names if n and n.endswith(".0") and n[:-2] in known), None):
            raise bad_input(
                self.where(names.index(twin), column),
                f"'{twin}' and '{twin[:-2]}' may or may not be the same {column}",
                "Write each name one way",
            )
        return names

    def optional_paths(self, column: str) -> list[str]:
        """A column of file names, with forward slashes however they were written."""
        return [cell.replace("\\", "/") for cell in self.columns.get(column, [""] * len(self))]

    def paths(self, column: str) -> list[str]:
        """A column of file names in which every cell must be filled."""
        self.text(column)
        return self.optional_paths(column)

    def unused(self, known: Iterable[str]) -> list[str]:
        """The columns that a reader will ignore. A near miss of an absent column is refused."""
        known = list(known)
        absent = [name for name in known if name not in self.columns]
        ignored = [name for name in self.columns if name not in known]
        for name in ignored:
            if meant := nearest(
                name, [other for other in absent if other[0] == name[0]], cutoff=0.85
            ):
                raise bad_input(
                    f"{self.path}, column '{name}'",
                    f"there is no such column, but it looks like '{meant}'",
                    f"Rename it to '{meant}', or to something unlike it to have it ignored",
                )
        return ignored

    def notes(self, what: str, known: Iterable[str]) -> list[str]:
        """What a reader of the `known` columns must tell of this table, which it calls `what`."""
        unused = self.unused(known)
        notes = [f"These columns of {what} are not used: {named(unused)}."] if unused else []
        return notes + [f"In {what}, {doubt}." for doubt in self.doubts]


def read_table(
    path: Path,
    required: Sequence[str],
    optional: Collection[str] | None = None,
    is_log: bool = False,
) -> Table:
    """Read a table whose header is the first row that names all `required` columns.

    `optional` are the others that will be read; None means all. Rows may end before the columns
    that nobody reads. A log, which a device wrote, may be empty, and its rows may end anywhere.
    """
    data = read_bytes(path)
    is_book = data.startswith(ZIP)
    sheets = workbook_sheets(path, data) if is_book else text_sheets(path, decode(path, data))
    del data
    wanted = {*required, *(optional or ())}
    sheet, (header_line, header) = _find_header(path, sheets, required, wanted)
    names, units = name_columns(header, wanted)
    read = [name for name in names if name and (optional is None or name in wanted)]
    if twice := [name for name, count in Counter(read).items() if count > 1]:
        place = f"{path}, row {header_line}"
        raise bad_input(place, f"two columns are named '{twice[0]}'", "Remove one")

    if is_log and all(names) and (even := even_columns(sheet, header_line, len(names))):
        lines = range(header_line + 1, header_line + 1 + len(even[0]))
        return Table(path, dict(zip(names, even, strict=True)), units, lines, (), sheet.delimiter)
    # Joined files repeat their header.
    rows = [(line, row) for line, row in sheet.rows() if line > header_line and row != header]
    if not rows and not is_log:
        raise bad_input(path, "it has no rows of data", "Add some, or name another file")
    ends = {name: end for end, name in enumerate(names, start=1)}
    names = names[: max(end for name, end in ends.items() if name)]
    if is_book:  # a workbook stores no empty cell, and leaves no doubt which column one is in
        return replace(_assemble(path, names, rows), units=units)

    longest = max((len(row) for _, row in rows), default=len(names))
    least = max(ends[name] for name in (required if is_log else read))
    _check_lengths(path, sheet, rows, len(names), least, may_end=is_log and longest >= least)
    doubts = [SHORT_ROWS] if longest < len(names) else []
    if is_log:
        last_read = max(ends[name] for name in read if ends[name] <= longest)
        doubts += _lose_cut_rows(rows, last_read, len(names))
    table = _assemble(path, names[:longest], rows)
    return replace(table, units=units, doubts=[*table.doubts, *doubts], delimiter=sheet.delimiter)


def _lose_cut_rows(rows: Sequence[Row], last_read: int, width: int) -> list[str]:
    """A logger may leave out the cells that it has no value for, wherever in the row they are."""
    lengths = Counter(min(len(row), width) for _, row in rows if len(row) >= last_read)
    full = max(lengths, key=lengths.__getitem__, default=0)
    cut = [row for _, row in rows if len(row) < full and any(row[1:])]
    for row in cut:
        del row[1:]
    return [CUT_ROWS] if cut else []


def read_headerless(path: Path, names: Sequence[str], delimiter: str) -> Table:
    """Read a table that has no header, and perhaps no rows."""
    (sheet,) = text_sheets(path, read_text(path), delimiter)
    rows = list(sheet.rows())
    _check_lengths(path, sheet, rows, len(names), len(names))
    return _assemble(path, names, rows)


def _check_lengths(
    path: Path, sheet: Sheet, rows: Sequence[Row], width: int, least: int, may_end: bool = False
) -> None:
    wrong = [(n, row) for n, row in rows if (len(row) < least and not may_end) or any(row[width:])]
    cure = "Give every row a cell per column, and quote cells that hold the delimiter"
    uneven = wrong or [(line, row) for line, row in rows if least < len(row) < width]
    # Split at its decimal commas, a row may still fit under a header with columns to spare.
    if uneven and sheet.delimiter == "," and _has_split_numbers(rows):
        wrong, cure = uneven[:1], SPLIT_NUMBERS
    cause = f"cells where {width} are expected"
    raise_all(bad_input(f"{path}, row {n}", f"it has {len(row)} {cause}", cure) for n, row in wrong)


def _has_split_numbers(rows: Sequence[Row]) -> bool:
    pairs = (pair for _, row in rows for pair in pairwise(row))
    has_points = any(DECIMAL.fullmatch(cell) for _, row in rows for cell in row)
    return not has_points and any(a.lstrip("-").isdecimal() and b.isdecimal() for a, b in pairs)


def _assemble(path: Path, names: Sequence[str], rows: Sequence[Row]) -> Table:
    width = len(names)
    if width * len(rows) > MAX_CELLS:  # short rows are filled up
        raise bad_input(path, f"it has over {MAX_CELLS:,} cells", "Split it, or drop columns")
    even = (row if len(row) == width else (row + [""] * width)[:width] for _, row in rows)
    cells = list(zip(*even, strict=True)) or [()] * width
    columns: dict[str, Sequence[str]] = dict(zip(names, cells, strict=True))
    columns.pop("", None)
    first = next(i for i, name in enumerate(names) if name)  # those before it are an index
    is_lost = any(not names[i] and any(cells[i]) for i in range(first, width))
    is_lost = is_lost or any(any(row[width:]) for _, row in rows)
    return Table(path, columns, {}, [line for line, _ in rows], [NAMELESS] if is_lost else [])


def _find_header(
    path: Path, sheets: Sequence[Sheet], required: Sequence[str], wanted: Collection[str]
) -> tuple[Sheet, Row]:
    found, candidates, problems = [], list[tuple[int, int, int, list[str]]](), []
    is_wordy = bool(LETTER.search("".join(required)))  # so that rows of numbers are no header
    for sheet in sheets:
        try:
            for line, row in islice(sheet.rows(), HEADER_SEARCH_ROWS):
                if len(row) > 2 * MAX_COLUMNS:  # which leaves room for ids and labels
                    raise bad_input(path, f"it has over {MAX_COLUMNS:,} columns", "Take fewer")
                if candidates and not LETTER.search("".join(row)) and is_wordy:
                    continue
                names, _ = name_columns(row, wanted)
                count = len(set(required) & set(names))
                if count == len(set(required)) and len(row) > 1:
                    found.append((sheet, (line, row)))
                    break
                candidates.append((count, len(row), -line, names))
        except InputError as problem:
            problems.append(problem)  # under another delimiter, its quotes may pair up
        if found and sheet.delimiter:
            break
    if len(found) > 1:
        cause = f"the sheets {some_of(sheet.name for sheet, _ in found)} could each be the table"
        raise bad_input(path, cause, "Keep one, or join them")
    if found:
        return found[0]
    raise_all(problems[:1] if not candidates or max(candidates)[1] == 1 else [])
    if not candidates:
        raise bad_input(path, "it holds no table", "Give it a header and rows")
    best = max(candidates)[3]
    missing = ", ".join(f"'{name}'" for name in required if name not in best)
    cause = f"its header lacks the column {missing} (it has {some_of(best, 12)})"
    raise MissingColumnError(bad_input(path, cause, "Add or rename columns"))
