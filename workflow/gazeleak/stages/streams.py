"""The streams study: clean segments, represent them, train on them, and probe every surface."""

from dataclasses import dataclass, replace
from functools import cache, cached_property, partial
from typing import Any

from gazeleak.config.schema.streams import Streams
from gazeleak.config.surfaces import ACTION_EMBEDDINGS, REPRESENTATIONS, describe_surface
from gazeleak.dag.costs import Cost
from gazeleak.dag.plan import Plan
from gazeleak.dag.stage import File, Stage, pick
from gazeleak.dag.survey import Files, survey_recordings
from gazeleak.stages import published
from gazeleak.stages.attacks import probe_cost, probing
from gazeleak.stages.presentation import Section, provenance, tabulate

PROBED = [*REPRESENTATIONS, *ACTION_EMBEDDINGS]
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
        return 4 * self.seconds * per_second.get(surface, 12 * self.settings.cleaning.rate)

    def add(self, name: str, job: str, **fields: Any) -> Stage:
        return self.plan.add(Stage(f"{self.plan.folder}/streams", name, job, **fields))


@cache
def index(run: StreamsRun) -> Stage:
    settings, source = run.settings, run.settings.recordings.source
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
            "reader": readers.get(source),
            "data": run.survey[0].fingerprint,
            **pick(settings, "cleaning", "labels"),
        },
        context={"path": settings.recordings.path},
        outputs={
            "samples": ["samples.parquet"],
            "clean": ["clean.parquet"],
            "account": ["tables/cleaning.csv"],
        },
        cost=Cost(5e8 + 4 * run.stored_bytes("raw"), 0.005 * run.seconds, run.stored_bytes("raw")),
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


def _probe(run: StreamsRun, name: str, part: str = "", **changes: Any) -> list[File]:
    """`changes` replace the config's `protocols`, `attackers` or `seeds`, in a job named `part`."""
    config, represented = run.plan.config, name.removesuffix("_embedding")
    audit = run.settings.audit.model_copy(update=changes)
    surface = represent(run, name) if name == represented else train(run, represented)["embedding"]
    fits, folder = len(audit.protocols) * len(audit.seeds), f"attacks/{name}/{part}".rstrip("/")
    return run.add(
        f"attack_{name}_{part}".rstrip("_"),
        "attack",
        settings={
            "surface": name,
            "view": [["impute"]],
            "windows": [1],
            "checked": True,
            **pick(audit, "protocols", "seeds", "split_seed"),
            **probing(config, audit.attackers),
        },
        context={"probes": config.attackers, "variant": "main", **pick(config, "device")},
        inputs={"samples": index(run)["samples"], "surface": surface},
        outputs={"scores": [f"{folder}/{protocol}.parquet" for protocol in audit.protocols]},
        cost=probe_cost(run.seconds / 5, 2 * run.settings.heatmap.size**2, fits),
    )["scores"]


def for_budget(run: StreamsRun, name: str, **changes: Any) -> tuple[list[File], list[File]]:
    """The probes' scores, and those of the identity encoders, which may do better."""
    single_folds = [protocol for protocol in changes["protocols"] if protocol != "leave_block_out"]
    protocols = single_folds if name in REPRESENTATIONS else []
    rivals = [train(run, name, protocol)["scores"][0] for protocol in protocols]
    return _probe(run, name, "budget", **changes), rivals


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
    models = [stage["model"][0] for stage in [*actions.values(), *identities]]
    samples = {"samples": index(run)["samples"]}
    table = partial(tabulate, run.plan, "streams")
    measure = partial(table, settings=pick(run.plan.config, "statistics"))
    return {
        **provenance(run.plan, "streams", index(run)["samples"], attacks, run.survey[0]),
        "cleaning": index(run)["account"][0],
        **measure(
            "measure_streams_leakage",
            "measure_leakage",
            {"table": "leakage"},
            inputs={"scores": attacks},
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
            inputs={**samples, "scores": attacks},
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
        typeset=["ladder", "leakage", "equivalence", "utility", "parameters", "people"],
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
