"""Lists of numbers that were printed into one cell, as `[1, 2]`, `[1 2]` or `(1, 2)`."""

import re

import numpy as np

from gazeleak.arrays import FloatArray
from gazeleak.io.errors import bad_input
from gazeleak.io.tables import MISSING, Table

# NumPy and torch wrap a list, or each of its numbers, in the name of its type.
# A lone number in round brackets is an accountant's negative one.
OPENING = re.compile(r"(tensor|array)\(|\[|\(.*,")
WRAPPING = re.compile(
    r"tensor|array|np\.[a-z]+[0-9]*|(dtype|device|grad_fn|requires_grad)=[^,)]*|[()\[\],;]"
)


def holds_lists(table: Table, column: str) -> bool:
    first = next((cell for cell in table.columns[column] if cell.casefold() not in MISSING), "")
    return bool(OPENING.match(first)) and any(map(str.isdecimal, first))


def read_lists(table: Table, column: str) -> FloatArray:
    """(rows, width), with NaN for a row that has no list."""
    rows = [
        [] if cell.casefold() in MISSING else WRAPPING.sub(" ", cell).split()
        for cell in table.columns[column]
    ]
    width = next(filter(None, map(len, rows)), 0)
    for row, parts in enumerate(rows):
        if "..." in parts:
            cause = "its list was cut short with '...' when it was printed"
            raise bad_input(table.where(row, column), cause, "Save the arrays with .tolist()")
        if parts and not OPENING.match(table.columns[column][row]):
            cause = "it holds no list, though an earlier row does"
            raise bad_input(table.where(row, column), cause, "Write each row's numbers alike")
        if len(parts) not in (0, width):
            cause = f"its list has {len(parts)} numbers, and the first has {width}"
            raise bad_input(table.where(row, column), cause, "Give every row as many")
    values = np.full((len(rows), width), np.nan)
    for row, parts in enumerate(rows):
        try:
            values[row] = [np.nan if p.casefold() in MISSING else float(p) for p in parts] or np.nan
        except ValueError:
            values[row] = np.inf
        if np.isinf(values[row]).any():
            cause = "its list holds something other than finite numbers"
            raise bad_input(table.where(row, column), cause, "Correct the cell")
    return values
