"""Train one task on one representation under one protocol, with every seed."""

from collections.abc import Callable

from gazeleak.audit.protocols import make_folds
from gazeleak.audit.scores import attack_key, skipped_scores, write_scores
from gazeleak.config.schema.streams import Encoders
from gazeleak.io.errors import UnsupportedError
from gazeleak.io.parquet import read_frame, read_metadata
from gazeleak.io.sequences import read_sequences
from gazeleak.io.surfaces import write_skipped, write_surface
from gazeleak.io.tensors import write_bundle
from gazeleak.jobs.runner import Job, log, run
from gazeleak.streams import tasks
from gazeleak.training.device import choose_device
from gazeleak.training.resume import Checkpoint

TASKS: dict[str, Callable[..., tasks.Outcome]] = {
    "action": tasks.recognise_actions,
    "identity": tasks.identify_people,
}


def main(job: Job) -> None:
    samples, about = read_frame(job.input("samples"))
    surface, protocol = read_metadata(job.input("surface")), job.settings["protocol"]
    model = job.output("model")
    setup = tasks.Setup(
        samples=samples,
        sequences=dict(read_sequences(job.input("surface"))),
        layout=surface["layout"],
        settings=job.section("encoders", Encoders),
        seeds=job.settings["seeds"],
        device=choose_device(job.settings["device"], job.threads),
        checkpoint=lambda phase: Checkpoint(
            model.with_name(f".resume.{model.name}.{phase}"), job.fingerprint
        ),
        precision=job.settings["precision"],
    )
    key = attack_key(surface["surface"], protocol, about)
    # An action encoder's embedding is a surface too, but only under the split that trained it.
    shipped = job.settings.get("embedding")
    try:
        seeds, fraction = [job.settings["split_seed"]], job.settings["validation_fraction"]
        (folds,) = make_folds(protocol, samples, seeds, fraction)
        outcome = TASKS[job.settings["task"]](setup, *folds)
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
        embeddings, _ = outcome.classifiers[setup.seeds[0]].apply(setup.segments(ids))
        note = f"Only the action encoder of seed {setup.seeds[0]} is probed."
        metadata = {**shipped, "valid_under": protocol, "note": note}
        write_surface(job.output("embedding"), [(ids, embeddings)], metadata)
    for resume_file in model.parent.glob(f".resume.{model.name}.*"):
        resume_file.unlink()


if __name__ == "__main__":
    run(main)
