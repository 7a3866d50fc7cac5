"""A file as rows of text. Each way to read it, by a delimiter or a worksheet, is a `Sheet`."""

import csv
import re
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from functools import partial
from pathlib import Path
from typing import Any

from gazeleak.io.errors import bad_input

DELIMITERS = ",;\t|"
MAX_COLUMNS = 20_000
MAX_ROWS = 20_000_000
MAX_CELLS = 128_000_000
CELLS_AT_ONCE = 512
ONE_LINE_OR_LIST = re.compile(r"[^\r\n]*|(tensor\(|array\()?\[[^\"]*[])]")
LINE = re.compile(r"[^\r\n]*(?:\r\n?|\n)|[^\r\n]+")

Row = tuple[int, list[str]]  # its number in the file, and its cells


@dataclass(frozen=True)
class Sheet:
    rows: Callable[[], Iterator[Row]]  # those that are not blank
    name: str = ""  # in a workbook
    delimiter: str = ""  # in text
    text: str = ""


class Cells(Sequence[str]):
    """A column of text that stays in Arrow, so that its numbers need never pass through Python."""

    def __init__(self, array: Any) -> None:
        self.array = array

    def __len__(self) -> int:
        return len(self.array)

    def __getitem__(self, rows: Any) -> Any:
        return Cells(self.array[rows]) if isinstance(rows, slice) else self.array[rows].as_py()

    def __iter__(self) -> Iterator[str]:
        for start in range(0, len(self), CELLS_AT_ONCE):
            yield from self.array[start : start + CELLS_AT_ONCE].to_numpy().tolist()


def text_sheets(path: Path, text: str, delimiters: str = DELIMITERS) -> list[Sheet]:
    """Sizes are counted first, since parsed cells take many times the memory of their text."""
    if len(text) > min(MAX_ROWS, MAX_CELLS):
        rows, cells = max(map(text.count, "\r\n")), max(map(text.count, delimiters))
        if rows > MAX_ROWS or rows + cells > MAX_CELLS:
            cause = f"it has over {MAX_ROWS:,} rows or {MAX_CELLS:,} cells"
            raise bad_input(path, cause, "Split it")
    return [Sheet(partial(_rows, path, text, mark), "", mark, text) for mark in delimiters]


def even_columns(sheet: Sheet, header_line: int, width: int) -> list[Cells] | None:
    """The quick way, if each line below the header is a whole row that starts with a number.

    None for any other file, which needs reading row by row.
    """
    import pyarrow as pa  # too slow to import for the Snakefile
    import pyarrow.compute as pc
    import pyarrow.csv

    if not sheet.text or '"' in sheet.text:
        return None
    names = list(map(str, range(width)))
    try:
        table = pyarrow.csv.read_csv(
            pa.BufferReader(sheet.text.encode()),
            pyarrow.csv.ReadOptions(use_threads=False, skip_rows=header_line, column_names=names),
            pyarrow.csv.ParseOptions(delimiter=sheet.delimiter, ignore_empty_lines=False),
            pyarrow.csv.ConvertOptions(column_types=dict.fromkeys(names, pa.string())),
        )
    except pa.ArrowException:
        return None
    firsts = pc.min_max(pc.ascii_ltrim(table[0], "-")).as_py()
    if not len(table) or firsts["min"] < "0" or firsts["max"][0] > "9":
        return None
    is_bare = sheet.text.isascii() and not any(c in sheet.text for c in " \t\v\f\x1c\x1d\x1e\x1f")
    return [Cells(each if is_bare else pc.utf8_trim_whitespace(each)) for each in table.columns]


def _rows(path: Path, text: str, delimiter: str) -> Iterator[Row]:
    lines = (match[0] for match in LINE.finditer(text))
    reader = csv.reader(lines, delimiter=delimiter, skipinitialspace=True)
    try:
        last_line = 0
        for row in reader:
            # NumPy breaks a long list into lines when it prints it.
            if reader.line_num > last_line + 1 and not all(map(ONE_LINE_OR_LIST.fullmatch, row)):
                raise bad_input(
                    f"{path}, row {last_line + 1}",
                    "a quote is not closed on its line, and would swallow the rows after it",
                    "Close or remove it",
                )
            last_line = reader.line_num
            cells = list(map(str.strip, row))
            if any(cells):
                yield last_line, cells
    except csv.Error as error:
        raise bad_input(
            f"{path}, row {reader.line_num}", f"it cannot be parsed ({error})", "Check its quotes"
        ) from None
