"""Train one task on one representation under one protocol, with every seed."""

from gazeleak.audit.protocols import make_folds
from gazeleak.audit.scores import attack_key, skipped_scores, write_scores
from gazeleak.config.schema.streams import Encoders
from gazeleak.io.errors import UnsupportedError
from gazeleak.io.jobs import Job, log
from gazeleak.io.parquet import read_frame, read_metadata
from gazeleak.io.sequences import read_sequences
from gazeleak.io.surface_files import write_skipped, write_surface
from gazeleak.io.tensors import write_bundle
from gazeleak.streams.models import tasks
from gazeleak.training.device import choose_device
from gazeleak.training.resume import Checkpoint


def train_classifier(
    job: Job,
    protocol: str,
    encoders: Encoders,
    seeds: list[int],
    split_seed: int,
    validation_fraction: float,
    precision: str,
    device: str,
    shipped: dict[str, str] | None = None,
) -> None:
    """An action encoder's embedding is a surface too, which `shipped` describes."""
    samples, about = read_frame(job.input("samples"))
    surface, model = read_metadata(job.input("surface")), job.output("model")
    setup = tasks.Setup(
        samples=samples,
        sequences=dict(read_sequences(job.input("surface"))),
        layout=surface["layout"],
        settings=encoders,
        seeds=seeds,
        device=choose_device(device, job.threads),
        checkpoint=lambda phase: Checkpoint(
            model.with_name(f".resume.{model.name}.{phase}"), job.fingerprint
        ),
        precision=precision,
    )
    key = attack_key(surface["surface"], protocol, about)
    try:
        (folds,) = make_folds(protocol, samples, [split_seed], validation_fraction)
        task = tasks.recognise_actions if shipped else tasks.identify_people
        outcome = task(setup, *folds)
    except UnsupportedError as reason:
        log.info("skipped: %s", reason)
        write_bundle(model, {}, {"reason": str(reason)})
        write_scores(job.output("scores"), skipped_scores(str(reason)), key)
        if shipped:
            write_skipped(job.output("embedding"), str(reason), shipped)
        return
    write_bundle(model, *outcome.stored(model.stem))
    write_scores(job.output("scores"), outcome.scores, key)
    if shipped:
        ids = samples["sample_id"].tolist()
        embeddings, _ = outcome.classifiers[0][setup.seeds[0]].apply(setup.segments(ids))
        note = f"Only the action encoder of seed {setup.seeds[0]} is probed."
        metadata = {**shipped, "valid_under": protocol, "note": note}
        write_surface(job.output("embedding"), [(ids, embeddings)], metadata)
    for resume_file in model.parent.glob(f".resume.{model.name}.*"):
        resume_file.unlink()
