"""Turn one shard of crops, or of measurements, into tensors."""

from pathlib import Path

from gazeleak.config.schema.lensless import Resizing
from gazeleak.io.images import read_pages, to_grey
from gazeleak.io.parquet import read_rows
from gazeleak.io.progress import progress
from gazeleak.io.tensors import write_rows
from gazeleak.jobs.runner import Job, run
from gazeleak.lensless.optics import Levels
from gazeleak.lensless.preprocess import to_tensor
from gazeleak.lensless.samples import read_frames


def main(job: Job) -> None:
    shard = read_rows(job.input("samples"), job.shard_of)
    if job.inputs["measurements"]:
        pages = read_pages((job.input("measurements"), page) for page in range(len(shard)))
        images = map(Levels.for_noise(job.settings["noise"]).decode, pages)
    else:
        images = map(to_grey, read_frames(shard, Path(job.settings["root"])))
    size, resizing = job.settings["size"], job.section("resizing", Resizing)
    with write_rows(job.shard_output("tensors"), (len(shard), 3, size, size)) as rows:
        for image in progress(images, "frames", len(shard)):
            rows.append(to_tensor(image, size, resizing))


if __name__ == "__main__":
    run(main)
