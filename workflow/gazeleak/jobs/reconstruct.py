"""Store the gallery's and the background's reconstructions, preprocessed as their crops are."""

from pathlib import Path

from gazeleak.audit.background import attacked_samples
from gazeleak.config.schema.lensless import Reconstruction, Resizing
from gazeleak.io.parquet import read_frame
from gazeleak.io.surfaces import in_batches, write_surface
from gazeleak.io.tensors import read_bundle
from gazeleak.jobs.runner import Job, run
from gazeleak.lensless.pictures import pictures
from gazeleak.lensless.preprocess import to_tensor
from gazeleak.lensless.reconstruction import Reconstructor


def main(job: Job) -> None:
    samples, _ = read_frame(job.input("samples"))
    attacked = attacked_samples(samples)
    arrays, details = read_bundle(job.input("psf"))
    settings = job.section("reconstruction", Reconstruction)
    scene = Reconstructor(arrays["psf"], details["sensor"], settings)
    shards, resizing = job.all_inputs("measurements"), job.section("resizing", Resizing)
    measured = pictures(attacked, len(samples), Path(), shards, job.settings["noise"])
    # The three channels of a grey image's tensor say the same, so one is kept.
    values = (to_tensor(scene(m), job.settings["size"], resizing)[0].ravel() for m in measured)
    batches = in_batches(attacked["sample_id"], values)
    write_surface(job.output("surface"), batches, job.settings["surface"])


if __name__ == "__main__":
    run(main)
