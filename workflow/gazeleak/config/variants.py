"""Variants: named changes to a study's section."""

import re
from collections.abc import Collection, Iterator, Mapping, Sequence
from dataclasses import dataclass
from typing import Any, Generic, TypeVar

from gazeleak.config.load import checked, merge
from gazeleak.config.schema.lensless import Lensless
from gazeleak.config.schema.streams import Streams
from gazeleak.config.surfaces import CONTROLS, LENSLESS, LOGGED, STREAMS, SURFACES, derived_from
from gazeleak.io.errors import bad_input, nearest

S = TypeVar("S", Lensless, Streams)

NAME = re.compile(r"[A-Za-z][A-Za-z0-9_-]{0,39}")
BUILT_IN = re.compile(r"main|calibration|resimulated|other_psf|shifted_psf|more_noise|gspl_seed.*")
FIXED = ("enabled", "controls", "variants", "repeats")
PATH_KEYS = re.compile(
    r".*\.(path|annotations|psf|pretrained|table|files)|openeds2020\.people|format\.rows.*"
)
ENCODERS = ("mae", "gspl", "bottleneck")
LEARNED = ["embedding", "gspl", "pca", "bottleneck", "token", "residual", "gaze"]
GENERATED_PSFS = ("contour", "diffuser")


@dataclass(frozen=True)
class Variant(Generic[S]):
    name: str
    settings: S
    surfaces: Sequence[str]
    changes: str  # in words, naming no file


def study_named(settings: Lensless | Streams) -> str:
    return "streams" if isinstance(settings, Streams) else "lensless"


def vary(
    main: S, name: str, changes: Mapping[str, Any], surfaces: Sequence[str] = ()
) -> Variant[S]:
    values, study = merge(main.model_dump(), changes), study_named(main)
    settings = checked(type(main), values, f"config, variant '{name}'", study)
    described = "; ".join(_differences(main.model_dump(), settings.model_dump()))
    usual = list(LENSLESS) if study == "lensless" else derived_from(study, LOGGED)
    return Variant(name, settings, surfaces or usual, described or "none")


def users_variants(main: S) -> list[Variant[S]]:
    variants = []
    taken: set[str] = set()
    for name, given in main.variants.items():
        place = f"config, key '{study_named(main)}.variants.{name}'"
        _claim(name, taken, place, is_reserved=bool(BUILT_IN.fullmatch(name.casefold())))
        changes = {key: value for key, value in given.items() if key != "surfaces"}
        if fixed := [key for key in FIXED if key in changes]:
            raise bad_input(place, f"a variant cannot change '{fixed[0]}'", "Remove that key")
        variants.append(vary(main, name, changes, _surfaces(main, given.get("surfaces"), place)))
    return variants


def repeats(main: Lensless) -> Iterator[Variant[Lensless]]:
    """The main run again with later seeds: of all the encoders, or of the people's roles.

    No variant of a user's starts with an underscore.
    """
    for step in range(1, main.repeats.encoders):
        seeds = {name: {"seed": getattr(main, name).seed + step} for name in ENCODERS}
        yield vary(main, f"_encoders_{step}", seeds, LEARNED)
    for step in range(1, main.repeats.splits):
        yield vary(main, f"_split_{step}", {"split": {"seed": main.split.seed + step}})


def own_surfaces(main: Lensless | Streams, others: Collection[str] = ()) -> list[str]:
    """The names of a user's own surfaces, once they are checked. `others` are taken."""
    is_lensless = isinstance(main, Lensless)
    known = LENSLESS | CONTROLS if is_lensless else STREAMS
    stored = [name for name, info in known.items() if not info.view_of]
    stored += [name for name, own in main.surfaces.items() if not own.join]
    taken = {*SURFACES, *map(str.casefold, others)} - ({LOGGED} if is_lensless else set())
    for name, own in main.surfaces.items():
        place = f"config, key '{study_named(main)}.surfaces.{name}'"
        _claim(name, taken, place)
        if unknown := [part for part in own.join or [] if part not in stored]:
            cure = f"The nearest is '{nearest(unknown[0], stored)}'"
            raise bad_input(place, f"'{unknown[0]}' is not a stored surface", cure)
    return list(main.surfaces)


def _claim(name: str, taken: set[str], place: str, is_reserved: bool = False) -> None:
    if not NAME.fullmatch(name):
        raise bad_input(place, "the name becomes a folder", "Use letters, digits, - and _")
    if is_reserved or name.casefold() in taken:
        raise bad_input(place, "that name is taken", "Choose another")
    taken.add(name.casefold())


def _surfaces(main: Lensless | Streams, given: Any, place: str) -> list[str]:
    """A surface brings along what can be worked out from it, as in the main run."""
    names = [given] if isinstance(given, str) else given or []
    ladder = list(LENSLESS) if isinstance(main, Lensless) else [*STREAMS, *main.surfaces]
    for name in names if isinstance(names, list) else [names]:
        if not isinstance(name, str) or name not in ladder:
            cure = f"The nearest is '{nearest(str(name), ladder)}'"
            raise bad_input(place, f"'{name}' is not a surface of the ladder", cure)
    names = [each for name in names for each in derived_from(study_named(main), name)]
    return [name for name in ladder if name in names]


def _differences(old: Mapping[str, Any], new: Mapping[str, Any], prefix: str = "") -> Iterator[str]:
    for key, value in new.items():
        if isinstance(value, Mapping):
            yield from _differences(old.get(key) or {}, value, f"{prefix}{key}.")
        elif value != old.get(key):
            is_path = PATH_KEYS.fullmatch(prefix + key) and value not in (*GENERATED_PSFS, None)
            shown = f"{value:.4g}" if isinstance(value, float) else value
            shown = list(shown) if isinstance(shown, tuple) else shown
            yield f"{prefix}{key}: {'another file' if is_path else shown}"
