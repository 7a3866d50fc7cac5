"""gazeleak's public Python: its calls, their results, and their error."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import replace
from pathlib import Path

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike

from gazeleak.audit.verdict import Verdict
from gazeleak.config.exports import export_config
from gazeleak.io.errors import InputError, bad_input
from gazeleak.protect.outputs import protect_files
from gazeleak.protect.protecting import Protection, Wishes
from gazeleak.questions.answering import Questions, answer
from gazeleak.questions.comparing import (
    Comparison,
    check_margin,
    compare_files,
    compare_subjects,
    write_comparison,
)
from gazeleak.questions.planning import StudyPlan, plan_study
from gazeleak.questions.reading import Reading, read_recordings_input
from gazeleak.questions.subjects import Samples
from gazeleak.streams.converting import convert_file
from gazeleak.table.auditing import Audit, Options
from gazeleak.table.columns import Choice
from gazeleak.table.data import Data, from_arrays
from gazeleak.table.outputs import check_folder, write_audit

__all__ = [
    "Audit",
    "Comparison",
    "InputError",
    "Protection",
    "StudyPlan",
    "Verdict",
    "audit",
    "audit_recordings",
    "compare",
    "convert",
    "plan",
    "protect",
]


def audit(
    values: ArrayLike,
    person: ArrayLike,
    *,
    session: ArrayLike | None = None,
    recording: ArrayLike | None = None,
    frame: ArrayLike | None = None,
    categorical: bool = False,
    budget: float | None = None,
    protocol: str | None = None,
    window: int = 1,
    seeds: int = 1,
    false_alarms: float = 0.01,
    background: ArrayLike | None = None,
    background_person: ArrayLike | None = None,
    background_session: ArrayLike | None = None,
    attackers: Sequence[str] = (),
    name: str = "values",
    out: str | Path | None = None,
    explain: bool = False,
    columns: Sequence[str] | None = None,
    groups: Mapping[str, Sequence[str]] | None = None,
    attributes: Mapping[str, ArrayLike] | None = None,
    population: int | None = None,
) -> Audit:
    """Measure how well `values` (samples, ...) tell whose they are, as `gazeleak audit` does.

    `person`, `session`, `recording` and `frame` have one entry per sample; without `frame`, rows
    are in time order. With `categorical`, the values are tokens. `background` holds other
    people's values, and `background_person` says whose. `attackers` names your own, each as
    module:function. `columns` names the values' columns, which `groups` then joins by name or
    pattern. `attributes` holds each trait's value for each sample.

    The other options are the command's, and files are written only if `out` names
    a folder. Bad input raises `InputError`.
    """
    labels = {"person": person, "session": session, "recording": recording, "frame": frame}
    data = from_arrays(values, labels, categorical)
    data = _described(data, columns, attributes or {})
    options = Options(budget, protocol, window, seeds, false_alarms, _listed(attackers), population)
    others = None
    if (background is None) != (background_person is None):
        raise bad_input(
            "background", "it needs both values and people", "Give background_person too"
        )
    if background is not None:
        theirs = dict.fromkeys(labels) | {
            "person": background_person,
            "session": background_session,
        }
        try:
            others = from_arrays(background, theirs, categorical)
        except InputError as error:
            raise error.within("background") from None
    if out is not None:
        check_folder(Path(out))
    result = answer(
        Samples(data, name, name, others),
        options,
        Questions(explain, {n: _listed(g) for n, g in (groups or {}).items()}),
    )
    if out is not None:
        write_audit(Path(out), result, options, {"data": f"arrays of shape {data.values.shape}"})
    return result


def audit_recordings(
    path: str | Path,
    *,
    seconds: float | None = None,
    budget: float | None = None,
    protocol: str | None = None,
    device: str | None = None,
    screen: str | None = None,
    configfile: str | Path | None = None,
    attackers: Sequence[str] = (),
    out: str | Path | None = None,
    background: str | Path | None = None,
    explain: bool = False,
    attributes: Sequence[str] = (),
    population: int | None = None,
) -> Audit:
    """Audit a manifest or a folder of gaze recordings, with the options of `gazeleak audit`."""
    if out is not None:
        check_folder(Path(out), Path(path))
    options = Options(budget, protocol, attackers=_listed(attackers), population=population)
    reading, choice = (
        Reading(seconds, device, screen, _path(configfile)),
        Choice(traits=_listed(attributes)),
    )
    read = read_recordings_input(Path(path), choice, options, _path(background), reading, _quiet)
    result = answer(read.subject, read.options, Questions(explain))
    if out is not None:
        write_audit(Path(out), result, read.options, {"recordings": Path(path).name})
    return result


def compare(
    old: ArrayLike | Path,
    new: ArrayLike | Path,
    person: ArrayLike | None = None,
    *,
    margin: float,
    session: ArrayLike | None = None,
    recording: ArrayLike | None = None,
    frame: ArrayLike | None = None,
    categorical: bool = False,
    protocol: str | None = None,
    window: int = 1,
    seconds: float | None = None,
    attackers: Sequence[str] = (),
    out: str | Path | None = None,
) -> Comparison:
    """Say whether `new` leaks more than `old`, as `gazeleak compare` does.

    Both are paths of tables or of recordings. Or both are arrays with a row for each of the same
    samples, which `person` and the other labels describe as they do for `audit`.
    """
    options, folder = Options(None, protocol, window, attackers=_listed(attackers)), _path(out)
    labels = {"person": person, "session": session, "recording": recording, "frame": frame}
    if isinstance(old, str | Path) and isinstance(new, str | Path):
        if any(label is not None for label in labels.values()):
            raise bad_input(
                "compare", "files carry their own labels", "Leave person and the others out"
            )
        choices = [Choice(categorical=["*"] if categorical else ())] * 2
        reading = Reading(seconds)
        return compare_files(
            [Path(old), Path(new)], margin, folder, choices, options, None, reading, _quiet
        )
    if person is None or isinstance(old, Path) or isinstance(new, Path):
        raise bad_input("compare", "it needs two paths, or two arrays and `person`", "Give either")
    check_margin(margin)
    if folder:
        check_folder(folder)
    before, after = (
        Samples(from_arrays(v, labels, categorical), n, n) for n, v in [("old", old), ("new", new)]
    )
    result = compare_subjects(before, after, margin, options)
    if folder:
        write_comparison(folder, "old and new", result, options, {"data": "arrays"})
    return result


def plan(
    budget: float, expected: float, *, windows: int = 20, correlation: float = 0.2
) -> StudyPlan:
    """How many people to record, as `gazeleak plan` says."""
    return plan_study(budget, expected, windows, correlation)


def convert(
    file: str | Path,
    *,
    device: str | None = None,
    screen: str | None = None,
    head: str | Path | None = None,
    rows: Mapping[str, str] | None = None,
    configfile: str | Path | None = None,
    out: str | Path | None = None,
) -> pd.DataFrame:
    """A tracker's export as a standard stream table, with the options of `gazeleak convert`.

    Its `attrs["notes"]` lists any doubts about how the export was read.
    """
    config = export_config(Path(configfile) if configfile else None, device, screen, rows)
    written, pose = (Path(path) if path else None for path in (out, head))
    table, stream = convert_file(Path(file), written, config.streams, pose)
    table.attrs["notes"] = list(stream.doubts)
    return table


def protect(
    path: str | Path,
    out: str | Path,
    *,
    filter: str | Sequence[str] = (),
    budget: float | None = None,
    seconds: float | None = None,
    max_error: float | None = None,
    max_delay: float | None = None,
    protocol: str | None = None,
    background: str | Path | None = None,
    key: str | Path | None = None,
    whole_panel: bool = False,
    device: str | None = None,
    screen: str | None = None,
    configfile: str | Path | None = None,
    attackers: Sequence[str] = (),
    progress: Callable[[str], None] | None = None,
) -> Protection:
    """Filter recordings, attack the result and export the filter, as `gazeleak protect` does.

    `progress` is called with each line that the command prints while it works.
    """
    config = export_config(_path(configfile), device, screen)
    options = Options(budget, protocol, attackers=_listed(attackers))
    wishes = Wishes(_listed(filter), max_error, max_delay, whole_panel)
    files = _path(background), _path(key)
    return protect_files(
        Path(path), Path(out), config, options, seconds, wishes, *files, progress or _quiet
    )


def _path(name: str | Path | None) -> Path | None:
    return Path(name) if name else None


def _listed(names: str | Sequence[str]) -> Sequence[str]:
    return [names] if isinstance(names, str) else names


def _quiet(_: str) -> None:
    """A call prints nothing."""


def _described(data: Data, columns: Sequence[str] | None, traits: Mapping[str, ArrayLike]) -> Data:
    if columns is not None and len(columns) != len(data.names):
        raise bad_input("columns", f"it has {len(columns)} names", f"Give {len(data.names)}")
    cells = {name: np.asarray(values, dtype=object) for name, values in traits.items()}
    for name, values in cells.items():
        if values.shape != (len(data.samples),):
            raise bad_input(
                f"attributes, '{name}'",
                f"it has the shape {values.shape}",
                "Give one for each sample",
            )
    by_person = {name: pd.Series(values, data.samples["person"]) for name, values in cells.items()}
    return replace(
        data, names=data.names if columns is None else list(map(str, columns)), traits=by_person
    )
