"""The streams study: clean segments, represent them, and train on them."""

from dataclasses import replace

from gazeleak.config.readers import RECORDING_READERS
from gazeleak.config.surfaces import LOGGED, describe_surface
from gazeleak.plan.costs import Cost
from gazeleak.plan.runs import StreamsRun
from gazeleak.plan.task import Task, pick

READING_SECONDS = 0.005  # per second of recording
TRAINING_SECONDS = 2e-4  # per second of recording, epoch and seed, on one core


def index(run: StreamsRun) -> Task:
    settings, source = run.settings, run.settings.recordings.source
    info, clean = RECORDING_READERS[source], run.stored_bytes("raw")
    reader, logged = f"gazeleak.streams.readers.{info.code}", run.stored_bytes(LOGGED)
    return Task(
        "streams.jobs.segments:index_segments",
        settings={"source": source, "reader": reader, "data": run.survey[0].fingerprint}
        | {"options": info.options and getattr(settings, info.options)}
        | {"surface": describe_surface(LOGGED), **pick(settings, "cleaning", "labels")},
        context={"path": settings.recordings.path},
        imports=[reader],
        cost=Cost(
            5e8 + 4 * clean + logged,
            READING_SECONDS * run.seconds / min(run.shards, 4),
            clean + logged,
        ),
        is_check=True,
    )


def clean(run: StreamsRun, shard: str) -> Task | None:
    """With a single shard, `index_segments` reads the files itself."""
    if run.shards == 1 or int(shard) >= run.shards:
        return None
    whole = index(run)
    settings = {key: whole.settings[key] for key in ("reader", "data", "options", "cleaning")}
    disk = whole.cost.disk / run.shards
    return replace(
        whole,
        address="streams.jobs.segments:clean_shard",
        settings={**settings, "shards": run.shards},
        prunable=True,
        cost=Cost(5e8 + 3 * disk, READING_SECONDS * run.seconds / run.shards, disk),
    )


def represent(run: StreamsRun, surface: str) -> Task:
    code = f"gazeleak.streams.representations.{surface}"
    options = getattr(run.settings, surface, {})
    return Task(
        "streams.jobs.segments:represent",
        settings={"surface": describe_surface(surface), "module": code, "options": options},
        imports=[code],
        cost=Cost(5e8, 0.003 * run.seconds, run.stored_bytes(surface)),
    )


def identity(run: StreamsRun, surface: str, protocol: str) -> Task:
    config, encoders, audit = run.config, run.settings.encoders, run.settings.audit
    size = max(1.0, run.stored_bytes(surface) / max(run.stored_bytes("raw"), 1))
    passes = run.seconds * size * encoders.pretrain.epochs * len(audit.seeds)
    memory = 1e7 * size * encoders.pretrain.batch_size + 4 * run.stored_bytes(surface)
    return Task(
        "streams.jobs.train_classifier:train_classifier",
        settings={"protocol": protocol, "encoders": encoders, **pick(config, "precision")}
        | pick(audit, "seeds", "split_seed")
        | pick(config.attackers, "validation_fraction"),
        context=pick(config, "device"),
        cost=Cost(memory, TRAINING_SECONDS * passes, disk=1e7),
    )


def actions(run: StreamsRun, surface: str) -> Task:
    task = identity(run, surface, "segments")
    shipped = describe_surface(f"{surface}_embedding")
    return replace(task, settings={**task.settings, "shipped": shipped})
