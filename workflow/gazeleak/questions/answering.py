"""An audit, with the answers to whichever further questions were asked of it."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace

import numpy as np
import pandas as pd

from gazeleak.audit.statistics.notes import notes_table
from gazeleak.audit.statistics.projection import MOST_TIMES
from gazeleak.config.surfaces import LOGGED
from gazeleak.io.errors import bad_input
from gazeleak.io.surface_files import Surface
from gazeleak.questions import attributes
from gazeleak.questions.explaining import explain, groups_of
from gazeleak.questions.subjects import Samples, Subject
from gazeleak.questions.traits import read_trait
from gazeleak.table.auditing import ABOUT, Audit, Options
from gazeleak.table.data import prepare
from gazeleak.table.recordings import target_of


@dataclass(frozen=True)
class Questions:
    """`groups` names sets of columns to explain. `categories` are traits to take as such."""

    explain: bool = False
    groups: Mapping[str, Sequence[str]] = field(default_factory=dict)
    categories: Sequence[str] = ()


def answer(subject: Subject, options: Options, questions: Questions) -> Audit:
    """The subject's traits are inferred too. Every question is checked before any attack."""
    people = subject.gallery["person"]
    traits = [
        read_trait(n, cells, people, n in questions.categories)
        for n, cells in subject.traits.items()
    ]
    most = MOST_TIMES * people.nunique()
    if options.population is not None and not 2 <= options.population <= most:
        cause = (
            f"{options.population:,} is not from 2 to {most:,}, which is {MOST_TIMES} times the "
            "gallery"
        )
        raise bad_input("--population", cause, "Ask for fewer, or record more people")
    if questions.groups and not isinstance(subject, Samples):
        raise bad_input("--group", "recordings have no columns to group", "Leave it out")
    if isinstance(subject, Samples):
        groups_of(subject.data, questions.groups)

    audit = subject.audit(options)
    if questions.explain or questions.groups:
        audit = replace(audit, columns=explain(subject, questions.groups, audit.verdict, options))
    if traits:
        surface, samples = _features(subject)
        settings = audit.verdict.window, subject.config.statistics
        rows = [
            row for t in traits for row in attributes.attribute_rows(surface, samples, t, *settings)
        ]
        told = notes_table([note for trait in traits for note in trait.notes], []).assign(**ABOUT)
        table = pd.DataFrame(rows, columns=attributes.COLUMNS).assign(**ABOUT)
        audit = replace(
            audit, attributes=table, notes=pd.concat([audit.notes, told], ignore_index=True)
        )
    return audit


def _features(subject: Subject) -> tuple[Surface, pd.DataFrame]:
    """A segment of a stream stands as its statistics, and as what the dynamics attacker sees."""
    if isinstance(subject, Samples):
        prepared = prepare(subject.data)
        return prepared.surface, prepared.samples
    target = target_of(subject.index, subject.config, LOGGED)
    assert target.motion is not None
    values = np.hstack([target.surface.values, target.motion])
    return Surface(target.surface.ids, values, {"kind": "vector"}), subject.index.samples
