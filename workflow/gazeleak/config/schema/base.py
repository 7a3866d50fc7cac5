"""What all sections of the config share."""

import re
from typing import Annotated, Any, Literal, Self, TypeVar

from pydantic import AfterValidator, BaseModel, BeforeValidator, ConfigDict, Field, model_validator

T = TypeVar("T")


class Section(BaseModel):
    """A closed set of keys."""

    model_config = ConfigDict(
        extra="forbid", frozen=True, allow_inf_nan=False, coerce_numbers_to_str=True
    )


def _distinct(items: list[T]) -> list[T]:
    if len(set(items)) < len(items):
        raise ValueError("an entry is listed twice")
    return items


def _not_a_flag(value: Any) -> Any:
    if isinstance(value, bool):
        raise ValueError("a number is needed, not true or false")
    return value


def _window(given: Any) -> int | str:
    """A whole number of samples, or seconds in one spelling, such as 50s."""
    if found := re.fullmatch(
        r"\s*([0-9]*\.?[0-9]+)\s*(s|sec|secs|seconds?)?\s*", str(given).lower()
    ):
        amount = float(found[1])
        if amount > 0 and (found[2] or amount.is_integer()):
            return f"{amount:g}s" if found[2] else int(amount)
    raise ValueError("a whole number of samples from 1 up is needed, or seconds such as 50s")


Auto = Literal["auto"]
Number = Annotated[float, BeforeValidator(_not_a_flag)]
Whole = Annotated[int, BeforeValidator(_not_a_flag)]
Natural = Annotated[Whole, Field(ge=0)]
Count = Annotated[Whole, Field(ge=1)]
Positive = Annotated[Number, Field(gt=0)]
NonNegative = Annotated[Number, Field(ge=0)]
Fraction = Annotated[Number, Field(gt=0, lt=1)]
Strength = Annotated[NonNegative, Field(le=3)]
Side = Annotated[Whole, Field(ge=8, le=8192)]
Window = Annotated[int | str, BeforeValidator(_window)]
Distinct = Annotated[list[T], Field(min_length=1), AfterValidator(_distinct)]


class Schedule(Section):
    """One phase of training, with a warm-up and a cosine decay."""

    epochs: Count
    batch_size: Annotated[Whole, Field(ge=2)]
    learning_rate: Positive
    weight_decay: NonNegative


class DecayingSchedule(Schedule):
    """One whose learning rate falls exponentially instead."""

    decay: Annotated[Positive, Field(le=1)]


class Source(Section):
    """Where a study's data come from."""

    source: str
    path: str | None

    @model_validator(mode="after")
    def _path_matches_source(self) -> Self:
        if self.source == "synthetic" and self.path:
            raise ValueError("a path is given but the source is 'synthetic'; name the source too")
        if self.source != "synthetic" and not self.path:
            raise ValueError(f"the source '{self.source}' needs a path")
        return self


class OwnSurface(Section):
    """The defaults file cannot know these by name, so their keys have defaults here."""

    table: str | None = None
    model: Annotated[str, Field(pattern=r"^\w[\w.]*:\w+$")] | None = None
    join: Annotated[Distinct[str], Field(min_length=2)] | None = None
    files: list[str] = Field(default_factory=list)
    columns: list[str] = Field(default_factory=list)
    categorical: bool | list[str] = False

    @model_validator(mode="after")
    def _has_one_source(self) -> Self:
        if [self.table, self.model, self.join].count(None) != 2:
            raise ValueError("a surface needs just one of table, model and join")
        return self
