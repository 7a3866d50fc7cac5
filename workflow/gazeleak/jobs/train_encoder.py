"""Train one phase of one encoder."""

from gazeleak.config.schema.base import Schedule
from gazeleak.io.errors import UnsupportedError
from gazeleak.io.parquet import read_frame
from gazeleak.io.tensors import read_bundle, write_bundle
from gazeleak.jobs.runner import Job, log, run
from gazeleak.lensless import encoders
from gazeleak.lensless.inputs import open_inputs
from gazeleak.training.device import choose_device
from gazeleak.training.resume import Checkpoint


def main(job: Job) -> None:
    samples, _ = read_frame(job.input("samples"))
    path = job.output("model")
    checkpoint = Checkpoint(path.with_name(f".resume.{path.name}"), job.fingerprint)
    recipe = encoders.Recipe(
        model=job.settings["model"],
        architecture=job.settings["architecture"],
        schedule=job.section("schedule", Schedule),
        seed=job.settings["seed"],
        device=choose_device(job.settings["device"], job.threads),
        checkpoint=checkpoint,
        precision=job.settings["precision"],
    )
    try:
        inputs = open_inputs(job.all_inputs("data"), samples)
        if job.settings["phase"] == "pretrain":
            weights, details = encoders.pretrain(recipe, inputs, samples)
        else:
            start = read_bundle(job.input("pretrained"))[0] if job.inputs["pretrained"] else None
            weights, details = encoders.train_gaze(recipe, inputs, samples, start)
    except UnsupportedError as reason:
        log.info("skipped: %s", reason)
        weights, details = {}, {"reason": str(reason)}
    write_bundle(path, weights, details)
    checkpoint.discard()


if __name__ == "__main__":
    run(main)
