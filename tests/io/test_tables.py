import csv
import gzip
import io

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from gazeleak.io import sheets, text
from gazeleak.io.errors import InputError
from gazeleak.io.numbers import (
    read_counts,
    read_degrees,
    read_numbers,
    read_order,
    without_sentinels,
)
from gazeleak.io.ordering import natural_key
from gazeleak.io.tables import read_table

CLEAN = "person,yaw\n007,1.5\n7,-2.25\nNA,\nZoë,30\n"
SEMICOLONS = "person;yaw\n007;1,5\n7;-2,25\nNA;\nZoë;30\n"


def table_of(tmp_path, content, required=("person",)):
    path = tmp_path / "table.csv"
    path.write_bytes(content if isinstance(content, bytes) else content.encode())
    return read_table(path, required)


@pytest.mark.parametrize(
    "content",
    [
        CLEAN,
        SEMICOLONS,
        CLEAN.replace(",", "\t"),
        CLEAN.replace("\n", "\r\n"),
        CLEAN.replace("\n", "\r"),
        CLEAN.replace("\n", ",,\n\n"),
        CLEAN.replace("NA,", "NA,NaN"),
        CLEAN.replace("ë", "e\N{COMBINING DIAERESIS}"),
        CLEAN.replace("person,yaw", " Person , Yaw (deg)"),
        CLEAN.replace("NA,", "person,yaw\nNA,"),
        "Study 3, exported\n\n" + CLEAN,
        "person\n" + SEMICOLONS,
        ",person,yaw\n0,007,1.5\n1,7,-2.25\n2,NA,\n3,Zoë,30\n",
        CLEAN.encode("utf-8-sig"),
        CLEAN.encode("utf-16"),
        CLEAN.encode("cp1252"),
        gzip.compress(CLEAN.encode(), mtime=0),
    ],
)
def test_an_ordinary_file_reads_like_its_clean_twin(tmp_path, content):
    table = table_of(tmp_path, content)
    assert list(table.columns) == ["person", "yaw"]
    assert table.text("person") == ["007", "7", "NA", "Zoë"]
    np.testing.assert_array_equal(read_degrees(table, "yaw"), [1.5, -2.25, np.nan, 30])


@pytest.mark.parametrize(
    ("content", "words"),
    [
        ("person,yaw\na,1\n\nb,1,5\n", "row 4: it has 3 cells where 2"),
        ("person,yaw\na\n", "row 2: it has 1 cells"),
        ("person,yaw\na,1\nb,left\n", "row 3, column 'yaw': 'left' is not a number"),
        ("person,yaw\na,inf\n", "'inf' is not a number"),
        ("person,yaw\na,1_0\n", "'1_0' is not a number"),
        ("person;yaw\na;1,234\nb;5\n", "row 2, column 'yaw'.*decimals or thousands"),
        ("person;yaw\na;1,5\nb;2.5\n", "decimals or thousands"),
        ("person,yaw (px)\na,1\n", "'px' is not a unit of angle"),
        ("person,yaw,Yaw\na,1,2\n", "two columns are named 'yaw'"),
        ("subject,yaw\na,1\n", "lacks the column 'person'.*subject, yaw"),
        ("person,yaw\n", "no rows"),
        ('person,yaw,note\na,1,"x\nb,2,y\n', "row 2: a quote is not closed"),
        ("", "no table"),
        (b"PK\x03\x04", "not an xlsx workbook"),
        (b"\xd0\xcf\x11\xe0", "old or locked workbook"),
        ("person,yaw\na,1,5\nb,2,25\n", "row 2: .*commas mark decimals"),
        ("person,yaw," + "x," * 50_000, "over 20,000 columns"),
        (gzip.compress(CLEAN.encode(), mtime=0)[:-9], "cannot be read"),
    ],
    ids=lambda value: repr(value)[:40],
)
def test_an_ambiguous_file_is_refused_with_place_and_cause(tmp_path, content, words):
    with pytest.raises(InputError, match=rf"table\.csv.*{words}"):
        read_degrees(table_of(tmp_path, content), "yaw")


def test_radians_are_converted_when_the_header_says_so(tmp_path):
    table = table_of(tmp_path, "person,yaw [rad]\na,1.5707963268\n")
    assert read_degrees(table, "yaw") == pytest.approx([90])


def test_counts_must_be_whole(tmp_path):
    assert read_counts(table_of(tmp_path, "person,n\na,3.0\nb,\n"), "n", blank=-1).tolist() == [
        3,
        -1,
    ]
    for cell in ("2.5", "-1", ""):
        with pytest.raises(InputError, match=r"row 2, column 'n'.*whole number"):
            read_counts(table_of(tmp_path, f"person,n\na,{cell}\n"), "n")


def test_names_sort_as_people_expect():
    names = ["frame10", "Frame2", "7", "007", "frame1"]
    assert sorted(names, key=natural_key) == ["007", "7", "frame1", "Frame2", "frame10"]


@given(
    rows=st.lists(
        st.tuples(
            st.text("ab,;\t\"'é0 ", min_size=1).map(lambda s: f"x{s}x"), st.floats(-1e9, 1e9)
        ),
        min_size=1,
    ),
    delimiter=st.sampled_from(",;\t"),
)
def test_whatever_the_csv_module_writes_is_read_back(tmp_path_factory, rows, delimiter):
    written = io.StringIO()
    csv.writer(written, delimiter=delimiter).writerows([("person", "x"), *rows])
    table = table_of(tmp_path_factory.mktemp("property"), written.getvalue())
    assert list(zip(table.text("person"), read_numbers(table, "x"), strict=True)) == rows


@pytest.mark.parametrize("header", ["Time (ms)", "time_ms", "TIME ms", "time [ms]", "time in ms"])
def test_a_unit_may_follow_a_name_in_any_way(tmp_path, header):
    table = table_of(tmp_path, f"{header},GazeX\n1,2\n", ["time", "gaze_x"])
    assert (list(table.columns), table.units) == (["time", "gaze_x"], {"time": "ms"})


def test_columns_that_differ_only_in_brackets_or_units_stay_apart(tmp_path):
    table = table_of(tmp_path, "person,emb[0],emb[1],wait_ms,wait_s\na,1,2,3,4\n")
    assert list(table.columns) == ["person", "emb_0", "emb_1", "wait_ms", "wait_s"]


def test_rows_may_end_before_columns_that_nobody_reads(tmp_path):
    path = tmp_path / "table.csv"
    path.write_text("person,session,,remark,more\na,1,x,late\nb,2\n")
    table = read_table(path, ["person"], optional=["session"])
    assert (table.text("session"), len(table.doubts)) == (["1", "2"], 2)
    with pytest.raises(InputError, match="row 3: it has 2 cells"):
        read_table(path, ["person"], optional=["remark"])


@pytest.mark.parametrize(
    "cells",
    [
        ["10", "-1", "2.5"],
        ["frame10.png", "frame1.png", "Frame2.png"],
        ["2026-01-01T12:00:00+00:00", "2025-12-31", "2026-01-01 13:30+02:00"],
    ],
)
def test_order_comes_from_numbers_names_or_dates(tmp_path, cells):
    table = table_of(tmp_path, "person,t\n" + "".join(f"a,{cell}\n" for cell in cells))
    assert read_order(table, "t").tolist() == [2, 0, 1]


@pytest.mark.parametrize("cells", [["01/02/2024", "02/01/2024"], ["left1", "right2"], ["1", ""]])
def test_an_order_is_never_guessed(tmp_path, cells):
    table = table_of(tmp_path, "person,t\n" + "".join(f"a,{cell}\n" for cell in cells))
    with pytest.raises(InputError, match=r"row [23], column 't'.*neither a number nor a date"):
        read_order(table, "t")


def test_a_sentinel_is_missing_only_where_it_cannot_be_a_value():
    values = np.array([[0.5, -32768, 1e8 - 1], [-32768, 32000, 1e8], [1e8, -30000, 1e8 + 1]])
    expected = [[False] * 3, [True, False, False], [True, False, False]]
    assert np.isnan(without_sentinels(values)).tolist() == expected


def test_every_bad_cell_is_kept_and_ten_are_shown(tmp_path):
    with pytest.raises(InputError, match=r"row 11.*\n\.\.\. and 15 more") as refusal:
        read_numbers(table_of(tmp_path, "person,x\n" + "a,{oops}\n" * 25), "x")
    assert len(refusal.value.lines) == 25


def test_a_file_over_a_limit_is_refused_before_it_is_parsed(tmp_path, monkeypatch):
    monkeypatch.setattr(sheets, "MAX_CELLS", 1000)
    with pytest.raises(InputError, match="1,000 cells"):
        table_of(tmp_path, "person,x\n" + "a,1\n" * 501)
    monkeypatch.setattr(text, "MAX_BYTES", 1000)
    with pytest.raises(InputError, match="more than 1 GiB"):
        table_of(tmp_path, gzip.compress(b" " * 1001))


@given(content=st.one_of(st.binary(max_size=60), st.text('ab1.,;\t"\r\n-e', max_size=60)))
def test_no_file_gets_anything_but_a_table_or_a_message(tmp_path_factory, content):
    content = b"person,x\n" + (content if isinstance(content, bytes) else content.encode())
    try:
        table = table_of(tmp_path_factory.mktemp("property"), content)
        assert len(read_numbers(table, "x")) == len(table.text("person")) == len(table)
    except InputError as error:
        assert all("table.csv" in line for line in error.lines)  # noqa: PT017


def test_whole_numbers_side_by_side_are_no_decimal_comma(tmp_path):
    (tmp_path / "table.csv").write_text("path,person,session,remark\na.png,1,1\n")
    assert read_table(tmp_path / "table.csv", ["path", "person"], ["session"]).text("session") == [
        "1"
    ]
