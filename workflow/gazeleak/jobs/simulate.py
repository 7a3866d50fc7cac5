"""Simulate one shard of lensless measurements, or take in real ones."""

from dataclasses import asdict
from pathlib import Path

from gazeleak.io.images import write_stack
from gazeleak.io.parquet import read_rows
from gazeleak.io.tensors import read_bundle
from gazeleak.jobs.runner import Job, run
from gazeleak.lensless.measuring import captured_frames, measure_frames
from gazeleak.lensless.optics import Camera, Levels


def main(job: Job) -> None:
    shard = read_rows(job.input("samples"), job.shard_of)
    arrays, details = read_bundle(job.input("psf"))
    camera = Camera(arrays["psf"], details["sensor"], job.settings["noise"])
    root = Path(job.settings["root"])
    if job.settings["captured"]:
        pixels = captured_frames(shard, root, camera)
    else:
        device = job.settings.get("device", "cpu")
        pixels = measure_frames(shard, root, camera, job.settings["noise_seed"], device)
    pages = zip(shard["sample_id"], pixels, strict=True)
    total_bytes = len(shard) * camera.shape[0] * camera.shape[1] * 3 * 2
    levels = asdict(Levels.for_noise(camera.noise))
    write_stack(job.shard_output("measurements"), pages, total_bytes, levels)


if __name__ == "__main__":
    run(main)
