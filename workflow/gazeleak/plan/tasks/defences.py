"""The target `defences`: a job for each sweep, and each study's frontier."""

from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path
from typing import TYPE_CHECKING, Any

from gazeleak.config.attackers import probes_among
from gazeleak.config.defences import DEFENCES, KEYS, defence_info, key_of
from gazeleak.config.protocols import PROTOCOLS, both_forms
from gazeleak.config.schema.defences import OwnDefence
from gazeleak.io.checksums import fingerprint
from gazeleak.plan.costs import Cost
from gazeleak.plan.graph import Files
from gazeleak.plan.runs import FramesRun, StreamsRun, Study, study_of
from gazeleak.plan.sweeps import (
    Sweep,
    budget_of,
    deciding_protocols,
    sweeps_of,
    swept_protocols,
    variant_name,
)
from gazeleak.plan.task import Task, pick
from gazeleak.plan.tasks import attacks, encoders, extraction, frames
from gazeleak.plan.tasks.streams import actions

if TYPE_CHECKING:
    from gazeleak.plan.plan import Plan

FILES = [*both_forms(PROTOCOLS), "utility"]  # every name that a sweep's files can have
KEYED = [name for name in DEFENCES if key_of(name) in KEYS]
OPTICS = [name for name, info in DEFENCES.items() if not info.code and name not in KEYED]
PANEL_FITS = 12  # a point's folds and attackers take about as long as so many fits of the probes
UNITS = {
    "lensless": {"utility_metric": "angular_error", "delay_unit": "frames"},
    "streams": {"utility_metric": "top1", "delay_unit": "seconds"},
}


def own_files(own: OwnDefence) -> list[Path]:
    return [*extraction.module_files(own.function), *map(Path, own.files)]


def _written(run: Study, sweep: Sweep) -> list[str]:
    protocols, _ = swept_protocols(run.config, study_of(run), sweep.surface)
    return [f"defences/{sweep.name}/{name}.parquet" for name in [*both_forms(protocols), "utility"]]


def _sweeping(run: Study, sweeps: Sequence[Sweep], fits: int, task: Task) -> Task:
    """One job for these sweeps of one surface. `fits` counts each point's surfaces, and the
    task's own cost is what defending adds to attacking.
    """
    config, audit, study = run.config, run.settings.audit, study_of(run)
    surface, own, info = sweeps[0].surface, sweeps[0].own, defence_info(sweeps[0].name)
    protocols, spare = swept_protocols(config, study, surface)
    further, function = config.defences.further_attackers, info.code and f"gazeleak.{info.code}"
    attacking, modules = attacks.paneling(run, surface, [*audit.attackers, *further])
    settings = {
        **attacking,
        # The panel has the further attackers' probes in any case, with one seed.
        "attackers": [*audit.attackers, *(a for a in further if not probes_among([a]))],
        "windows": list(dict.fromkeys([config.defences.window, config.budget.window])),
        "sweeps": {sweep.name: sweep.strengths for sweep in sweeps},
        "function": own.function if own else function,
        "own_code": own and fingerprint(own_files(own)),
        "delay": own and own.delay,
        **{"lag": info.lag, "protocols": protocols, "spare": spare, "units": UNITS[study]},
        **{"view": attacks.view_of(run, surface), "seeds": audit.seeds},
        **pick(config.defences, "seed"),
    }
    cost = attacks.probe_cost(*attacks.size_of(run, surface), fits)
    return replace(
        task,
        settings={**settings, **task.settings},
        context={**attacks.where(run), **task.context},
        cost=Cost(
            cost.memory + task.cost.memory, PANEL_FITS * cost.seconds + task.cost.seconds, 1e7
        ),
        writes=[name for sweep in sweeps for name in _written(run, sweep)],
        imports=[*modules, *([function] if function else [])],
    )


def _optics(main: FramesRun, names: Sequence[str]) -> Task | None:
    if not (sweeps := [s for s in sweeps_of(main.config, "lensless").values() if s.name in names]):
        return None
    points = sum(len(sweep.strengths) - 1 for sweep in sweeps if key_of(sweep.name) == sweep.name)
    width, count = main.probe_values, main.survey.frames
    memory = 8 * width * count + 40 * width**2 + 500 * main.pixels * 36
    task = Task(
        "lensless.defences.sweep_optics:sweep_optics",
        settings={"captured": main.captured, **extraction.probe_tensors(main)}
        | pick(main.settings.optics, "noise_seed")
        | {"reconstruction": main.reconstruction},
        context=frames.root(main),
        reads=["samples"] if main.captured else None,
        cost=Cost(memory, points * 1e-6 * main.pixels * count),
    )
    return _sweeping(main, sweeps, 2 * (points + 1), task)


def optics(main: FramesRun, defence: str) -> Task | None:
    return _optics(main, [defence]) if defence in OPTICS else None


def keys(main: FramesRun) -> Task | None:
    return _optics(main, KEYED)


def defended(plan: "Plan", main: FramesRun, defence: str) -> Files:
    """The clean surface and its gaze, and the same of each variant that stands for a strength."""
    sweep, files = sweeps_of(main.config, "lensless")[defence], {}
    strengths = list(sweep.own.variants) if sweep.own else []
    variants = plan.variants(*(variant_name(defence, strength) for strength in strengths))
    for suffix, run in zip(["", *(f":{s:g}" for s in strengths)], [main, *variants], strict=True):
        files[f"surface{suffix}"] = attacks.stored(run, sweep.surface)
        files[f"prediction{suffix}"] = encoders.prediction(run, sweep.surface)
        if sweep.surface == "lensless":
            files[f"reconstruction{suffix}"] = attacks.stored(run, "reconstruction")
    return files


def surface(main: FramesRun, defence: str) -> Task | None:
    sweep = sweeps_of(main.config, "lensless").get(defence)
    if not sweep or defence in (*OPTICS, *KEYED):
        return None
    bottleneck, defences = main.settings.bottleneck, main.config.defences
    settings: dict[str, Any] = {
        "bottleneck": {"schedule": bottleneck.train, "training_seed": bottleneck.seed},
        "adversarial": {"schedule": defences.adversary, "training_seed": defences.seed},
    }.get(defence, {})
    settings |= {"grid": main.settings.gaze_split} if sweep.surface == "token" else {}
    reads = ["samples"]
    if sweep.surface == "lensless" and not extraction.why_no_reconstruction(main):
        reads += ["psf", *extraction.learned_inverse(main)]
        settings["reconstructing"] = main.reconstruction, frames.resizing(main)["resizing"]
    points, count = len(sweep.strengths), main.survey.frames
    cost = Cost(24 * attacks.size_of(main, sweep.surface)[1] * count, 2e-3 * count * points)
    task = Task("lensless.defences.sweep_surface:sweep_surface", settings, cost=cost, reads=reads)
    return _sweeping(main, [sweep], points, task)


def identity_encoders(streams: StreamsRun) -> Files:
    protocols, _ = swept_protocols(streams.config, "streams", "raw")
    return {f"model:{p}": streams.files(f"models/identity_raw_{p}.safetensors") for p in protocols}


def stream(streams: StreamsRun, defence: str) -> Task | None:
    if not (sweep := sweeps_of(streams.config, "streams").get(defence)):
        return None
    options = {"raw": {}, **pick(streams.settings, "engineered", "heatmap")}
    fits, training = 3 * len(sweep.strengths), actions(streams, "raw").cost
    task = Task(
        "streams.filters.sweep_streams:sweep_streams",
        settings={"options": options, **pick(streams.settings, "encoders")},
        cost=Cost(training.memory + 4 * streams.stored_bytes("raw"), fits * training.seconds),
    )
    return _sweeping(streams, [sweep], fits, task)


def swept(study: Study) -> Files:
    sweeps = sweeps_of(study.config, study_of(study)).values()
    return {f"sweep:{sweep.name}": study.files(*_written(study, sweep)) for sweep in sweeps}


def frontier(study: Study) -> Task:
    config, name = study.config, study_of(study)
    sweeps = sweeps_of(config, name)
    surfaces = [sweep.surface for sweep in sweeps.values()]
    settings = {
        "sweeps": list(sweeps),
        "judged": {each: deciding_protocols(config, name, each) for each in surfaces},
        "budgets": {each: budget_of(config, each) or config.defences.budget for each in surfaces},
    }
    settings |= pick(config.defences, "seed") | pick(config, "statistics")
    return Task("defences.measure_defences:measure_defences", settings, cost=Cost(3e9, 300, 1e6))
