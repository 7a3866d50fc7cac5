"""The target `defences`: a job for each sweep, and each study's frontier."""

from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any

from gazeleak.config.attackers import probes_among
from gazeleak.config.defences import KEYS, OPTICS, Sweep, key_of, sweeps_of
from gazeleak.config.protocols import both_forms
from gazeleak.config.schema.defences import OwnDefence
from gazeleak.config.surfaces import LENSLESS
from gazeleak.config.variants import FIXED, vary
from gazeleak.dag.checksums import fingerprint
from gazeleak.dag.costs import Cost
from gazeleak.dag.plan import Plan
from gazeleak.dag.stage import File, Stage, pick
from gazeleak.io.errors import bad_input
from gazeleak.stages import frames, ladder, streams, surfaces
from gazeleak.stages.attacks import probe_cost, view_of
from gazeleak.stages.own_surfaces import module_files
from gazeleak.stages.panel import judged_protocols, paneling
from gazeleak.stages.presentation import Section, tabulate
from gazeleak.stages.run import SOURCE_KEYS, Run
from gazeleak.stages.streams import StreamsRun

# Those of the ladder that a device has, and that are stored.
DEFENDED = [name for name, info in LENSLESS.items() if not info.view_of and "true" not in name]
PANEL_FITS = 12  # a point's folds and attackers take about as long as so many fits of the probes
UNITS = {
    "lensless": {"utility_metric": "angular_error", "delay_unit": "frames"},
    "streams": {"utility_metric": "top1", "delay_unit": "seconds"},
}


def files_of(own: OwnDefence) -> list[Path]:
    return [
        Path(path) for path in [*(module_files(own.function) if own.function else []), *own.files]
    ]


def _budget(plan: Plan, surface: str) -> float | None:
    """The user's own. A stream gives its representations away, so their budgets count too."""
    given = plan.config.budget.surfaces
    related = [given[name] for name in ("engineered", "heatmap") if name in given]
    return given.get(surface, min(related) if related and surface == "raw" else None)


def _protocols(plan: Plan, study: str, surface: str) -> tuple[list[str], list[str]]:
    """Those that a sweep may use, and those of them that `auto` can spare.

    A surface with a budget is swept under whatever the target `budget` judges it by.
    """
    chosen = plan.config.defences.protocols
    judged: list[str] = []
    usual = getattr(plan.config, study).audit.protocols
    if _budget(plan, surface) is not None:
        judged = judged_protocols(plan.config, study)
    usual = ["cross_session", *usual, *judged]
    alien = {"tiles", "segments"} if study == "lensless" else {"blocks", "max_gap"}
    names = [name for name in (usual if chosen == "auto" else chosen) if name not in alien]
    if not names:
        cause = f"none is a protocol of the study '{study}'"
        raise bad_input("config, key 'defences.protocols'", cause, "Add one, such as cross_session")
    names = list(dict.fromkeys(names))
    return names, [name for name in names if chosen == "auto" and name not in judged]


def _judged(plan: Plan, study: str, surface: str) -> list[str]:
    """Those that the choice rests on. For a surface with a budget, they are that budget's."""
    swept, _ = _protocols(plan, study, surface)
    has_budget = _budget(plan, surface) is not None and plan.config.defences.protocols == "auto"
    named = [name for name in judged_protocols(plan.config, study) if name in swept]
    return both_forms(named if has_budget and named else swept)


def _sweep(
    plan: Plan, study: str, job: str, sweeps: Sequence[Sweep], settings: Any, **fields: Any
) -> Stage:
    """One job for these sweeps, which are of one surface."""
    config, own = plan.config, sweeps[0].own
    protocols, spare = _protocols(plan, study, sweeps[0].surface)
    audit, further = getattr(config, study).audit, config.defences.further_attackers
    attacking, modules = paneling(config, [*audit.attackers, *further])
    files = [*both_forms(protocols), "utility"]
    name = "keys" if key_of(sweeps[0].name) in KEYS else sweeps[0].name
    return plan.add(
        Stage(
            f"{plan.folder}/{study}",
            f"sweep_{study}_{'own_' if own else ''}{name}",
            job,
            settings={
                **settings,
                **UNITS[study],
                **attacking,
                **pick(audit, "seeds"),
                # The panel has the further attackers' probes in any case, with one seed.
                "attackers": [*audit.attackers, *(a for a in further if not probes_among([a]))],
                "windows": list(dict.fromkeys([config.defences.window, config.budget.window])),
                "surface": sweeps[0].surface,
                "sweeps": {sweep.name: sweep.strengths for sweep in sweeps},
                "own": own
                and {**pick(own, "function", "delay"), "code": fingerprint(files_of(own))},
                "protocols": protocols,
                "spare": spare,
                "seed": config.defences.seed,
            },
            context={
                "probes": config.attackers,
                **pick(config, "device"),
                **fields.pop("context", {}),
            },
            outputs={
                sweep.name: [f"defences/{sweep.name}/{n}.parquet" for n in files]
                for sweep in sweeps
            },
            modules=modules,
            **fields,
        )
    )


def _probing_cost(samples: float, width: float, fits: int, memory: float, seconds: float) -> Cost:
    """`fits` counts each point's surfaces, and `memory` and `seconds` what defending adds."""
    cost = probe_cost(samples, width, fits)
    return Cost(cost.memory + memory, PANEL_FITS * cost.seconds + seconds, 1e7, uses_device=True)


def _optics(run: Run, sweeps: Sequence[Sweep]) -> Stage:
    optics, width = run.settings.optics, surfaces.pixel_count(run)
    points = sum(len(sweep.strengths) - 1 for sweep in sweeps if key_of(sweep.name) == sweep.name)
    inputs = {"samples": frames.samples(run)}
    if not run.captured:
        inputs |= {name: surfaces.stored(run, name) for name in ("lensless", "reconstruction")}
        inputs["prediction"] = surfaces.PREDICTIONS["lensless"](run, "lensless")
        inputs |= {"psf": frames.psf(run)["psf"], "images": frames.images(run)}
    settings = {
        "view": [],
        "captured": run.captured,
        "size": run.settings.tensors.probe_size,
        **frames.resizing(run),
        **pick(optics, "noise", "noise_seed"),
        **pick(run.settings, "reconstruction"),
    }
    fits = 2 * (points + 1)
    memory = 8 * width * run.survey.frames + 40 * width**2 + 500 * run.pixels * 36
    seconds = points * 1e-6 * run.pixels * run.survey.frames
    cost = _probing_cost(run.gallery_frames, width, fits, memory, seconds)
    fields = {"inputs": inputs, "context": frames.root(run), "cost": cost, "priority": 1}
    return _sweep(run.plan, "lensless", "sweep_optics", sweeps, settings, **fields)


def _stored(run: Run, surface: str, suffix: str = "") -> dict[str, list[File]]:
    predict = surfaces.PREDICTIONS.get(surface)
    scenes = surfaces.stored(run, "reconstruction") if surface == "lensless" else []
    return {
        f"reconstruction{suffix}": scenes,
        f"surface{suffix}": surfaces.stored(run, surface),
        f"prediction{suffix}": predict(run, surface) if predict else [],
    }


def _surface(run: Run, sweep: Sweep) -> Stage:
    inputs = {"samples": frames.samples(run), **_stored(run, sweep.surface)}
    for strength, changes in (sweep.own.variants if sweep.own else {}).items():
        if fixed := [key for key in (*FIXED, *SOURCE_KEYS, "audit") if key in changes]:
            place = f"config, key 'defences.own.{sweep.name}'"
            raise bad_input(place, f"a defence cannot change '{fixed[0]}'", "Remove that key")
        # No variant of a user's starts with an underscore. Its utility needs every frame measured.
        variant = vary(run.settings, f"_{sweep.name}_{strength:g}".replace(".", "p"), changes)
        inputs |= _stored(run.varied(variant), sweep.surface, f":{strength:g}")

    bottleneck, defences = run.settings.bottleneck, run.plan.config.defences
    settings: dict[str, Any] = {
        "bottleneck": {"schedule": bottleneck.train, "training_seed": bottleneck.seed},
        "adversarial": {"schedule": defences.adversary, "training_seed": defences.seed},
    }.get(sweep.name, {})
    settings |= {"grid": run.settings.gaze_split} if sweep.surface == "token" else {}
    settings["view"] = view_of(run, sweep.surface)
    if sweep.surface == "lensless" and not surfaces.why_no_reconstruction(run):
        inputs["psf"] = frames.psf(run)["psf"]
        settings |= {**frames.resizing(run), **pick(run.settings, "reconstruction")}
    width = surfaces.pixel_count(run) if sweep.surface in DEFENDED[:3] else 512
    fits = len(sweep.strengths)
    memory, seconds = (
        24 * width * run.survey.frames,
        2e-3 * run.survey.frames * len(sweep.strengths),
    )
    cost = _probing_cost(run.gallery_frames, width, fits, memory, seconds)
    return _sweep(
        run.plan, "lensless", "sweep_surface", [sweep], settings, inputs=inputs, cost=cost
    )


def lensless_section(run: Run) -> Section:
    sweeps = sweeps_of(run.plan.config.defences, "lensless")
    keys = [sweep for sweep in sweeps if key_of(sweep.name) in KEYS and not sweep.own]
    stages = [
        _optics(run, keys if sweep in keys else [sweep])
        if sweep.name in OPTICS
        else _surface(run, sweep)
        for sweep in sweeps
    ]
    people = ladder.section(run).tables["people"]
    return _section(run.plan, "lensless", sweeps, stages, frames.samples(run), people)


def streams_section(run: StreamsRun) -> Section:
    plan, settings, index = run.plan, run.settings, streams.index(run)
    sweeps = sweeps_of(plan.config.defences, "streams")
    inputs = {"samples": index["samples"], "clean": index["clean"]}
    for protocol in _protocols(plan, "streams", "raw")[0] if sweeps else []:
        inputs[f"model:{protocol}"] = streams.train(run, "raw", protocol)["model"]
    actions = streams.train(run, "raw")
    inputs["actions"] = actions["scores"]
    shared = {
        "view": [["impute"]],
        "options": {"raw": {}, **pick(settings, "engineered", "heatmap")},
        **pick(settings, "encoders"),
        **pick(settings.audit, "split_seed"),
    }
    stages = []
    for sweep in sweeps:
        points = len(sweep.strengths)
        memory = actions.cost.memory + 4 * run.stored_bytes("raw")
        seconds = 3 * points * actions.cost.seconds
        cost = _probing_cost(run.seconds / 5, 512, 3 * points, memory, seconds)
        fields: dict[str, Any] = {"inputs": inputs, "cost": cost, "priority": 1}
        stages.append(_sweep(plan, "streams", "sweep_streams", [sweep], shared, **fields))
    people = streams.section(run).tables["people"]
    return _section(plan, "streams", sweeps, stages, index["samples"], people)


def _section(
    plan: Plan,
    study: str,
    sweeps: Sequence[Sweep],
    stages: Sequence[Stage],
    samples: list[File],
    people: File,
) -> Section:
    config, defences = plan.config, plan.config.defences
    inputs: Mapping[str, list[File]] = {
        f"sweep:{sweep.name}": stage[sweep.name]
        for sweep, stage in zip(sweeps, stages, strict=True)
    }
    tables = tabulate(
        plan,
        study,
        f"measure_{study}_defences",
        "measure_defences",
        {"table": "defences", "choice": "defences_choice", "notes": "defences_notes"},
        settings={
            "sweeps": [sweep.name for sweep in sweeps],
            "judged": {sweep.surface: _judged(plan, study, sweep.surface) for sweep in sweeps},
            "budgets": {
                sweep.surface: _budget(plan, sweep.surface) or defences.budget for sweep in sweeps
            },
            **pick(defences, "seed"),
            **pick(config, "statistics"),
        },
        inputs={"samples": samples, **inputs},
        cost=Cost(3e9, 300, 1e6),
    )
    return Section(
        f"{study}_defences",
        study,
        {**tables, "people": people},
        figures={"frontier": ["defences", "defences_choice", "people"]},
        typeset=["defences", "defences_choice"],
    )
