"""The catalogue of defences, and the sweeps that a config asks for."""

from collections.abc import Collection, Sequence
from dataclasses import dataclass

from gazeleak.config.schema.defences import Defences, OwnDefence
from gazeleak.config.variants import NAME
from gazeleak.io.errors import bad_input


@dataclass(frozen=True)
class DefenceInfo:
    """`setting` puts a strength, `{}`, into words."""

    label: str
    surface: str
    setting: str


KEYS = ["shared_key", "person_key", "session_key", "frame_key"]
KNOWN = "_known"  # after a key's name: the attacker has the key
CONTROL = "person_key_alone"  # which no device could use
ROTATION = "rotation"  # which hides nothing, and so is never chosen either
# These need nothing but one release, so an attacker can apply them too.
ANYONES = {"bottleneck", "noise", "erasure", "adversarial", ROTATION, "token_grid"}
ANYONES |= {"gaussian", "laplace", "spatial"}
TRACES = {
    "gaussian": DefenceInfo("Gaussian noise", "gaze", "a deviation of {} degrees"),
    "laplace": DefenceInfo("Planar Laplace noise", "gaze", "a mean radius of {} degrees"),
    "spatial": DefenceInfo("Spatial downsampling", "gaze", "cells of {} degrees"),
    "temporal": DefenceInfo("Temporal downsampling", "gaze", "each sample held for {} more"),
    "smoothing": DefenceInfo("Smoothing", "gaze", "the mean with {} earlier samples"),
}
OPTICS = {
    "mask": DefenceInfo("Mask", "lensless", "{} spots"),
    "sensor_noise": DefenceInfo("Sensor noise", "lensless", "{} of the peak"),
    "sensor_binning": DefenceInfo("Sensor binning", "lensless", "sides halved {} times"),
    **{
        key + suffix: DefenceInfo(f"{label}, {state}", "lensless", "a keyed share of {}")
        for key, label in zip(
            KEYS, ["Shared key", "Key per person", "Key per session", "Key per frame"], strict=True
        )
        for suffix, state in (("", "unknown"), (KNOWN, "known"))
    },
    CONTROL: DefenceInfo("Key per person, eyes shuffled", "lensless", "a keyed share of {}"),
}
DEFENCES = {
    **OPTICS,
    "bottleneck": DefenceInfo("Bottleneck", "embedding", "width halved {} times"),
    "noise": DefenceInfo("Added noise", "embedding", "{} deviations"),
    "erasure": DefenceInfo("Linear erasure", "embedding", "{} directions"),
    "adversarial": DefenceInfo("Adversarial training", "embedding", "a weight of {}"),
    ROTATION: DefenceInfo("Fixed rotation", "embedding", "{} degrees"),
    "token_grid": DefenceInfo("Coarser token grid", "token", "sides halved {} times"),
    **TRACES,
}


@dataclass(frozen=True)
class Sweep:
    name: str
    surface: str
    strengths: Sequence[float]  # from zero up
    own: OwnDefence | None = None


def defence_info(name: str) -> DefenceInfo:
    """A name that the catalogue lacks is a user's own."""
    return DEFENCES.get(name, DefenceInfo(name, "", "strength {}"))


def sweeps_of(settings: Defences, study: str) -> list[Sweep]:
    given = getattr(settings, study).model_dump()
    sweeps = [
        Sweep(name, "raw" if study == "streams" else info.surface, sorted({0, *strengths}))
        for name, info in DEFENCES.items()
        if any(strengths := given.get(key_of(name), ()))
    ]
    for name, own in settings.own.items():
        if (own.surface == "raw") == (study == "streams"):
            sweeps.append(Sweep(name, own.surface, sorted({0, *own.strengths, *own.variants}), own))
    return sweeps


def key_of(name: str) -> str:
    """The key of the config that sets this defence's strengths."""
    return "person_key" if name == CONTROL else name.removesuffix(KNOWN)


def check_own(settings: Defences, surfaces: Collection[str]) -> None:
    """`surfaces` are those of this run that a defence can work on."""
    taken = set(DEFENCES)
    for name, own in settings.own.items():
        place = f"config, key 'defences.own.{name}'"
        if not NAME.fullmatch(name) or "__" in name:
            raise bad_input(place, "the name becomes a folder", "Use letters, digits, - and _")
        if name.casefold() in taken:
            raise bad_input(place, "that name is taken", "Choose another")
        taken.add(name.casefold())
        if own.surface not in surfaces:
            cure = f"Turn its study on, or name one of {', '.join(surfaces)}"
            raise bad_input(place, f"this run has no surface '{own.surface}' to defend", cure)
        if own.variants and own.surface == "raw":
            raise bad_input(place, "only the lensless study has variants", "Give a function")
