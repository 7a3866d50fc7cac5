"""Settings of the streams study."""

from typing import Annotated, Any, Literal, Self

from pydantic import Field, model_validator

from gazeleak.config.devices import DEVICE_NAMES
from gazeleak.config.readers import RECORDING_READERS
from gazeleak.config.schema.base import (
    Auto,
    Count,
    DecayingSchedule,
    Distinct,
    Fraction,
    Natural,
    NonNegative,
    OwnSurface,
    Positive,
    Section,
    Source,
    Strength,
    Whole,
)
from gazeleak.config.schema.controls import AnyAttackers

Direction = Literal["right", "left", "up", "down", "forward", "back"]
Columns = Annotated[list[str], Field(min_length=1, max_length=4)]
Axes = tuple[Direction, Direction, Direction]
GazeFrame = Literal["head", "world", "level"]


class Recordings(Source):
    source: Literal[*RECORDING_READERS]  # type: ignore[valid-type]


class SyntheticStreams(Section):
    people: Annotated[Whole, Field(ge=2)]
    sessions: Count
    recordings: Count
    segments: Count
    seconds: tuple[Positive, Positive]
    actions: Count
    action: Strength
    person: Strength
    session: Strength
    seed: Natural

    @model_validator(mode="after")
    def _shortest_first(self) -> Self:
        if self.seconds[0] > self.seconds[1]:
            raise ValueError("seconds must be [shortest, longest]")
        return self


class Screen(Section):
    """`size` and `distance` share a unit of length. The eye is in front of the centre."""

    pixels: tuple[Count, Count]
    size: tuple[Positive, Positive]
    distance: Positive


class StreamFormat(Section):
    """The defaults are repeated here, since a device's entry gives way to any other value."""

    device: Literal["auto", "none", *DEVICE_NAMES] = "auto"  # type: ignore[valid-type]
    time: str = "time"
    time_unit: Literal["s", "ms", "us", "ns", "ticks"] = "s"
    gaze: Columns = Field(default=["gaze_x", "gaze_y", "gaze_z"])
    gaze_kind: Literal["auto", "angles", "tangent", "point", "pixels", "shares"] = "auto"
    gaze_frame: GazeFrame = "head"
    screen: Screen | None = None
    valid: str | None = "valid"
    valid_codes: list[bool | float | str] = Field(default=[])
    min_confidence: float | None = None
    blink: str | None = None
    rows: dict[str, str] = Field(default={})
    person: str | None = None
    head: Columns | None = Field(default=["head_qx", "head_qy", "head_qz", "head_qw"])
    euler_order: Annotated[str, Field(pattern="^([XYZ]{3}|[xyz]{3})$")] = "YXZ"
    angle_unit: Literal["deg", "rad"] = "deg"
    axes: Axes = ("right", "up", "forward")
    head_axes: Axes | None = None
    eye: str | None = None

    @model_validator(mode="after")
    def _is_a_geometry(self) -> Self:
        pairs = [{"right", "left"}, {"up", "down"}, {"forward", "back"}]
        if not all(
            p & set(axes) for axes in (self.axes, self.head_axes or self.axes) for p in pairs
        ):
            raise ValueError("axes must name three directions at right angles")
        if self.euler_order[1] in self.euler_order[::2]:
            raise ValueError("euler_order cannot name one axis twice in a row")
        if self.head is None and self.gaze_frame != "head":
            raise ValueError(f"gaze_frame '{self.gaze_frame}' needs the head's columns")
        if self.valid_codes and self.min_confidence is not None:
            raise ValueError("give valid_codes or min_confidence, not both")
        return self


class HoloAssist(Section):
    annotations: str | None
    identity: Literal["prefix", "number"]


class Cleaning(Section):
    rate: Annotated[Positive, Field(ge=5, le=1000)]
    max_gap: Positive
    frozen: Positive
    min_valid: Fraction
    window: Positive
    min_seconds: Annotated[Positive, Field(ge=0.5)]
    max_seconds: Positive
    head_pose: Literal["relative", "absolute"]

    @model_validator(mode="after")
    def _windows_are_allowed(self) -> Self:
        if not self.min_seconds <= self.window <= self.max_seconds:
            raise ValueError("window must lie between min_seconds and max_seconds")
        return self


class Labels(Section):
    min_events: Count
    min_recordings: Count


class Engineered(Section):
    window: Annotated[Positive, Field(ge=0.4)]
    saccade_speed: Positive


class Heatmap(Section):
    window: Annotated[Positive, Field(ge=0.2)]
    size: Annotated[Whole, Field(ge=4, le=128)]
    extent: Annotated[Positive, Field(le=90)]


class Encoders(Section):
    channels: Annotated[Count, Field(multiple_of=6)]
    hidden: Count
    embedding: Annotated[Whole, Field(ge=2)]
    dropout: Annotated[NonNegative, Field(lt=1)]
    temperature: Positive
    patience: Count
    pretrain: DecayingSchedule
    head: DecayingSchedule


class StreamsAudit(Section):
    protocols: Distinct[Literal["segments", "cross_recording", "cross_session"]]
    attackers: AnyAttackers
    seeds: Distinct[Natural]
    split_seed: Natural


class Streams(Section):
    enabled: Auto | bool
    shards: Auto | Annotated[Whole, Field(ge=1, le=1000)]
    recordings: Recordings
    synthetic: SyntheticStreams
    format: StreamFormat
    holoassist: HoloAssist
    cleaning: Cleaning
    labels: Labels
    engineered: Engineered
    heatmap: Heatmap
    encoders: Encoders
    surfaces: dict[str, OwnSurface]
    audit: StreamsAudit
    variants: dict[str, dict[str, Any]]  # each is checked once it is laid over the rest
