"""Which of a table's columns say whose a sample is, which are its surface, and which neither."""

import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace
from fnmatch import fnmatchcase
from pathlib import Path

import numpy as np
import pandas as pd

from gazeleak.arrays import FloatArray
from gazeleak.audit.samples import LEVELS
from gazeleak.io.errors import InputError, Problems, bad_input, nearest, raise_all, some_of
from gazeleak.io.headers import column_name
from gazeleak.io.lists import holds_lists, read_lists
from gazeleak.io.notes import named
from gazeleak.io.numbers import without_sentinels
from gazeleak.io.tables import MISSING
from gazeleak.table.cells import Cells, read_cells
from gazeleak.table.data import FEWEST_TO_JUDGE, Data, encode_tokens
from gazeleak.table.labels import gives_order, read_samples

ROLES = [*LEVELS, "frame", "time"]
TOKEN = re.compile(
    r"(.*tokens?|(.*_)?(tok|bin|cluster|category|aoi))(_?id|_index)?|tok(ens?)?_?[0-9]+"
)
ID = re.compile(
    r"(.*_)?(id|idx|index|uuid|guid|path|file|filename|name)|pid|uid|page|unnamed:?_?[0-9]*|level_0"
    r"|(subject|participant|user|row|sample|trial|frame)(id|no|number)?"
)
CLOCK = re.compile(
    r"(.*_)?(timestamp|clock|date|datetime|ticks)(_.*)?"
    r"|(t|ts|time|frame)(_?(s|ms|us|ns|sec|seconds|no|num|number))?"
)
UNNAMED = re.compile(r"unnamed:_0(_[0-9]+)?")
TIME = re.compile(r"time_(s|sec|seconds|ms|us|ns|ticks)")


@dataclass(frozen=True)
class Choice:
    """The user's say. `renamed` gives a role's column; the others hold names or patterns."""

    renamed: Mapping[str, str] = field(default_factory=dict)
    columns: Sequence[str] = ()
    include: Sequence[str] = ()
    exclude: Sequence[str] = ()
    categorical: Sequence[str] = ()
    labels: Path | None = None  # a table that gives the roles' columns
    traits: Sequence[str] = ()  # columns to infer, which are no part of the surface
    elsewhere: Sequence[str] = ()  # the columns of another table, which a pattern may be meant for

    @property
    def patterns(self) -> list[str]:
        return [*self.columns, *self.include, *self.exclude, *self.categorical]

    @property
    def surface_tokens(self) -> tuple[str, ...]:
        """What `categorical` names, apart from traits."""
        parts = (part for item in self.categorical for part in item.split(","))
        return tuple(p for p in parts if column_name(p) not in map(column_name, self.traits))


def column_names(path: Path, choice: Choice) -> list[str]:
    return _read(path, choice.renamed, choice.labels)[0].names


def read_data(path: Path, choice: Choice) -> Data:
    traits = list(dict.fromkeys(map(column_name, choice.traits)))
    cells, roles = _read(path, choice.renamed, choice.labels, traits)
    for name in traits:
        if name not in cells.names or name in roles.values():
            cure = (
                "Name a column of the table or its labels; the nearest is "
                f"'{nearest(name, cells.names)}'"
            )
            raise bad_input(
                f"{path} (--attribute)", f"'{name}' is no column, or has another role", cure
            )
    for role in choice.renamed:
        _matching([column_name(choice.renamed[role])], cells.names, path, f"--{role}")
    rest = [name for name in cells.names if name not in (*roles.values(), *traits)]
    # What pandas and readr call a column without a name is an index, whatever pattern fits it.
    spelt_out = {
        column_name(n) for item in [*choice.columns, *choice.include] for n in item.split(",")
    }
    unnamed = [name for name in rest if name not in spelt_out and _is_unnamed(cells, name)]
    rest = [name for name in rest if name not in unnamed]
    wanted = _matching(choice.columns, rest, path, "--columns", choice.elsewhere)
    if choice.columns and not wanted:
        raise bad_input(f"{path} (--columns)", "none of them is in this table", "Name its own too")
    tokens = _matching(choice.surface_tokens, rest, path, "--categorical", choice.elsewhere)
    excluded = _matching(choice.exclude, cells.names, path, "--exclude", choice.elsewhere)
    is_named = {*wanted, *_matching(choice.include, rest, path, "--include", choice.elsewhere)}
    is_named |= set(tokens) if list(choice.categorical) != ["*"] else set()
    timed = [name for name in rest if TIME.fullmatch(name) and name not in is_named | set(excluded)]
    if (
        len(timed) == 1
        and not {"frame", "time"} & set(roles)
        and gives_order(cells, roles, timed[0])
    ):
        roles["time"] = rest.pop(rest.index(timed[0]))

    # A misspelt session would become a feature, and the protocol that needs it would be lost.
    absent = [role for role in ROLES if role not in roles and role not in cells.names]
    for name in set(rest) - is_named - set(excluded):
        meant = nearest(re.sub(r"_?(id|name|no|num|number)$|s$", "", name), absent[:], cutoff=0.85)
        if meant in LEVELS:
            cure = f"Use --{meant} {name}, or --exclude {name}"
            raise bad_input(f"{path}, column '{name}'", f"it looks like '{meant}'", cure)

    samples, notes = read_samples(cells, roles)
    notes += [f"In the table, {doubt}." for doubt in cells.table.doubts]
    numbers: dict[str, FloatArray] = {}
    categories, left_out, problems = [], [], Problems()
    for name in rest:
        if name in excluded or (wanted and name not in is_named):
            continue
        if name not in is_named and _is_id_or_clock(cells, name, samples):
            left_out.append(name)
        elif name in tokens or (
            TOKEN.fullmatch(name) and _is_whole(cells, name) and _repeats(cells, name)
        ):
            categories.append(name)
        else:
            with problems.kept():
                numbers[name] = _numbers(cells, name)
    raise_all(problems)
    if left_out:
        notes.append(f"Left out as ids or clocks, until --include names them: {named(left_out)}.")
    if whole := [name for name, values in numbers.items() if not np.any(np.nan_to_num(values) % 1)]:
        notes.append(f"Read as amounts, until --categorical marks them as tokens: {named(whole)}.")
    if not numbers and not categories:
        cause = f"no column is left to audit (it has {some_of(cells.names, 12)})"
        raise bad_input(path, cause, "Name some with --columns")
    used = {role: [name] for role, name in roles.items()}
    unused = [name for name in rest if name not in numbers and name not in categories]
    used |= {"numbers": list(numbers), "tokens": categories, "left out": unused}
    data = replace(_surface(cells, samples, categories, list(numbers)), notes=notes)
    if not wanted:
        left_out += [n for n in unnamed if n not in excluded and not _counts_rows(cells, n)]
    amounts = [name for name in left_out if cells.numbers_or_none(name) is not None]
    words = [name for name in left_out if name not in amounts and _text_repeats(cells, name)]
    return replace(
        data,
        traits={n: pd.Series(cells.as_text(traits).columns[n], samples["person"]) for n in traits},
        columns={use: names for use, names in used.items() if names},
        restored=_surface(cells, samples, [*categories, *words], [*numbers, *amounts])
        if amounts or words
        else None,
    )


def read_like(path: Path, choice: Choice, data: Data) -> Data:
    """Another table of the surface that `data` holds, with its columns read in the same way."""
    cells, roles = _read(path, choice.renamed)
    tokens, numbers = (list(data.columns.get(use, [])) for use in ("tokens", "numbers"))
    if missing := [name for name in [*tokens, *numbers] if name not in cells.names]:
        cure = "Give it every column that is audited, or --exclude those"
        raise bad_input(path, f"it lacks the audited columns {some_of(missing)}", cure)
    return _surface(cells, read_samples(cells, roles)[0], tokens, numbers)


def _read(
    path: Path, renamed: Mapping[str, str], labels: Path | None = None, traits: Sequence[str] = ()
) -> tuple[Cells, dict[str, str]]:
    """The cells, and the column of each role. Beside a frame, a time is no role unless named."""
    names = {role: column_name(renamed.get(role, role)) for role in ROLES}
    cells = read_cells(path, names["person"], labels, [*names.values(), *traits])
    roles = {role: name for role, name in names.items() if name in cells.names}
    if "frame" in roles and "time" not in renamed:
        roles.pop("time", None)
    return cells, roles


def _surface(
    cells: Cells, samples: pd.DataFrame, tokens: Sequence[str], numbers: Sequence[str]
) -> Data:
    lists = {name: _tokens(cells, name) for name in tokens}
    spellings, codes = encode_tokens([column for own in lists.values() for column in own])
    amounts = {name: _numbers(cells, name).reshape(len(samples), -1) for name in numbers}
    names = [name for name, own in lists.items() for _ in own]
    names += [name for name, own in amounts.items() for _ in range(own.shape[1])]
    values = np.column_stack([*codes, *amounts.values()])
    columns = {"tokens": tokens, "numbers": numbers}
    return Data(samples, values, len(codes), columns, names=names, spellings=spellings)


def _counts_rows(cells: Cells, name: str) -> bool:
    """Whether it is an index as pandas saves one: whole numbers, none of them twice."""
    values = cells.numbers_or_none(name)
    return values is not None and _is_whole(cells, name) and len(np.unique(values)) == len(values)


def _text_repeats(cells: Cells, name: str) -> bool:
    column = cells.table.columns[name]
    return len(set(column)) <= len(column) / 2


def _is_unnamed(cells: Cells, name: str) -> bool:
    """`...1` is only ever the first column. Elsewhere it was `-1` or `_1`."""
    is_readr = name == "_1" and name == cells.names[0] and _is_whole(cells, name)
    return is_readr or bool(UNNAMED.fullmatch(name))


def _matching(
    given: Sequence[str],
    names: Sequence[str],
    path: Path,
    option: str,
    elsewhere: Sequence[str] = (),
) -> list[str]:
    found: set[str] = set()
    for pattern in (column_name(part) for item in given for part in item.split(",")):
        matches = {n for n in (*names, *elsewhere) if n == pattern or fnmatchcase(n, pattern)}
        if not matches:
            cure = f"The nearest is '{nearest(pattern, names)}'"
            raise bad_input(f"{path} ({option})", f"no column to use matches '{pattern}'", cure)
        found |= matches
    return [name for name in names if name in found]


def _numbers(cells: Cells, name: str) -> FloatArray:
    if name not in cells.floats and holds_lists(cells.table, name):
        return read_lists(cells.table, name)  # which says what is wrong with them
    try:
        return without_sentinels(cells.numbers(name))
    except InputError as error:
        advice = f"If it holds tokens, use --categorical {name}; to ignore it, --exclude {name}."
        raise InputError(f"{error.lines[0]} {advice}") from None


def _is_whole(cells: Cells, name: str) -> bool:
    """Whether it holds text or whole numbers, as a column of tokens would."""
    values = cells.numbers_or_none(name)
    return values is None or not np.any(np.nan_to_num(values) % 1)


def _repeats(cells: Cells, name: str) -> bool:
    """An attacker learns nothing from tokens that it has never seen, but may from amounts."""
    values = cells.numbers_or_none(name)
    if values is None:
        return True
    distinct = max(len(np.unique(column)) for column in np.atleast_2d(values.T))
    return distinct <= max(len(values) / 2, FEWEST_TO_JUDGE)


def _is_id_or_clock(cells: Cells, name: str, samples: pd.DataFrame) -> bool:
    is_id = ID.fullmatch(name) and not TOKEN.fullmatch(name) and _is_whole(cells, name)
    return bool(is_id or CLOCK.fullmatch(name) or _is_clock(cells, name, samples))


def _is_clock(cells: Cells, name: str, samples: pd.DataFrame) -> bool:
    """Whether it rises with every row, in the file's order or through every recording."""
    values = cells.numbers_or_none(name)
    if values is None or values.ndim > 1 or len(values) < FEWEST_TO_JUDGE:
        return False
    if np.all(np.diff(values) > 0):
        return True
    order = samples["frame"].argsort(kind="stable").to_numpy()
    if "unit" not in samples:
        samples["unit"] = samples.groupby(list(LEVELS), dropna=False).ngroup()
    order = order[np.argsort(samples["unit"].to_numpy()[order], kind="stable")]
    steps = np.diff(values[order])[np.diff(samples["unit"].to_numpy()[order]) == 0]
    return len(steps) >= FEWEST_TO_JUDGE and bool(np.all(steps >= 0) and np.mean(steps > 0) > 0.9)


def _tokens(cells: Cells, name: str) -> list[list[str]]:
    """One column of tokens, or several from lists. A missing one is a category, and 7.0 is 7."""
    place, is_text = f"{cells.table.path}, column '{name}'", name in cells.table.columns
    is_printed = is_text and holds_lists(cells.table, name)
    if not (is_printed and _text_repeats(cells, name)):  # as a grid's cell, (3, 5), is one token
        if is_printed and any("." in cell for cell in cells.table.columns[name]):
            cause = "it is marked as tokens, but holds lists of fractions"
            raise bad_input(place, cause, "Mark only the tokens")
        if not _is_whole(cells, name) and not _repeats(cells, name):
            cause = "it is marked as tokens, but holds fractions that hardly repeat"
            raise bad_input(place, cause, "Mark only the tokens")
        if name in cells.floats:
            return [list(map(str, each)) for each in np.atleast_2d(cells.floats[name].T).tolist()]
    text = ("" if cell.casefold() in MISSING else cell for cell in cells.table.columns[name])
    return [[re.sub(r"^(-?[0-9]+)[.,]0+$", r"\1", cell) for cell in text]]
