"""Lay a user's settings over the defaults, and check them."""

from collections.abc import Mapping, Sequence
from functools import cache
from pathlib import Path
from typing import Any, TypeVar

import yaml
from pydantic import BaseModel, ValidationError

from gazeleak.config.files import check_config_file
from gazeleak.config.home import HOME
from gazeleak.config.schema.defences import OwnDefence
from gazeleak.config.schema.lensless import OwnFrameSurface
from gazeleak.config.schema.root import Config, OwnFigure
from gazeleak.io.errors import InputError, bad_input, nearest, raise_all

S = TypeVar("S", bound=BaseModel)
OWN_SECTIONS: dict[str, type[BaseModel]] = {
    "surfaces": OwnFrameSurface,
    "own": OwnDefence,
    "figures": OwnFigure,
}


def load_config(overrides: Mapping[str, Any], files: Sequence[str | Path] = ()) -> Config:
    """The defaults with `overrides` laid over them; `files` are where those came from."""
    for file in files:
        if Path(file).exists():
            check_config_file(Path(file))
    named = {**_defaults(), "name": Path(files[-1]).stem} if files else _defaults()
    source = ", ".join(str(file) for file in files) or "config"
    return checked(Config, merge(named, overrides), source)


def load_files(files: Sequence[Path]) -> Config:
    """Read config files as Snakemake would: each file is laid over the files before it."""
    overrides: dict[str, Any] = {}
    for file in files:
        check_config_file(file)
        overrides = merge(overrides, yaml.safe_load(file.read_bytes()))
    return load_config(overrides, files)


def checked(schema: type[S], values: Mapping[str, Any], source: str, section: str = "") -> S:
    """The values as the whole config, or as one of its sections; else every fault in them."""
    try:
        return schema.model_validate(values)
    except ValidationError as invalid:
        raise_all(_explain(invalid, _defaults()[section] if section else _defaults(), source))
        raise


@cache
def _defaults() -> Mapping[str, Any]:
    text = (HOME / "config" / "config.yaml").read_text(encoding="utf-8")
    return dict(yaml.safe_load(text))


def merge(base: Mapping[str, Any], overrides: Mapping[str, Any]) -> dict[str, Any]:
    """A deep merge. A section that is named but left empty changes nothing."""
    merged = dict(base)
    for key, value in overrides.items():
        section = isinstance(base.get(key), Mapping)
        if section and isinstance(value, Mapping):
            merged[key] = merge(base[key], value)
        elif not (section and value is None):
            merged[key] = value
    return merged


def _explain(
    invalid: ValidationError, defaults: Mapping[str, Any], source: str
) -> list[InputError]:
    known = _dotted_keys(defaults)
    problems = []
    causes: dict[str, list[str]] = {}
    values = {}
    for error in invalid.errors():
        parts = [str(part) for part in error["loc"]]
        if error["type"] in ("extra_forbidden", "invalid_key"):
            key = ".".join(parts)
            own = OWN_SECTIONS.get("".join(parts[-3:-2]))
            choices = [".".join([*parts[:-1], name]) for name in own.model_fields] if own else known
            cure = f"The nearest is '{_nearest_key(key, choices)}'"
            problems.append(bad_input(f"{source}, key '{key}'", "there is no such key", cure))
            continue
        # Beyond the key, pydantic's location names list positions and the arms of a union.
        prefixes = [".".join(parts[:end]) for end in range(len(parts), 0, -1)]
        key = next((prefix for prefix in prefixes if prefix in known), "")
        if error["type"] == "model_type":
            cause = "a section of keys is needed"
        else:
            cause = error["msg"].removeprefix("Value error, ").replace("Input should", "it should")
        causes.setdefault(key, []).append(cause)
        values[key] = error["input"]
    for key, listed in causes.items():
        given = "" if isinstance(values[key], Mapping) else f" (given: {values[key]!r})"
        place = f"{source}, key '{key}'" if key else source
        cure = "Correct it; config/config.yaml describes every key"
        problems.append(bad_input(place, ", or ".join(dict.fromkeys(listed)) + given, cure))
    return problems


def _dotted_keys(section: Mapping[str, Any], prefix: str = "") -> list[str]:
    keys = []
    for key, value in section.items():
        keys.append(prefix + key)
        if isinstance(value, Mapping):
            keys += _dotted_keys(value, f"{prefix}{key}.")
    return keys


def _nearest_key(key: str, known: Sequence[str]) -> str | None:
    """A misspelt key of the same section, else the same key in another section."""
    section, _, leaf = key.rpartition(".")
    siblings = {k.rpartition(".")[2]: k for k in known if k.rpartition(".")[0] == section}
    if close := nearest(leaf.casefold(), siblings, cutoff=0.7):
        return siblings[close]
    misplaced = [k for k in known if k.rpartition(".")[2] == leaf]
    return nearest(key, misplaced or known)
