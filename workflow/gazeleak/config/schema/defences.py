"""Settings of the target `defences`."""

from typing import Annotated, Any, Literal, Self, TypeVar

from pydantic import AfterValidator, BeforeValidator, Field, model_validator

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

T = TypeVar("T")
Strengths = Annotated[
    list[T], BeforeValidator(lambda given: given or []), AfterValidator(lambda s: sorted(set(s)))
]
Amounts = Strengths[NonNegative]
Counts = Strengths[Annotated[Natural, Field(le=10**6)]]
Halvings = Strengths[Annotated[Natural, Field(le=16)]]
Shares = Strengths[Annotated[NonNegative, Field(le=1)]]


class TraceDefences(Section):
    gaussian: Amounts
    laplace: Amounts
    spatial: Amounts
    temporal: Counts
    smoothing: Counts


class LenslessDefences(TraceDefences):
    mask: Counts
    sensor_noise: Shares
    sensor_binning: Halvings
    shared_key: Shares
    person_key: Shares
    session_key: Shares
    frame_key: Shares
    bottleneck: Halvings
    noise: Amounts
    erasure: Counts
    adversarial: Amounts
    rotation: Amounts
    token_grid: Halvings


class OwnDefence(Section):
    """The defaults file cannot know these by name, so their keys have defaults here."""

    surface: str
    function: Annotated[str, Field(pattern=r"^\w[\w.]*:\w+$")] | None = None
    strengths: Amounts = Field(default_factory=list)
    variants: dict[Positive, dict[str, Any]] = Field(default_factory=dict)  # by strength
    files: list[str] = Field(default_factory=list)
    delay: NonNegative = 0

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
    lensless: LenslessDefences
    streams: TraceDefences
    own: dict[str, OwnDefence]
