"""The sweeps of defences that a config asks for, and the protocols that each uses."""

from collections.abc import Collection, Iterator, Sequence
from dataclasses import dataclass

from gazeleak.config.defences import DEFENCES, key_of
from gazeleak.config.protocols import both_forms
from gazeleak.config.schema.defences import OwnDefence
from gazeleak.config.schema.lensless import Lensless
from gazeleak.config.schema.root import Config
from gazeleak.config.surfaces import LENSLESS
from gazeleak.config.variants import FIXED, NAME, Variant, vary
from gazeleak.io.errors import bad_input
from gazeleak.plan.runs import SOURCE_KEYS

# The stored surfaces that a real device would produce.
DEFENDED = [name for name, info in LENSLESS.items() if not info.view_of and "true" not in name]


@dataclass(frozen=True)
class Sweep:
    name: str
    surface: str
    strengths: Sequence[float]  # from zero up
    own: OwnDefence | None = None


def sweeps_of(config: Config, study: str) -> dict[str, Sweep]:
    given = getattr(config.defences, study).model_dump()
    sweeps = [
        Sweep(name, "raw" if study == "streams" else info.surface, sorted({0, *strengths}))
        for name, info in DEFENCES.items()
        if any(strengths := given.get(key_of(name), ()))
    ]
    for name, own in config.defences.own.items():
        if (own.surface == "raw") == (study == "streams"):
            sweeps.append(Sweep(name, own.surface, sorted({0, *own.strengths, *own.variants}), own))
    return {sweep.name: sweep for sweep in sweeps}


def variant_name(defence: str, strength: float) -> str:
    """No variant of a user's starts with an underscore."""
    return f"_{defence}_{strength:g}".replace(".", "p")


def own_variants(config: Config) -> Iterator[Variant[Lensless]]:
    """The variants that stand for the strengths of the user's own defences."""
    for name, own in config.defences.own.items():
        for strength, changes in own.variants.items():
            if fixed := [key for key in (*FIXED, *SOURCE_KEYS, "audit") if key in changes]:
                place = f"config, key 'defences.own.{name}'"
                raise bad_input(place, f"a defence cannot change '{fixed[0]}'", "Remove that key")
            yield vary(config.lensless, variant_name(name, strength), changes)


def check_own(config: Config, studies: Collection[str]) -> None:
    stored = [name for name, surface in config.lensless.surfaces.items() if not surface.join]
    offered = {"lensless": [*DEFENDED, *stored], "streams": ["raw"]}
    surfaces, taken = [name for study in studies for name in offered[study]], set(DEFENCES)
    for name, own in config.defences.own.items():
        place = f"config, key 'defences.own.{name}'"
        if not NAME.fullmatch(name):
            raise bad_input(place, "the name becomes a folder", "Use letters, digits, - and _")
        if name.casefold() in taken:
            raise bad_input(place, "that name is taken", "Choose another")
        taken.add(name.casefold())
        if own.surface not in surfaces:
            cure = f"Turn its study on, or name one of {', '.join(surfaces)}"
            raise bad_input(place, f"this run has no surface '{own.surface}' to defend", cure)
        if own.variants and own.surface == "raw":
            raise bad_input(place, "only the lensless study has variants", "Give a function")


def judged_protocols(config: Config, study: str) -> list[str]:
    """The single splits whose two forms a budget is judged under."""
    named = config.budget.protocol
    return [named] if named else getattr(config, study).audit.protocols


def budget_of(config: Config, surface: str) -> float | None:
    """The user's own budget. A stream gives its representations away, so theirs count too."""
    given = config.budget.surfaces
    related = [given[name] for name in ("engineered", "heatmap") if name in given]
    return given.get(surface, min(related) if related and surface == "raw" else None)


def swept_protocols(config: Config, study: str, surface: str) -> tuple[list[str], list[str]]:
    """The protocols that a sweep may use, and those of them that `auto` can spare.

    A surface with a budget is swept under whatever the target `budget` judges it by.
    """
    chosen = config.defences.protocols
    judged = judged_protocols(config, study) if budget_of(config, surface) else []
    usual = ["cross_session", *getattr(config, study).audit.protocols, *judged]
    alien = {"tiles", "segments"} if study == "lensless" else {"blocks", "max_gap"}
    names = [name for name in (usual if chosen == "auto" else chosen) if name not in alien]
    if not names:
        cause = f"none is a protocol of the study '{study}'"
        raise bad_input("config, key 'defences.protocols'", cause, "Add one, such as cross_session")
    names = list(dict.fromkeys(names))
    return names, [name for name in names if chosen == "auto" and name not in judged]


def deciding_protocols(config: Config, study: str, surface: str) -> list[str]:
    """The protocols that the choice rests on. A surface with a budget has that budget's."""
    swept, _ = swept_protocols(config, study, surface)
    has_budget = budget_of(config, surface) and config.defences.protocols == "auto"
    named = [name for name in judged_protocols(config, study) if name in swept]
    return both_forms(named if has_budget and named else swept)
