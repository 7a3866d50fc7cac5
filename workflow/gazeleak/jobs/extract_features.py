"""Run an encoder on every sample: its features are a surface, and its gaze a prediction."""

from collections.abc import Iterator

import numpy as np

from gazeleak.io.parquet import read_frame
from gazeleak.io.surfaces import Batch, in_batches, write_skipped, write_surface
from gazeleak.io.tensors import read_bundle
from gazeleak.jobs.runner import Job, run
from gazeleak.lensless.encoders import load_model, run_model
from gazeleak.lensless.inputs import open_inputs
from gazeleak.lensless.samples import GAZE
from gazeleak.training.device import choose_device


def main(job: Job) -> None:
    samples, _ = read_frame(job.input("samples"))
    surface, prediction = job.settings["surface"], {"model": job.settings["model"]}
    # The last phase that the data supported: without gaze labels, that is pretraining.
    phases = [read_bundle(path) for path in job.all_inputs("phases")]
    trained = [stored for stored in phases if "reason" not in stored[1]]
    no_gaze = phases[-1][1].get("reason")
    # One array: small ones, kept from every batch, would stop freed memory from being used again.
    gazes = np.empty((len(samples), len(GAZE)), np.float32)

    def features() -> Iterator[Batch]:
        inputs = open_inputs(job.all_inputs("data"), samples)
        model = load_model(trained[-1], inputs.shape[1:])
        device = choose_device(job.settings["device"], job.threads)
        for rows, values, gaze in run_model(model, inputs, device):
            gazes[rows] = gaze
            yield samples["sample_id"].iloc[rows].tolist(), values

    if not trained:
        write_skipped(job.output("surface"), phases[0][1]["reason"], surface)
    else:
        note = {"note": f"The encoder is pretrained but not fine-tuned: {no_gaze}."}
        write_surface(job.output("surface"), features(), surface | (note if no_gaze else {}))
    if no_gaze:
        write_skipped(job.output("prediction"), no_gaze, prediction)
    else:
        write_surface(job.output("prediction"), in_batches(samples["sample_id"], gazes), prediction)


if __name__ == "__main__":
    run(main)
