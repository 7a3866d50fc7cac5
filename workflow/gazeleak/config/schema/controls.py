"""Settings of the lensless study's further experiments."""

from typing import Annotated, Literal

from pydantic import AfterValidator, Field

from gazeleak.config.attackers import OPTIONAL, PANEL, PROBES, STRONGEST, is_attacker, probes_among
from gazeleak.config.schema.base import Count, Distinct, Fraction, Natural, Positive, Section, Whole
from gazeleak.config.surfaces import LENSLESS

Backbone = Literal["vit_tiny", "vit_small"]
FixedProtocol = Literal["blocks", "max_gap", "cross_recording", "cross_session"]


def _is_known(name: str) -> str:
    if not is_attacker(name):
        names = ", ".join([*PANEL, *OPTIONAL, STRONGEST])
        raise ValueError(f"an attacker is one of {names}, or your own module:function")
    return name


def _has_a_probe(attackers: list[str]) -> list[str]:
    if probes_among(attackers) in ([], [STRONGEST]):
        raise ValueError("list a probe too, such as linear; strongest only chooses among them")
    return attackers


Probes = Annotated[Distinct[Literal[*PROBES]], AfterValidator(_has_a_probe)]  # type: ignore[valid-type]
Attacker = Annotated[str, AfterValidator(_is_known)]
AnyAttackers = Annotated[Distinct[Attacker], AfterValidator(_has_a_probe)]


class Tiles(Section):
    windows: Distinct[Count]
    trials: Count
    attackers: Probes


class Verification(Section):
    surfaces: Distinct[Literal[*LENSLESS]]  # type: ignore[valid-type]
    calibration_share: Fraction
    seed: Natural


class Calibration(Section):
    backbone: Literal["same"] | Backbone
    frames: Count
    ridge: Positive


class Controls(Section):
    protocols: Distinct[FixedProtocol]
    costly_protocols: Distinct[FixedProtocol]
    resnet_weights: Annotated[str, Field(min_length=1)] | None
    psf_shift: tuple[Whole, Whole]
    gspl_seeds: Annotated[Whole, Field(ge=2)]
    smoothing: Positive
    tiles: Tiles
    verification: Verification
    calibration: Calibration
