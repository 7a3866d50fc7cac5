"""The streams study: clean segments, represent them, train on them, and probe every surface."""

from dataclasses import dataclass, replace
from functools import cache, cached_property, partial
from typing import Any

from gazeleak.config.schema.streams import Streams
from gazeleak.config.surfaces import ACTION_EMBEDDINGS, LOGGED, REPRESENTATIONS, describe_surface
from gazeleak.dag.costs import Cost
from gazeleak.dag.plan import Plan
from gazeleak.dag.stage import File, Stage, pick
from gazeleak.dag.survey import Files, survey_recordings
from gazeleak.stages import published
from gazeleak.stages.attacks import probe_cost, probe_modules, probing
from gazeleak.stages.panel import judged_protocols, panel
from gazeleak.stages.presentation import Section, provenance, tabulate

PROBED = [*REPRESENTATIONS, *ACTION_EMBEDDINGS]
ATTACKED = [LOGGED, *PROBED]
LOGGED_RATE = 250  # Hz; a guess, since the files are not read until their job runs
TRAINING_SECONDS = 2e-4  # per second of recording, epoch and seed, on one core


@dataclass(frozen=True, eq=False)
class StreamsRun:
    plan: Plan

    @property
    def settings(self) -> Streams:
        return self.plan.config.streams

    @cached_property
    def survey(self) -> tuple[Files, float]:
        return survey_recordings(self.settings)

    @property
    def seconds(self) -> float:
        return self.survey[1]

    def stored_bytes(self, surface: str) -> float:
        """Of one representation; that of the clean segments is about that of `raw`."""
        heatmap = self.settings.heatmap
        per_second = {"heatmap": heatmap.size**2 / heatmap.window, "engineered": 50}
        per_second[LOGGED] = 10 * LOGGED_RATE
        return 4 * self.seconds * per_second.get(surface, 12 * self.settings.cleaning.rate)

    def add(self, name: str, job: str, **fields: Any) -> Stage:
        return self.plan.add(Stage(f"{self.plan.folder}/streams", name, job, **fields))


@cache
def index(run: StreamsRun) -> Stage:
    settings, source = run.settings, run.settings.recordings.source
    logged = run.stored_bytes(LOGGED)
    readers = {
        "synthetic": settings.synthetic,
        "manifest": settings.format,
        "holoassist": settings.holoassist,
    }
    return run.add(
        "index_segments",
        "index_segments",
        settings={
            "source": source,
            "logged": describe_surface(LOGGED),
            "reader": readers.get(source),
            "data": run.survey[0].fingerprint,
            **pick(settings, "cleaning", "labels"),
        },
        context={"path": settings.recordings.path},
        outputs={
            "samples": ["samples.parquet"],
            "clean": ["clean.parquet"],
            "logged": [f"surfaces/{LOGGED}.parquet"],
            "account": ["tables/cleaning.csv"],
        },
        cost=Cost(
            5e8 + 4 * run.stored_bytes("raw") + logged,
            0.005 * run.seconds,
            run.stored_bytes("raw") + logged,
        ),
        is_check=True,
        priority=2,
    )


@cache
def represent(run: StreamsRun, surface: str) -> list[File]:
    code = f"gazeleak.streams.representations.{surface}"
    return run.add(
        f"represent_{surface}",
        "represent",
        settings={
            "surface": describe_surface(surface),
            "module": code,
            "options": getattr(run.settings, surface, {}),
        },
        inputs={"samples": index(run)["samples"], "clean": index(run)["clean"]},
        outputs={"surface": [f"surfaces/{surface}.parquet"]},
        modules=[code],
        cost=Cost(5e8, 0.003 * run.seconds, run.stored_bytes(surface)),
    )["surface"]


def train(run: StreamsRun, surface: str, protocol: str | None = None) -> Stage:
    """The identity encoders of one protocol; without one, the action encoders."""
    config, encoders, seeds = run.plan.config, run.settings.encoders, run.settings.audit.seeds
    if protocol:
        name, task = f"identity_{surface}_{protocol}", {"task": "identity", "protocol": protocol}
        outputs = {"scores": [f"attacks/{surface}/supcon/{protocol}.parquet"]}
    else:
        name, task = f"action_{surface}", {"task": "action", "protocol": "segments"}
        outputs = {
            "scores": [f"predictions/{surface}.parquet"],
            "embedding": [f"surfaces/{surface}_embedding.parquet"],
        }
    shipped = {} if protocol else {"embedding": describe_surface(f"{surface}_embedding")}
    size = max(1.0, run.stored_bytes(surface) / max(run.stored_bytes("raw"), 1))
    passes = run.seconds * size * encoders.pretrain.epochs * len(seeds)
    return run.add(
        f"train_{name}",
        "train_classifier",
        settings={
            **task,
            **shipped,
            "encoders": encoders,
            **pick(config, "precision"),
            **pick(run.settings.audit, "seeds", "split_seed"),
            **pick(config.attackers, "validation_fraction"),
        },
        context=pick(config, "device"),
        inputs={"samples": index(run)["samples"], "surface": represent(run, surface)},
        outputs={"model": [f"models/{name}.safetensors"], **outputs},
        cost=Cost(
            1e7 * size * encoders.pretrain.batch_size + 4 * run.stored_bytes(surface),
            TRAINING_SECONDS * passes,
            disk=1e7,
            uses_device=True,
        ),
    )


def _inputs(run: StreamsRun, name: str) -> dict[str, list[File]]:
    if name == LOGGED:
        surface = index(run)["logged"]
    elif name in REPRESENTATIONS:
        surface = represent(run, name)
    else:
        surface = train(run, name.removesuffix("_embedding"))["embedding"]
    return {"samples": index(run)["samples"], "surface": surface}


def _probe(run: StreamsRun, name: str) -> list[File]:
    config, audit = run.plan.config, run.settings.audit
    fits = len(audit.protocols) * len(audit.seeds)
    return run.add(
        f"attack_{name}",
        "attack",
        settings={
            "surface": name,
            "view": [["impute"]],
            "windows": [1],
            **pick(audit, "protocols", "seeds", "split_seed"),
            **probing(config, audit.attackers),
        },
        context={"probes": config.attackers, "variant": "main", **pick(config, "device")},
        inputs=_inputs(run, name),
        outputs={"scores": [f"attacks/{name}/{protocol}.parquet" for protocol in audit.protocols]},
        modules=probe_modules(audit.attackers),
        cost=probe_cost(run.seconds / 5, 2 * run.settings.heatmap.size**2, fits),
    )["scores"]


def _panel(run: StreamsRun, name: str) -> list[File]:
    config, segments = run.plan.config, run.seconds / run.settings.cleaning.window
    is_moving = name in (LOGGED, "raw")
    size = segments, 12 * config.attackers.dynamics.kernels if is_moving else 512
    audit, inputs = run.settings.audit, _inputs(run, name)
    return panel(run.add, config, "streams", audit, name, [], size, inputs, name in PROBED)


def for_budget(run: StreamsRun, name: str) -> list[File]:
    """Every attack on a surface: the panel's, the probes' and the identity encoders'."""
    protocols = judged_protocols(run.plan.config, "streams") if name in REPRESENTATIONS else []
    rivals = [train(run, name, protocol)["scores"][0] for protocol in protocols]
    return [*_panel(run, name), *(_probe(run, name) if name in PROBED else []), *rivals]


def _tables(run: StreamsRun) -> dict[str, File]:
    actions = {name: train(run, name) for name in REPRESENTATIONS}
    identities = [
        train(run, name, protocol)
        for name in REPRESENTATIONS
        for protocol in run.settings.audit.protocols
    ]
    action = [stage["scores"][0] for stage in actions.values()]
    identity = [stage["scores"][0] for stage in identities]
    attacks = [*identity, *(f for name in PROBED for f in _probe(run, name))]
    counted = [file for name in ATTACKED for file in _panel(run, name)]
    models = [stage["model"][0] for stage in [*actions.values(), *identities]]
    samples = {"samples": index(run)["samples"]}
    table = partial(tabulate, run.plan, "streams")
    measure = partial(table, settings=pick(run.plan.config, "statistics"))
    return {
        **provenance(run.plan, "streams", index(run)["samples"], attacks + counted, run.survey[0]),
        "cleaning": index(run)["account"][0],
        **table(
            "measure_streams_leakage",
            "measure_leakage",
            {"table": "leakage"},
            settings={**pick(run.plan.config, "statistics"), "study": "streams"},
            inputs={"scores": attacks, "panels": counted},
        ),
        **measure(
            "measure_actions", "measure_actions", {"table": "utility"}, inputs={"scores": action}
        ),
        **measure(
            "compare_representations",
            "compare_representations",
            {"table": "equivalence"},
            inputs={"action": action, "identity": identity},
        ),
        **table(
            "describe_streams",
            "describe_study",
            {"people": "people", "notes": "notes"},
            settings={"notes": [f"Head pose is {run.settings.cleaning.head_pose}."]},
            inputs={**samples, "scores": attacks + counted},
        ),
        **table(
            "collect_streams_training",
            "collect_training",
            {"table": "training"},
            inputs={**samples, "models": models},
        ),
        **table(
            "count_parameters",
            "count_parameters",
            {"table": "parameters"},
            inputs={**samples, "models": models},
        ),
    }


@cache
def section(run: StreamsRun) -> Section:
    settings = run.settings
    example = run.add(
        "pick_segment_example",
        "pick_segment_example",
        settings={
            "rate": settings.cleaning.rate,
            "windows": {name: getattr(settings, name).window for name in ("engineered", "heatmap")},
        },
        inputs={
            "samples": index(run)["samples"],
            "surfaces": [file for name in REPRESENTATIONS for file in represent(run, name)],
        },
        outputs={"examples": ["examples/segment.safetensors"]},
    )
    return Section(
        "streams",
        "streams",
        tables=_tables(run),
        examples={"segment": example["examples"][0]},
        figures={
            "utility": ["utility", "people"],
            "privacy": ["leakage", "people"],
            "tradeoff": ["leakage", "utility", "people"],
            "ladder": ["leakage", "people"],
            "representations": ["segment"],
        },
        typeset=["ladder", "probes", "leakage", "equivalence", "utility", "parameters", "people"],
    )


def published_section(run: StreamsRun) -> Section:
    main = section(run)
    tables = {name: main.tables[name] for name in ("leakage", "people")}
    setup = {"head pose": run.settings.cleaning.head_pose}
    return replace(
        main,
        name="streams_published",
        tables={**tables, **published.compare(run.plan, "streams", tables, setup)},
        examples={},
        figures={"published": ["published", "people"]},
        typeset=["published"],
    )
