"""Settings of the lensless study."""

from typing import Annotated, Any, Literal, Self

from pydantic import Field, model_validator

from gazeleak.config.readers import FRAME_READERS
from gazeleak.config.schema.base import (
    Auto,
    Count,
    Distinct,
    Fraction,
    Natural,
    NonNegative,
    Number,
    OwnSurface,
    Positive,
    Schedule,
    Section,
    Side,
    Source,
    Strength,
    Whole,
)
from gazeleak.config.schema.controls import AnyAttackers, Backbone, Controls, FixedProtocol
from gazeleak.config.schema.sources import MpiiGaze, OpenEds2019, OpenEds2020

Shift = Annotated[Whole, Field(ge=-1000, le=1000)]


class Frames(Source):
    source: Literal[*FRAME_READERS]  # type: ignore[valid-type]


class SyntheticEyes(Section):
    people: Annotated[Whole, Field(ge=2)]
    sessions: Count
    frames: Count
    training_frames: Count
    size: tuple[Side, Side]
    frame_rate: Positive
    independent_frames: bool
    anatomy: Strength
    habits: Strength
    session: Strength
    seed: Natural


class Split(Section):
    gallery: Auto | Annotated[Whole, Field(ge=2)]
    validation: Auto | Natural
    seed: Natural


class Psf(Section):
    psf: Annotated[str, Field(min_length=1)]
    psf_seed: Natural
    psf_scale: Literal["native"] | Annotated[Number, Field(gt=0, le=4)]
    psf_shift: tuple[Shift, Shift]
    dark_level: Auto | NonNegative
    sensor_size: Auto | tuple[Side, Side]


class Optics(Psf):
    measurements: Literal["auto", "simulated", "captured"]
    noise: Annotated[NonNegative, Field(le=1)]
    noise_seed: Natural


class Reconstruction(Section):
    method: Literal["auto", "learned", "wiener", "iterative"]
    smoothness: Positive
    iterations: Count


class OwnFrameSurface(OwnSurface):
    reads: Literal["crops", "measurements"] = "measurements"


class Resizing(Section):
    resize: Side
    antialias: bool


class Tensors(Resizing):
    probe_size: Annotated[Whole, Field(ge=2, le=64)]
    encoder_size: Side
    encoder_input: Literal["auto", "reconstruction", "measurement"]


class EncoderSchedule(Section):
    """A `Schedule` whose epochs may follow the number of training frames."""

    epochs: Auto | Count
    batch_size: Annotated[Whole, Field(ge=2)]
    learning_rate: Positive
    weight_decay: NonNegative


class Repeats(Section):
    encoders: Annotated[Count, Field(le=100)]
    splits: Annotated[Count, Field(le=100)]


class Mae(Section):
    backbone: Backbone
    stem: Literal["convolutions", "patches"]
    pretrained: Annotated[str, Field(min_length=1)] | None
    patch_size: Count
    depth: Count
    mask_ratio: Fraction
    decoder_width: Annotated[Whole, Field(ge=32, multiple_of=32)]
    decoder_depth: Count
    seed: Natural
    pretrain: EncoderSchedule
    finetune: EncoderSchedule


class Gspl(Section):
    width: Count
    channels: Annotated[list[Count], Field(min_length=1)]
    seed: Natural
    train: EncoderSchedule


class Bottleneck(Section):
    width: Count
    seed: Natural
    train: Schedule


class GazeSplit(Section):
    rows: Count
    columns: Count
    pitch: Annotated[Number, Field(gt=0, le=90)]
    yaw: Annotated[Number, Field(gt=0, le=180)]


class LenslessAudit(Section):
    protocols: Distinct[Literal[FixedProtocol, "random", "leave_block_out", "tiles"]]
    attackers: AnyAttackers
    seeds: Distinct[Natural]
    pca_components: Annotated[Whole, Field(ge=1, le=192)]


class Lensless(Section):
    enabled: Auto | bool
    shards: Annotated[Whole, Field(ge=1, le=1000)]
    frames: Frames
    bit_depth: Auto | Annotated[Whole, Field(ge=8, le=16)]
    synthetic: SyntheticEyes
    openeds2020: OpenEds2020
    openeds2019: OpenEds2019
    mpiigaze: MpiiGaze
    split: Split
    optics: Optics
    reconstruction: Reconstruction
    tensors: Tensors
    mae: Mae
    gspl: Gspl
    bottleneck: Bottleneck
    repeats: Repeats
    gaze_split: GazeSplit
    surfaces: dict[str, OwnFrameSurface]
    audit: LenslessAudit
    controls: Controls
    variants: dict[str, dict[str, Any]]  # each is checked once it is laid over the rest

    @model_validator(mode="after")
    def _patches_tile_the_input(self) -> Self:
        side, rest = divmod(self.tensors.encoder_size, self.mae.patch_size)
        if (rest or side < 2) and not self.mae.pretrained:
            raise ValueError(
                f"tensors.encoder_size ({self.tensors.encoder_size}) must be two or more whole "
                f"times mae.patch_size ({self.mae.patch_size})"
            )
        return self
