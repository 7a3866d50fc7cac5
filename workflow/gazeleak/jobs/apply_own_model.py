"""Store what a user's model makes of the gallery's and the background's crops, or measurements."""

from pathlib import Path

import numpy as np

from gazeleak.audit.background import attacked_samples
from gazeleak.io.parquet import read_frame
from gazeleak.io.surfaces import write_surface
from gazeleak.io.tensors import read_bundle
from gazeleak.jobs.runner import Job, run
from gazeleak.lensless.own_model import apply_model
from gazeleak.lensless.pictures import pictures
from gazeleak.lensless.resampling import resize
from gazeleak.table.matching import as_stored


def main(job: Job) -> None:
    samples, _ = read_frame(job.input("samples"))
    attacked, own = attacked_samples(samples), job.settings["own"]
    width, height = read_bundle(job.input("psf"))[1]["sensor"]
    source = Path(job.settings["root"]), job.all_inputs("measurements"), job.settings["noise"]
    images = (resize(image, height, width) for image in pictures(attacked, len(samples), *source))
    values = np.stack(list(apply_model(own["model"], images, bool(own["categorical"]))))
    tokens = values.shape[1] if own["categorical"] else 0
    batch, about = as_stored(attacked["sample_id"].tolist(), values, tokens)
    write_surface(job.output("surface"), [batch], {**job.settings["surface"], **about})


if __name__ == "__main__":
    run(main)
