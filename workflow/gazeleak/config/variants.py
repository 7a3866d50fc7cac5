"""Variants: named changes to the lensless section."""

import re
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from typing import Any

from gazeleak.config.load import checked, merge
from gazeleak.config.schema.lensless import Lensless
from gazeleak.config.surfaces import CONTROLS, LENSLESS, LOGGED, SURFACES
from gazeleak.io.errors import bad_input, nearest

NAME = re.compile(r"[A-Za-z][A-Za-z0-9_-]{0,39}")
BUILT_IN = re.compile(r"main|calibration|resimulated|other_psf|shifted_psf|more_noise|gspl_seed.*")
FIXED = ("enabled", "controls", "variants")
PATH_KEYS = ("frames.path", "openeds2020.people", "optics.psf")
GENERATED_PSFS = ("contour", "diffuser")


@dataclass(frozen=True)
class Variant:
    name: str
    settings: Lensless
    surfaces: Sequence[str]
    changes: str  # in words, naming no file


def vary(
    main: Lensless, name: str, changes: Mapping[str, Any], surfaces: Sequence[str] = ()
) -> Variant:
    values = merge(main.model_dump(), changes)
    settings = checked(Lensless, values, f"config, variant '{name}'", "lensless")
    described = "; ".join(_differences(main.model_dump(), settings.model_dump()))
    return Variant(name, settings, surfaces or list(LENSLESS), described or "none")


def users_variants(main: Lensless) -> list[Variant]:
    variants = []
    taken: set[str] = set()
    for name, given in main.variants.items():
        place = f"config, key 'lensless.variants.{name}'"
        _claim(name, taken, place, is_reserved=bool(BUILT_IN.fullmatch(name.casefold())))
        changes = {key: value for key, value in given.items() if key != "surfaces"}
        if fixed := [key for key in FIXED if key in changes]:
            raise bad_input(place, f"a variant cannot change '{fixed[0]}'", "Remove that key")
        variants.append(vary(main, name, changes, _surfaces(given.get("surfaces"), place)))
    return variants


def own_surfaces(main: Lensless) -> list[str]:
    """The names of a user's own surfaces, once they are checked."""
    stored = [name for name, info in (LENSLESS | CONTROLS).items() if not info.view_of]
    stored += [name for name, own in main.surfaces.items() if not own.join]
    taken = set(SURFACES) - {LOGGED}  # which only the streams study has
    for name, own in main.surfaces.items():
        place = f"config, key 'lensless.surfaces.{name}'"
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


def _surfaces(given: Any, place: str) -> list[str]:
    names = [given] if isinstance(given, str) else given or []
    for name in names if isinstance(names, list) else [names]:
        if not isinstance(name, str) or name not in LENSLESS:
            cure = f"The nearest is '{nearest(str(name), LENSLESS)}'"
            raise bad_input(place, f"'{name}' is not a surface of the ladder", cure)
    return [name for name in LENSLESS if name in names]


def _differences(old: Mapping[str, Any], new: Mapping[str, Any], prefix: str = "") -> Iterator[str]:
    for key, value in new.items():
        if isinstance(value, Mapping):
            yield from _differences(old[key], value, f"{prefix}{key}.")
        elif value != old[key]:
            is_path = prefix + key in PATH_KEYS and value not in (*GENERATED_PSFS, None)
            shown = f"{value:.4g}" if isinstance(value, float) else value
            shown = list(shown) if isinstance(shown, tuple) else shown
            yield f"{prefix}{key}: {'another file' if is_path else shown}"
