"""Settings of the target `defences`."""

from typing import Annotated, Any, Literal, Self, TypeVar

from pydantic import AfterValidator, BeforeValidator, Field, create_model, model_validator

from gazeleak.config.defences import DEFENCES, key_of
from gazeleak.config.schema.base import (
    Auto,
    Distinct,
    Fraction,
    Natural,
    NonNegative,
    Positive,
    Schedule,
    Section,
    Window,
)
from gazeleak.config.schema.controls import Attacker, FixedProtocol
from gazeleak.config.surfaces import LENSLESS

T = TypeVar("T")
Strengths = Annotated[
    list[T], BeforeValidator(lambda given: given or []), AfterValidator(lambda s: sorted(set(s)))
]
Amounts = Strengths[NonNegative]
KINDS: dict[str, Any] = {
    "amounts": Amounts,
    "counts": Strengths[Annotated[Natural, Field(le=10**6)]],
    "halvings": Strengths[Annotated[Natural, Field(le=16)]],
    "shares": Strengths[Annotated[NonNegative, Field(le=1)]],
}


def _strengths(name: str, *surfaces: str) -> type[Section]:
    """A key for each defence in the catalogue. One that the defaults file lacks is off."""
    keys: dict[str, Any] = {
        key_of(defence): (KINDS[info.strengths], [])
        for defence, info in DEFENCES.items()
        if info.surface in surfaces
    }
    return create_model(name, __base__=Section, **keys)


LenslessDefences = _strengths("LenslessDefences", *LENSLESS)
TraceDefences = _strengths("TraceDefences", "gaze", "raw")


class OwnDefence(Section):
    """The defaults file cannot know these by name, so their keys have defaults here."""

    surface: str
    function: Annotated[str, Field(pattern=r"^\w[\w.]*:\w+$")] | None = None
    strengths: Amounts = Field(default_factory=list)
    variants: dict[Positive, dict[str, Any]] = Field(default_factory=dict)  # by strength
    files: list[str] = Field(default_factory=list)
    delay: NonNegative = 0.0

    @model_validator(mode="after")
    def _is_of_one_kind(self) -> Self:
        if not bool(self.function) == any(self.strengths) == (not self.variants):
            raise ValueError("a defence needs either a function and its strengths, or variants")
        return self


class Defences(Section):
    budget: Fraction
    window: Window
    protocols: Auto | Distinct[Literal[FixedProtocol, "segments"]]
    further_attackers: list[Attacker]
    seed: Natural
    adversary: Schedule
    lensless: LenslessDefences  # type: ignore[valid-type]
    streams: TraceDefences  # type: ignore[valid-type]
    own: dict[str, OwnDefence]
