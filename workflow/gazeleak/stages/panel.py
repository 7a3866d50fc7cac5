"""The panel of attackers on one surface: one job, whose results the ladder and the budget share."""

from collections.abc import Callable, Collection, Sequence
from pathlib import Path
from typing import Any

from gazeleak.config.attackers import ATTACKERS, attacker_info, panel_with, probes_among
from gazeleak.config.protocols import both_forms
from gazeleak.config.schema.root import Config
from gazeleak.config.surfaces import derived_from
from gazeleak.dag.checksums import fingerprint
from gazeleak.dag.costs import Cost
from gazeleak.dag.stage import File, Stage, pick
from gazeleak.io.errors import bad_input
from gazeleak.stages.own_surfaces import module_files

FOLDS = 12  # about, for the usual three protocols
DENSENET_SECONDS = 0.03  # per segment, epoch and fold, on one core


def own_files(names: Sequence[str]) -> list[Path]:
    """The code of the user's own attackers among `names`."""
    files = {name: module_files(name) for name in names if name not in ATTACKERS}
    if missing := [name for name, found in files.items() if not found]:
        cure = "Put its module in the folder that you run from, or install it"
        raise bad_input(f"config, attacker '{missing[0]}'", "its module cannot be found", cure)
    return list({Path(path): None for found in files.values() for path in found})


def paneling(config: Config, names: Sequence[str]) -> tuple[dict[str, Any], list[str]]:
    """The settings and the modules that decide what the panel finds, with `names` added to it."""
    attackers = panel_with(names)
    with_settings = [name for name in attackers if name in type(config.attackers).model_fields]
    settings = {
        "attackers": attackers,
        "used": pick(config.attackers, "validation_fraction", *with_settings),
        "own_attackers": fingerprint(own_files(attackers)),
        **pick(config, "precision"),
    }
    return settings, [module for name in attackers for module in attacker_info(name).modules]


def budgets_of(config: Config, study: str, surfaces: Collection[str]) -> dict[str, float]:
    """Those of a study's `surfaces`. A user's own surface takes its name from a built-in one."""
    taken = config.lensless.surfaces if study == "streams" else ()
    given = config.budget.surfaces.items()
    return {name: rate for name, rate in given if name in surfaces and name not in taken}


def judged_protocols(config: Config, study: str) -> list[str]:
    """The single splits whose two forms a budget is judged under."""
    named = config.budget.protocol
    return [named] if named else getattr(config, study).audit.protocols


def panel_cost(config: Config, names: Sequence[str], samples: float, width: float) -> Cost:
    seconds = FOLDS * (5 + samples * (width + 500) / 1e6)
    if "densenet" in names:
        seconds += FOLDS * samples * DENSENET_SECONDS * config.attackers.densenet.train.epochs
    memory = 5e8 + 60 * samples * width
    return Cost(memory, seconds, 1e6, parallel="densenet" in names, uses_device=True)


def panel(
    add: Callable[..., Stage],
    config: Config,
    study: str,
    audit: Any,
    surface: str,
    view: Sequence[Any],
    size: tuple[float, float],
    inputs: dict[str, list[File]],
    is_probed: bool = True,
) -> list[File]:
    """`audit` is the study's section of that name, and `size` is samples by values.

    If the surface `is_probed`, another job stores its probes' scores under the single splits.
    """
    protocols, windows = list(audit.protocols), list(config.statistics.windows)
    budgets = budgets_of(config, study, config.budget.surfaces)
    if any(surface in derived_from(study, name) for name in budgets):
        protocols += judged_protocols(config, study)
        windows.append(config.budget.window)
    protocols = both_forms(protocols)
    settings, modules = paneling(config, audit.attackers)
    apart = dict.fromkeys(audit.protocols, probes_among(audit.attackers)) if is_probed else {}
    return add(
        f"{study}_panel_{surface}",
        "attack_with_panel",
        settings={
            **settings,
            **{"surface": surface, "view": view, "protocols": protocols, "stored_apart": apart},
            "windows": list(dict.fromkeys(windows)),
            "seeds": audit.seeds[:1],
            "split_seed": getattr(audit, "split_seed", None),
        },
        context={"probes": config.attackers, **pick(config, "device")},
        inputs=inputs,
        outputs={"scores": [f"attacks/{surface}/panel/{name}.parquet" for name in protocols]},
        modules=modules,
        cost=panel_cost(config, audit.attackers, *size),
        priority=int(size[1] > 1000),
    )["scores"]
