"""Simulate the gallery's and the background's measurements, straight into a surface."""

from pathlib import Path

from gazeleak.audit.background import attacked_samples
from gazeleak.config.schema.lensless import Resizing
from gazeleak.io.parquet import read_frame
from gazeleak.io.surfaces import in_batches, write_surface
from gazeleak.io.tensors import read_bundle
from gazeleak.jobs.runner import Job, run
from gazeleak.lensless.measuring import measure_frames
from gazeleak.lensless.optics import Camera, Levels
from gazeleak.lensless.preprocess import to_tensor


def main(job: Job) -> None:
    samples, _ = read_frame(job.input("samples"))
    attacked = attacked_samples(samples)
    arrays, details = read_bundle(job.input("psf"))
    camera = Camera(arrays["psf"], details["sensor"], job.settings["noise"])
    pages = measure_frames(attacked, Path(job.settings["root"]), camera, job.settings["noise_seed"])
    levels, resizing = Levels.for_noise(camera.noise), job.section("resizing", Resizing)
    values = (to_tensor(levels.decode(p), job.settings["size"], resizing).ravel() for p in pages)
    batches = in_batches(attacked["sample_id"], values)
    write_surface(job.output("surface"), batches, job.settings["surface"])


if __name__ == "__main__":
    run(main)
