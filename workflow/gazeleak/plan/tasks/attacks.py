"""Attacks on a surface. One job holds its protocols, windows, attackers and seeds."""

from collections.abc import Sequence
from pathlib import Path
from typing import Any

from gazeleak.config.attackers import ATTACKERS, STRONGEST, attacker_info, panel_with, probes_among
from gazeleak.config.protocols import PROTOCOLS, both_forms
from gazeleak.config.schema.root import Config
from gazeleak.config.surfaces import (
    ACTION_EMBEDDINGS,
    CONTROLS,
    LENSLESS,
    LOGGED,
    REPRESENTATIONS,
    derived_from,
)
from gazeleak.io.checksums import fingerprint
from gazeleak.io.errors import bad_input
from gazeleak.plan.costs import Cost
from gazeleak.plan.runs import StreamsRun, Study, study_of
from gazeleak.plan.sweeps import judged_protocols
from gazeleak.plan.task import Task, pick
from gazeleak.plan.tasks.extraction import module_files

CUES = 6
PROBE_FOLDS = {"leave_block_out": 4}
PANEL_FOLDS = 12  # about, for the usual three protocols
DENSENET_SECONDS = 0.03  # per segment, epoch and fold, on one core


def attacked(run: Study) -> list[str]:
    """The surfaces on a study's ladder."""
    if isinstance(run, StreamsRun):
        return [LOGGED, *REPRESENTATIONS, *ACTION_EMBEDDINGS, *run.settings.surfaces]
    return [*LENSLESS, *run.settings.surfaces]


def budgets_of(run: Study) -> dict[str, float]:
    """The budgets that are a study's. A user's own surface takes its name from a built-in one."""
    taken = run.config.lensless.surfaces if isinstance(run, StreamsRun) else ()
    given = run.config.budget.surfaces.items()
    return {name: rate for name, rate in given if name in attacked(run) and name not in taken}


def _sources(run: Study, surface: str) -> Sequence[str]:
    if own := run.settings.surfaces.get(surface):
        return own.join or [surface]
    return ((info := (LENSLESS | CONTROLS).get(surface)) and info.view_of) or [surface]


def stored(run: Study, attack: str) -> list[str]:
    """The stored surfaces that an attack reads. A view or a join reads others than its own."""
    names = _sources(run, attack.partition("/")[0])
    return run.files(*(f"surfaces/{name}.parquet" for name in names))


def view_of(run: Study, surface: str) -> list[list[Any]]:
    if isinstance(run, StreamsRun) or surface in run.settings.surfaces:
        return [["impute"]]
    if surface == "pca":
        return [["pca", run.settings.audit.pca_components]]
    if "cues" in _sources(run, surface)[1:]:
        return [["residualise", CUES, surface == "cues_and_residual"]]
    return []


def size_of(run: Study, surface: str) -> tuple[float, float]:
    """About how many samples a surface has, and how many values each."""
    if isinstance(run, StreamsRun):
        width = 12 * run.config.attackers.dynamics.kernels if surface in (LOGGED, "raw") else 512
        return run.seconds / run.settings.cleaning.window, width
    is_picture = _sources(run, surface)[0] in ("crop", "lensless", "reconstruction")
    return run.gallery_frames, run.probe_values if is_picture else 512


def probe_cost(samples: float, width: float, fits: int) -> Cost:
    seconds, disk = fits * (2 + samples * (width + 200) / 1e6), 200 * samples * fits
    return Cost(40 * samples * width + 10 * disk, seconds, disk)


def score_names(config: Config) -> list[str]:
    """Every name that a file of the probes' scores can have."""
    windows = config.lensless.controls.tiles.windows
    return [*PROTOCOLS, *(f"tiles_{window}" for window in windows if window > 1)]


def _changes(run: Study, surface: str, part: str) -> dict[str, Any] | None:
    """How an attack differs from the config's `audit`. A control matches the paper's own attack."""
    if isinstance(run, StreamsRun):
        return {} if surface in attacked(run) and surface != LOGGED and not part else None
    controls, audit = run.settings.controls, run.settings.audit
    if surface not in CONTROLS and surface not in attacked(run):
        return None
    if not part and surface in CONTROLS:
        protocols = controls.costly_protocols if "resnet" in surface else controls.protocols
        return {"protocols": protocols, "attackers": ["linear", "mlp"]}
    # Whatever the ladder is set to, each control has the rows that it is compared with.
    compared = list(dict.fromkeys([*controls.protocols, *controls.costly_protocols]))
    lacks_protocols = not set(compared) <= set(audit.protocols)
    more = [a for a in ("linear", "mlp", "knn") if lacks_protocols or a not in audit.attackers]
    parts: dict[str, Any] = {
        "": dict(run.probing),
        "more": {"protocols": compared, "attackers": more} if more else None,
        "splits": {"protocols": ["random", "max_gap", "leave_block_out"], "attackers": ["mlp"]},
        "stored": {"protocols": controls.costly_protocols, "attackers": ["linear"]},
        "trainings": {"protocols": controls.protocols, "attackers": ["mlp"]},
        "templates": {"protocols": controls.protocols, "attackers": ["template"]}
        | {"seeds": audit.seeds[:1]},
        "tiles": {"protocols": ["tiles"], "seeds": list(range(controls.tiles.trials))}
        | pick(controls.tiles, "attackers", "windows"),
    }
    return parts.get(part)


def _attacking(run: Study, surface: str, **fields: Any) -> dict[str, Any]:
    split_seed = getattr(run.settings.audit, "split_seed", None)
    return {"surface": surface, "split_seed": split_seed, **pick(run.config, "precision"), **fields}


def where(run: Study) -> dict[str, Any]:
    """The context of an attack. Its settings hold the part of `probes` that its attackers use."""
    return {"probes": run.config.attackers, **pick(run.config, "device")}


def probe(run: Study, attack: str) -> Task | None:
    """`attack` is a surface, or a surface and a control's name, as in `crop/splits`."""
    surface, _, part = attack.partition("/")
    if (changes := _changes(run, surface, part)) is None:
        return None
    chosen: dict[str, Any] = pick(run.settings.audit, "protocols", "attackers", "seeds")
    chosen |= {"windows": [1], **changes}
    probes = chosen["attackers"] = probes_among(chosen["attackers"])
    used = pick(run.config.attackers, "validation_fraction", *(set(probes) - {STRONGEST}))
    runs = [(name, window) for window in chosen["windows"] for name in chosen["protocols"]]
    fits = len(chosen["seeds"]) * sum(PROBE_FOLDS.get(name, 1) for name, _ in runs)
    return Task(
        "audit.jobs.attacking:attack",
        # The controls reuse the ladder's samples, which have been checked.
        _attacking(run, surface, view=view_of(run, surface), checked=not changes, used=used)
        | chosen,
        where(run) | {"variant": run.variant.name},
        probe_cost(*size_of(run, surface), fits),
        writes=[f"attacks/{attack}/{n if w == 1 else f'{n}_{w}'}.parquet" for n, w in runs],
        imports=[module for name in probes for module in attacker_info(name).modules],
    )


def own_files(names: Sequence[str]) -> list[Path]:
    """The code of the user's own attackers among `names`."""
    files = {name: module_files(name) for name in names if name not in ATTACKERS}
    if missing := [name for name, found in files.items() if not found]:
        cure = "Put its module in the folder that you run from, or install it"
        raise bad_input(f"config, attacker '{missing[0]}'", "its module cannot be found", cure)
    return list({path: None for found in files.values() for path in found})


def paneling(run: Study, surface: str, names: Sequence[str]) -> tuple[dict[str, Any], list[str]]:
    """The settings and the modules that decide what the panel finds, with `names` added to it."""
    attackers, sections = panel_with(names), run.config.attackers
    with_settings = [name for name in attackers if name in type(sections).model_fields]
    used = pick(sections, "validation_fraction", *with_settings)
    own = fingerprint(own_files(attackers))
    settings = _attacking(run, surface, attackers=attackers, used=used, own_attackers=own)
    return settings, [module for name in attackers for module in attacker_info(name).modules]


def panel(run: Study, attack: str) -> Task | None:
    """The ladder and the budget share its results."""
    if attack not in attacked(run):
        return None
    config, audit, study = run.config, run.settings.audit, study_of(run)
    protocols: list[str] = list(audit.protocols)
    windows = list(config.statistics.windows)
    if any(attack in derived_from(study, name) for name in budgets_of(run)):
        protocols += judged_protocols(config, study)
        windows.append(config.budget.window)
    settings, modules = paneling(run, attack, audit.attackers)
    # Another job stores the probes' scores under the single splits.
    apart = audit.protocols if probe(run, attack) else []
    samples, width = size_of(run, attack)
    seconds, learns = 0.5 + samples * (width + 500) / 1e6, "densenet" in audit.attackers
    seconds += learns * samples * DENSENET_SECONDS * config.attackers.densenet.train.epochs
    return Task(
        "audit.jobs.attacking:attack_with_panel",
        settings=settings
        | {"protocols": both_forms(protocols), "windows": list(dict.fromkeys(windows))}
        | {"view": [] if study == "streams" else view_of(run, attack), "seeds": audit.seeds[:1]}
        | {"stored_apart": dict.fromkeys(apart, probes_among(audit.attackers))},
        context=where(run),
        cost=Cost(5e8 + 60 * samples * width, PANEL_FOLDS * seconds, 1e6, parallel=learns),
        writes=[f"attacks/{attack}/panel/{name}.parquet" for name in both_forms(protocols)],
        imports=modules,
    )


def scores(run: Study, attacks: Sequence[str], of_panel: bool = False) -> list[str]:
    """The files that the probes, or the panel, write for these attacks."""
    tasks = [(panel if of_panel else probe)(run, attack) for attack in attacks]
    return run.files(*(name for task in tasks if task for name in task.writes or ()))
