"""The streams study: clean segments, represent them, and train on them."""

from dataclasses import replace

from gazeleak.config.readers import RECORDING_READERS
from gazeleak.config.surfaces import LOGGED, describe_surface
from gazeleak.plan.costs import Cost
from gazeleak.plan.runs import StreamsRun
from gazeleak.plan.task import Task, pick

TRAINING_SECONDS = 2e-4  # per second of recording, epoch and seed, on one core


def index(streams: StreamsRun) -> Task:
    settings, source = streams.settings, streams.settings.recordings.source
    info, clean = RECORDING_READERS[source], streams.stored_bytes("raw")
    reader, logged = f"gazeleak.streams.readers.{info.code}", streams.stored_bytes(LOGGED)
    return Task(
        "streams.jobs.segments:index_segments",
        settings={"source": source, "reader": reader, "data": streams.survey[0].fingerprint}
        | {"options": info.options and getattr(settings, info.options)}
        | {"surface": describe_surface(LOGGED), **pick(settings, "cleaning", "labels")},
        context={"path": settings.recordings.path},
        imports=[reader],
        cost=Cost(5e8 + 4 * clean + logged, 0.005 * streams.seconds, clean + logged),
        is_check=True,
    )


def represent(streams: StreamsRun, surface: str) -> Task:
    code = f"gazeleak.streams.representations.{surface}"
    options = getattr(streams.settings, surface, {})
    return Task(
        "streams.jobs.segments:represent",
        settings={"surface": describe_surface(surface), "module": code, "options": options},
        imports=[code],
        cost=Cost(5e8, 0.003 * streams.seconds, streams.stored_bytes(surface)),
    )


def identity(streams: StreamsRun, surface: str, protocol: str) -> Task:
    config, encoders, audit = streams.config, streams.settings.encoders, streams.settings.audit
    size = max(1.0, streams.stored_bytes(surface) / max(streams.stored_bytes("raw"), 1))
    passes = streams.seconds * size * encoders.pretrain.epochs * len(audit.seeds)
    memory = 1e7 * size * encoders.pretrain.batch_size + 4 * streams.stored_bytes(surface)
    return Task(
        "streams.jobs.train_classifier:train_classifier",
        settings={"protocol": protocol, "encoders": encoders, **pick(config, "precision")}
        | pick(audit, "seeds", "split_seed")
        | pick(config.attackers, "validation_fraction"),
        context=pick(config, "device"),
        cost=Cost(memory, TRAINING_SECONDS * passes, disk=1e7),
    )


def actions(streams: StreamsRun, surface: str) -> Task:
    task = identity(streams, surface, "segments")
    shipped = describe_surface(f"{surface}_embedding")
    return replace(task, settings={**task.settings, "shipped": shipped})
