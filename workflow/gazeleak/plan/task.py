"""A task: what a rule's job does, apart from the files that the rule lists."""

from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from pydantic import BaseModel

from gazeleak.plan.costs import Cost


@dataclass(frozen=True)
class Task:
    """`settings` decide the outputs. `context` does not: it says where things are, and so on."""

    address: str  # of its function within gazeleak, as module:function
    settings: Mapping[str, Any] = field(default_factory=dict)
    context: Mapping[str, Any] = field(default_factory=dict)
    cost: Cost = field(default_factory=Cost)
    reads: Collection[str] | None = None  # the names of the rule's inputs, if not all of them
    writes: Sequence[str] | None = None  # the rule's outputs, if not all, within the job's folder
    awaits: Collection[str] = ()  # inputs that must come first, but decide nothing
    imports: Sequence[str] = ()  # modules or functions that the job imports by name
    files: Sequence[Path] = ()  # templates, styles and published figures
    is_check: bool = False  # it may refuse its input, and then its earlier outputs stay
    prunable: bool = False


def pick(section: BaseModel, *keys: str) -> dict[str, Any]:
    """The slice of a config section that a job reads."""
    return {key: getattr(section, key) for key in keys}
