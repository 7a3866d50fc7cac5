"""The catalogue of defences. A new defence is one function, in any file, and one entry here."""

from dataclasses import dataclass, replace
from typing import Literal


@dataclass(frozen=True)
class DefenceInfo:
    """`setting` puts a strength, `{}`, into words. `code` is a `module:function` in gazeleak.

    A defence of the surface `gaze` filters a trace of angles, and so serves both studies. The
    defences in the optics have no `code`, since they change how a frame is measured.
    """

    label: str
    surface: str
    setting: str
    code: str | None = None
    strengths: Literal["amounts", "counts", "halvings", "shares"] = "amounts"
    lag: float = 0  # the mean delay in steps, for each unit of strength
    anyones: bool = False  # it needs nothing but one release, so an attacker can apply it too


KEYS = ["shared_key", "person_key", "session_key", "frame_key"]
KNOWN = "_known"  # after a key's name: the attacker has the key
CONTROL = "person_key_alone"  # which no device could use
ROTATION = "rotation"  # which hides nothing, and so is never chosen either
KEYED = DefenceInfo("", "lensless", "a keyed share of {}", strengths="shares")


def _stored(label: str, setting: str, name: str, surface: str = "embedding") -> DefenceInfo:
    code = f"lensless.defences.defended_surfaces:{name}"
    return DefenceInfo(label, surface, setting, code, anyones=True)


def _trace(label: str, setting: str, name: str, lag: float = 0) -> DefenceInfo:
    code = f"defences.traces:{name}"
    return DefenceInfo(label, "gaze", setting, code, "counts" if lag else "amounts", lag, not lag)


def _timed(label: str, setting: str, name: str) -> DefenceInfo:
    """This filter needs a clock, which only streams have, and is given their `rate`."""
    return DefenceInfo(label, "raw", setting, f"defences.traces:{name}")


DEFENCES = {
    "mask": DefenceInfo("Mask", "lensless", "{} spots", strengths="counts"),
    "sensor_noise": DefenceInfo("Sensor noise", "lensless", "{} of the peak", strengths="shares"),
    "sensor_binning": DefenceInfo(
        "Sensor binning", "lensless", "sides halved {} times", strengths="halvings"
    ),
    **{
        key + suffix: replace(KEYED, label=f"{label}, {state}")
        for key, label in zip(
            KEYS, ["Shared key", "Key per person", "Key per session", "Key per frame"], strict=True
        )
        for suffix, state in (("", "unknown"), (KNOWN, "known"))
    },
    CONTROL: replace(KEYED, label="Key per person, eyes shuffled"),
    "bottleneck": replace(
        _stored("Bottleneck", "width halved {} times", "bottleneck"), strengths="halvings"
    ),
    "noise": _stored("Added noise", "{} deviations", "noise"),
    "erasure": replace(_stored("Linear erasure", "{} directions", "erasure"), strengths="counts"),
    "adversarial": _stored("Adversarial training", "a weight of {}", "adversarial"),
    ROTATION: _stored("Fixed rotation", "{} degrees", "rotation"),
    "token_grid": replace(
        _stored("Coarser token grid", "sides halved {} times", "token_grid", "token"),
        strengths="halvings",
    ),
    "gaussian": _trace("Gaussian noise", "a deviation of {} degrees", "gaussian"),
    "laplace": _trace("Planar Laplace noise", "a mean radius of {} degrees", "laplace"),
    "spatial": _trace("Spatial downsampling", "cells of {} degrees", "spatial"),
    "temporal": _trace("Temporal downsampling", "each sample held for {} more", "temporal", 0.5),
    "smoothing": _trace("Smoothing", "the mean with {} earlier samples", "smoothing", 0.5),
    "dead_zone": _trace("Dead zone", "a radius of {} degrees", "dead_zone"),
    "resynthesis": _timed("Re-synthesis", "zones of {} degrees", "resynthesis"),
    "clock": _timed("Release clock", "{} Hz", "clock"),
}


def defence_info(name: str) -> DefenceInfo:
    """A name that the catalogue lacks is a user's own."""
    return DEFENCES.get(name, DefenceInfo(name, "", "strength {}"))


def key_of(name: str) -> str:
    """The key of the config that sets this defence's strengths."""
    return "person_key" if name == CONTROL else name.removesuffix(KNOWN)
