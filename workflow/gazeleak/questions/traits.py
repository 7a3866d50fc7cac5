"""A trait of each person, from the cells of a column: a category or an amount."""

from dataclasses import dataclass

import pandas as pd

from gazeleak.io.errors import bad_input, some_of
from gazeleak.io.numbers import NUMBER
from gazeleak.io.tables import MISSING

FEWEST_EACH = 3  # people in a category
FEWEST_PEOPLE = 8
MOST_CODES = 5  # so few distinct whole numbers are categories


@dataclass(frozen=True)
class Trait:
    """`values` is indexed by person, and holds text for a category."""

    name: str
    values: pd.Series
    is_category: bool
    notes: list[str]


def read_trait(name: str, cells: pd.Series, people: pd.Series, is_marked: bool) -> Trait:
    """`cells` is indexed by person. `is_marked` says that it is a category, whatever it holds."""
    place, text = f"--attribute {name}", cells.astype("str").fillna("").str.strip().str.casefold()
    text = text[~text.isin(MISSING - {"none"}) & text.index.isin(people)]
    dotted = text.str.replace(",", ".")
    is_number = dotted.map(lambda cell: bool(NUMBER.fullmatch(cell))).astype(bool)
    if not is_marked and text[is_number].nunique() > MOST_CODES and not is_number.all():
        cause = f"it holds numbers, and also {some_of(text[~is_number].unique())}"
        raise bad_input(place, cause, f"Empty those cells, or give --categorical {name}")
    amounts = dotted.astype(float) if is_number.all() else None
    is_category = is_marked or amounts is None or _are_codes(amounts)
    values = text if amounts is None else amounts.map("{:g}".format) if is_category else amounts
    by_person, notes = values.groupby(level=0), []
    if len(varying := by_person.nunique().loc[lambda count: count > 1].index):
        spread = 1.0 if is_category else by_person.var().mean() / dotted.astype(float).var()
        if spread > 0.1:
            cause = f"it differs between the rows of {some_of(map(str, varying))}"
            raise bad_input(place, cause, "Give each person one value; a trait is the person's own")
        notes.append(f"The trait {name} varies a little within people, so each one's mean is used.")
    values = by_person.first() if is_category else by_person.mean()
    if is_category:
        values = values[values.map(values.value_counts()) >= FEWEST_EACH]
    if len(values) < FEWEST_PEOPLE or values.nunique() < 2:
        cause = (
            f"it needs {FEWEST_PEOPLE} people who differ in it, and {FEWEST_EACH} in each category"
        )
        raise bad_input(place, cause, "Add people, or join rare categories")
    if lacking := people.nunique() - len(values):
        notes.append(f"{lacking} people have no {name}, or a rare one, and sit out of its test.")
    return Trait(name, values, is_category, notes)


def _are_codes(amounts: pd.Series) -> bool:
    return bool(amounts.nunique() <= (2 if (amounts % 1).any() else MOST_CODES))
