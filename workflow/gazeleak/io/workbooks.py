"""An xlsx workbook's sheets as rows of text, which say what a spreadsheet shows."""

import datetime
import io
import re
import warnings
import zipfile
from collections.abc import Iterator
from functools import partial
from itertools import pairwise
from pathlib import Path
from typing import Any

from gazeleak.io.errors import bad_input, decoding
from gazeleak.io.sheets import MAX_CELLS, MAX_ROWS, Row, Sheet
from gazeleak.io.text import MAX_BYTES

# openpyxl says nothing of either while it streams a sheet.
MERGED = re.compile(rb'<(?:\w+:)?mergeCell ref="([A-Z]+[0-9]+:[A-Z]+[0-9]+)"')
NEVER_COMPUTED = re.compile(
    rb'<c r="([A-Z]+)([0-9]+)"(?![^>]*t="str")[^>]*><f[^>]*(?:/>|>[^<]*</f>)(?:<v ?/>|<v></v>)?</c>'
)
ROW_END, COLUMN = re.compile(rb"</(?:\w+:)?row>"), re.compile(rb' r="([A-Z]+)')
LITERAL = r'((?:"[^"]*"|\\.|-)*)'
ID_FORMAT = re.compile(f"{LITERAL}(0+){LITERAL}")
DAMAGED = "it is not an xlsx workbook, or is damaged", "Save it as xlsx or CSV"


def workbook_sheets(path: Path, data: bytes) -> list[Sheet]:
    import openpyxl  # slow to import, and the Snakefile mostly reads text

    with decoding(path, *DAMAGED), warnings.catch_warnings(action="ignore"):
        archive = zipfile.ZipFile(io.BytesIO(data))
        if sum(member.file_size for member in archive.infolist()) > MAX_BYTES:
            raise bad_input(path, "it unpacks to more than 1 GiB", "Split it, or save it as CSV")
        book = openpyxl.load_workbook(io.BytesIO(data), read_only=True, data_only=True)
    return [Sheet(partial(_rows, path, archive, sheet), sheet.title) for sheet in book.worksheets]


def _rows(path: Path, archive: zipfile.ZipFile, sheet: Any) -> Iterator[Row]:
    from openpyxl.worksheet.cell_range import CellRange

    with decoding(path, *DAMAGED):
        source = archive.read(sheet._worksheet_path)
        if sum(_row_lengths(source)) > MAX_CELLS:
            raise bad_input(path, f"it has over {MAX_CELLS:,} cells", "Split it")
        formula = NEVER_COMPUTED.search(source)
        merged: dict[int, list[CellRange]] = {}
        for span in (CellRange(name.decode()) for name in MERGED.findall(source)):
            merged.setdefault(span.min_row, []).append(span)

        sheet.reset_dimensions()  # some writers state them wrongly
        held: list[tuple[CellRange, str]] = []
        for number, row in enumerate(sheet.iter_rows(), start=1):
            if number > MAX_ROWS:
                raise bad_input(path, f"it has over {MAX_ROWS:,} rows", "Split it")
            if formula and int(formula[2]) == number:
                place = f"{path}, row {number}, column {formula[1].decode()}"
                cure = "Open the workbook in a spreadsheet and save it"
                raise bad_input(place, "its formula has never been computed", cure)
            cells = [_text(cell) for cell in row]
            if not any(cells):
                continue
            # A cell that is merged downwards stands for each of its rows.
            starting = [span for span in merged.get(number, []) if span.min_col <= len(cells)]
            held += [(span, cells[span.min_col - 1]) for span in starting]
            held = [(span, text) for span, text in held if span.max_row >= number]
            for span, text in held:
                cells += [""] * (span.min_col - len(cells))
                cells[span.min_col - 1] = text
            yield number, cells


def _row_lengths(source: bytes) -> Iterator[int]:
    """With the empty cells before each row's last one, which the file does not store."""
    from openpyxl.utils import column_index_from_string

    for before, end in pairwise([0, *(found.end() for found in ROW_END.finditer(source))]):
        last = COLUMN.match(source, source.rfind(b' r="', before, end))
        yield (
            column_index_from_string(last[1].decode()) if last else source.count(b"<c", before, end)
        )


def _text(cell: Any) -> str:
    value = cell.value
    if isinstance(value, datetime.date | datetime.time):
        return value.isoformat()
    if isinstance(value, float) and value.is_integer() and abs(value) < 2**53:
        value = int(value)
    if type(value) is int and (shape := ID_FORMAT.fullmatch(cell.number_format or "")):
        before, zeros, after = (re.sub(r'["\\]', "", part) for part in shape.groups())
        if len(zeros) > 1 or any(map(str.isalpha, before)):  # 007 and P7 are other ids than 7
            return before + str(value).zfill(len(zeros)) + after
    return "" if value is None else str(value).strip()
