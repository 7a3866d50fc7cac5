"""Which rows of an export are one person's gaze, and in which of them the eye was tracked."""

import unicodedata
from dataclasses import replace
from itertools import compress

import numpy as np

from gazeleak.arrays import BoolArray
from gazeleak.config.schema.streams import StreamFormat
from gazeleak.io.errors import bad_input, some_of
from gazeleak.io.headers import column_name
from gazeleak.io.numbers import FALSE, NUMBER, TRUE, read_flags, read_numbers
from gazeleak.io.tables import MISSING, Table

PEOPLE = ["person", "participant", "participant_name", "participant_id", "subject", "subject_id"]
UNREAD_VALIDITY = "a column seems to hold validity, but streams.format.valid does not name it"
MOSTLY_INVALID = (
    "most rows are marked as lost; if streams.format.valid names a column that marks the lost "
    "ones, set valid_codes: [false], and otherwise check its codes"
)


def chosen_rows(table: Table, layout: StreamFormat) -> Table:
    """The rows that `layout.rows` lets through. They must all be one person's."""
    for name, wanted in layout.rows.items():
        if (column := column_name(name)) in table.columns and len(table):
            cells = table.columns[column]
            fitting = {c for c in set(cells) if c and plain_label(wanted) in ("*", plain_label(c))}
            if not fitting:
                cause = f"no row holds '{wanted}' (it has {some_of(sorted(set(cells)))})"
                raise bad_input(f"{table.path}, column '{column}'", cause, "Name one that it has")
            kept = [cell in fitting for cell in cells]
            columns = {key: list(compress(each, kept)) for key, each in table.columns.items()}
            table = replace(table, columns={**columns}, lines=list(compress(table.lines, kept)))
    for column in [column_name(layout.person)] if layout.person else PEOPLE:
        people = {
            cell for cell in set(table.columns.get(column, ())) if cell.casefold() not in MISSING
        }
        if len(people) > 1:
            raise bad_input(
                f"{table.path}, column '{column}'",
                f"it holds {len(people)} people ({some_of(sorted(people))})",
                f"Write a file for each, with gazeleak convert and --rows {column}=NAME",
            )
    return table


def tracked(table: Table, layout: StreamFormat, doubts: list[str]) -> BoolArray:
    """The rows that are marked neither as invalid nor as a blink."""
    is_valid = np.ones(len(table), bool)
    if layout.valid and (column := column_name(layout.valid)) in table:
        is_valid = _valid(table, column, layout)
        if is_valid.mean() < 0.5:
            doubts.append(MOSTLY_INVALID)
    elif layout.valid and any(
        ("valid" in name or "confidence" in name) and name in table for name in table.columns
    ):
        doubts.append(UNREAD_VALIDITY)
    if layout.blink and (column := column_name(layout.blink)) in table:
        is_valid &= [
            cell.casefold() in MISSING or _code(cell) == 0 for cell in table.columns[column]
        ]
    return is_valid


def _valid(table: Table, column: str, layout: StreamFormat) -> BoolArray:
    cells = table.columns[column]
    if layout.min_confidence is not None:
        return read_numbers(table, column) >= layout.min_confidence
    if layout.valid_codes:
        codes = {_code(str(code)) for code in layout.valid_codes}
        accepted = {cell for cell in set(cells) if _code(cell) in codes}
        return np.array([cell in accepted for cell in cells], bool)
    cure = "List the codes that mean valid in streams.format.valid_codes, or set min_confidence"
    return read_flags(table, column, cure)


def plain_label(text: str) -> str:
    """A label without what typing adds to it: case, spacing, wide letters and a full stop."""
    return (
        " ".join(unicodedata.normalize("NFKC", text).casefold().split()).removesuffix(".") or text
    )


def _code(cell: str) -> float | str:
    """`31.0` is 31, and `FALSE` is 0."""
    if (plain := plain_label(cell)) in TRUE | FALSE:
        return float(plain in TRUE)
    return float(number) if NUMBER.fullmatch(number := plain.replace(",", ".")) else plain
