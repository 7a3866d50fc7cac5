import datetime
import zipfile

import numpy as np
import openpyxl
import pytest
from hypothesis import given
from hypothesis import strategies as st

from gazeleak.io import workbooks
from gazeleak.io.errors import InputError
from gazeleak.io.numbers import read_numbers
from gazeleak.io.tables import read_table


def book_of(*sheets):
    book = openpyxl.Workbook()
    for rows in sheets:
        sheet = book.create_sheet()
        for row in rows:
            sheet.append(row)
    return book


def table_of(folder, book):
    book.save(folder / "table.xlsx")
    return read_table(folder / "table.xlsx", ["person"])


def test_a_workbook_reads_as_it_is_shown(tmp_path):
    day = datetime.date(2026, 1, 31)
    rows = [["Study 3"], [], [None, "Person", "Yaw (deg)", "session"], [0, 7, 1.5, day], []]
    rows += [[1, 7.0, -2], [2, "NA"], [3, "Zoë", 30, "b"]]
    book = book_of([["About"], ["See the next sheet"]], rows)
    book.worksheets[2]["B4"].number_format = "000"
    book.worksheets[2].merge_cells("D4:D7")
    table = table_of(tmp_path, book)
    assert list(table.columns) == ["person", "yaw", "session"]
    assert table.text("person") == ["007", "7", "NA", "Zoë"]
    assert table.text("session") == ["2026-01-31T00:00:00"] * 3 + ["b"]
    np.testing.assert_array_equal(read_numbers(table, "yaw"), [1.5, -2, np.nan, 30])
    assert table.where(1, "yaw").endswith("table.xlsx, row 6, column 'yaw'")


@pytest.mark.parametrize(
    ("sheets", "words"),
    [
        ([[["person", "x"], ["a", 1]]] * 2, "Sheet1, Sheet2 could each be the table"),
        ([[["person", "x"], ["a", 1], ["b", "=B2+1"]]], "row 3, column B: .*never been computed"),
        ([[["person", "x"], ["a", "#DIV/0!"]]], "row 2, column 'x': '#DIV/0!' is not a number"),
        ([[["subject", "x"], ["a", 1]]], "lacks the column 'person'"),
    ],
)
def test_a_doubtful_workbook_is_refused(tmp_path, sheets, words):
    with pytest.raises(InputError, match=rf"table\.xlsx.*{words}"):
        read_numbers(table_of(tmp_path, book_of(*sheets)), "x")


def test_one_that_unpacks_to_too_much_is_refused_unread(tmp_path, monkeypatch):
    monkeypatch.setattr(workbooks, "MAX_BYTES", 10_000)
    with zipfile.ZipFile(tmp_path / "table.xlsx", "w", zipfile.ZIP_DEFLATED) as archive:
        archive.writestr("xl/sharedStrings.xml", " " * 10_001)
    with pytest.raises(InputError, match="unpacks to more"):
        read_table(tmp_path / "table.xlsx", ["person"])


@given(st.lists(st.tuples(st.text("07aë,;", min_size=1), st.floats(-1e9, 1e9)), min_size=1))
def test_whatever_openpyxl_writes_is_read_back(tmp_path_factory, rows):
    table = table_of(tmp_path_factory.mktemp("property"), book_of([("person", "x"), *rows]))
    assert table.text("person") == [person for person, _ in rows]
    np.testing.assert_allclose(read_numbers(table, "x"), [x for _, x in rows], rtol=1e-14)


def test_ids_that_differ_only_as_shown_stay_distinct(tmp_path):
    book = book_of([["person", "yaw"], *[[7, 7]] * 4])
    for row, shown in enumerate(['"P"000', "\\C0", '00"L"', '0"°"'], start=2):
        book.worksheets[1][f"A{row}"].number_format = shown
    assert table_of(tmp_path, book).text("person") == ["P007", "C7", "07L", "7"]


def test_a_far_cell_does_not_fill_up_every_row(tmp_path, monkeypatch):
    monkeypatch.setattr("gazeleak.io.tables.MAX_CELLS", 1000)
    book = book_of([["person", "yaw"], *[["a", 1]] * 100])
    book.worksheets[1]["XFD5"] = "stray"
    assert "no name" in table_of(tmp_path, book).doubts[0]
    book.worksheets[1]["XFD1"] = "stray"
    with pytest.raises(InputError, match="over 1,000 cells"):
        table_of(tmp_path, book)
