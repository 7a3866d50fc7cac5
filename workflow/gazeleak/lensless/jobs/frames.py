"""The jobs that work on one shard of frames."""

from dataclasses import asdict
from pathlib import Path

from gazeleak.config.schema.lensless import Resizing, SyntheticEyes
from gazeleak.io.images import write_stack
from gazeleak.io.jobs import Job
from gazeleak.io.parquet import read_rows
from gazeleak.io.progress import progress
from gazeleak.io.tensors import write_rows
from gazeleak.lensless.optics.camera import Camera, read_optics
from gazeleak.lensless.optics.inverse_training import read_inverse
from gazeleak.lensless.optics.measuring import captured_frames, measure_frames
from gazeleak.lensless.surfaces.pictures import pictures
from gazeleak.lensless.surfaces.preprocess import to_tensor
from gazeleak.lensless.synthetic import dataset


def render_frames(job: Job, synthetic: SyntheticEyes) -> None:
    """Render one shard of the built-in frames."""
    shard = read_rows(job.input("samples"), job.shard_of)
    frames = progress(dataset.render_frames(shard, synthetic), "frames", len(shard))
    total_bytes = len(shard) * synthetic.size[0] * synthetic.size[1]
    write_stack(job.shard_output("frames"), frames, total_bytes, {"synthetic": "yes"})


def simulate(
    job: Job, root: Path, noise: float, noise_seed: int, captured: bool, device: str
) -> None:
    """Simulate one shard of lensless measurements, or take in real ones."""
    shard = read_rows(job.input("samples"), job.shard_of)
    camera = Camera(*read_optics(job.input("psf")), noise)
    if captured:
        pixels = captured_frames(shard, root, camera)
    else:
        pixels = measure_frames(shard, root, camera, noise_seed, device)
    pages = zip(shard["sample_id"], pixels, strict=True)
    total_bytes = len(shard) * camera.shape[0] * camera.shape[1] * 3 * 2
    write_stack(job.shard_output("measurements"), pages, total_bytes, asdict(camera.levels))


def preprocess(job: Job, size: int, resizing: Resizing, root: Path, noise: float) -> None:
    """Turn one shard of crops, measurements or recovered eyes into tensors."""
    shard = read_rows(job.input("samples"), job.shard_of).reset_index(drop=True)
    images = pictures(shard, len(shard), root, job.all_inputs("measurements"), noise)
    if inverse := read_inverse(job.all_inputs("inverse")):
        images = map(inverse, images)
    tensors = (to_tensor(image, size, resizing) for image in images)
    write_rows(job.shard_output("tensors"), (len(shard), 3, size, size), tensors)
