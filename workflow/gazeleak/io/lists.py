"""Lists of numbers that were printed into one cell, as `[1, 2]`, `[1 2]` or `(1, 2)`."""

import re

import numpy as np

from gazeleak.arrays import FloatArray
from gazeleak.io.errors import bad_input
from gazeleak.io.sheets import MAX_CELLS
from gazeleak.io.tables import MISSING, Table

# NumPy and torch wrap a list, or each of its numbers, in the name of its type.
# A lone number in round brackets is an accountant's negative one.
OPENING = re.compile(r"(tensor|array)\(|\[|\(.*,")
WRAPPING = re.compile(
    r"tensor|array|np\.[a-z]+[0-9]*|(dtype|device|grad_fn|requires_grad)=[^,)]*|[()\[\],;]"
)


def holds_lists(table: Table, column: str) -> bool:
    """Whether the column's first value is a list. Too many numbers in all are refused."""
    first = next((cell for cell in table.columns[column] if cell.casefold() not in MISSING), "")
    if not (OPENING.match(first) and any(map(str.isdecimal, first))):
        return False
    if len(_parts(first)) * len(table) > MAX_CELLS:
        cause = f"it has over {MAX_CELLS:,} numbers in its lists"
        raise bad_input(f"{table.path}, column '{column}'", cause, "Save them with numpy.save")
    return True


def read_lists(table: Table, column: str) -> FloatArray:
    """(rows, width), with NaN for a row that has no list."""
    width = next(filter(None, (len(_parts(cell)) for cell in table.columns[column])), 0)
    values = np.full((len(table), width), np.nan)
    for row, cell in enumerate(table.columns[column]):
        if "..." in (parts := _parts(cell)):
            cause = "its list was cut short with '...' when it was printed"
            raise bad_input(table.where(row, column), cause, "Save the arrays with .tolist()")
        if parts and not OPENING.match(cell):
            cause = "it holds no list, though an earlier row does"
            raise bad_input(table.where(row, column), cause, "Write each row's numbers alike")
        if len(parts) not in (0, width):
            cause = f"its list has {len(parts)} numbers, and the first has {width}"
            raise bad_input(table.where(row, column), cause, "Give every row as many")
        try:
            values[row] = [np.nan if p.casefold() in MISSING else float(p) for p in parts] or np.nan
        except ValueError:
            values[row] = np.inf
        if np.isinf(values[row]).any():
            cause = "its list holds something other than finite numbers"
            raise bad_input(table.where(row, column), cause, "Correct the cell")
    return values


def _parts(cell: str) -> list[str]:
    return [] if cell.casefold() in MISSING else WRAPPING.sub(" ", cell).split()
