"""The jobs that read gaze from surfaces, and score it."""

import pandas as pd

from gazeleak.config.schema.controls import Calibration
from gazeleak.io.errors import UnsupportedError
from gazeleak.io.jobs import Job
from gazeleak.io.parquet import read_frame, write_frame
from gazeleak.io.results import caveats, write_csv
from gazeleak.io.surface_files import read_surface, write_skipped, write_surface
from gazeleak.io.tensors import Shards
from gazeleak.lensless.models import ridge
from gazeleak.lensless.models.calibration import calibration_errors
from gazeleak.lensless.models.gaze_error import gaze_errors
from gazeleak.lensless.samples import GAZE, rows_of, training_rows
from gazeleak.lensless.surfaces.token_use import COLUMNS, quantisation_rows, token_rows


def fit_ridge(job: Job) -> None:
    """Predict the gallery's gaze from pixels by ridge regression."""
    samples, _ = read_frame(job.input("samples"))
    try:
        rows = training_rows(samples, need_gaze=True)
    except UnsupportedError as reason:
        write_skipped(job.output("prediction"), str(reason), {"model": "ridge"})
        return
    tensors = Shards(job.all_inputs("tensors"))
    predict, alpha = ridge.fit_ridge(tensors, samples[GAZE].to_numpy(), *rows)
    gallery = rows_of(samples, "gallery")
    batch = samples["sample_id"].iloc[gallery].tolist(), predict(gallery)
    write_surface(job.output("prediction"), [batch], {"model": "ridge", "alpha": alpha})


def score_gaze(job: Job, surfaces: list[str], protocols: list[str]) -> None:
    """Store the gaze error of each gallery frame."""
    samples, about = read_frame(job.input("samples"))
    paths = zip(surfaces, job.all_inputs("predictions"), strict=True)
    predictions = {surface: read_surface(path) for surface, path in paths}
    people_known = about["identity"] == "person"
    errors = gaze_errors(samples, predictions, protocols, people_known)
    write_frame(job.output("errors"), errors, caveats(about))


def calibrate_gaze(job: Job, calibration: Calibration, backbone: str, protocols: list[str]) -> None:
    """Store the gaze error of gallery frames before and after each person's calibration."""
    samples, about = read_frame(job.input("samples"))
    errors, skipped = calibration_errors(
        samples[samples["role"] == "gallery"],
        read_surface(job.input("prediction")),
        protocols,
        calibration,
    )
    errors["model"] = [f"{backbone}, {state}" for state in errors["model"]]
    write_frame(job.output("errors"), errors, {**caveats(about), "skipped": skipped})


def measure_tokens(job: Job, smoothing: float) -> None:
    """Write tokens.csv."""
    samples, about = read_frame(job.input("samples"))
    gallery = samples[samples["role"] == "gallery"]
    rows = [
        row
        for path in job.all_inputs("surfaces")
        for row in token_rows(read_surface(path), gallery, smoothing)
    ]
    rows += quantisation_rows(read_frame(job.input("errors"))[0])
    table = pd.DataFrame(rows, columns=COLUMNS).sort_values("surface", kind="stable")
    write_csv(job.output("table"), table.assign(**caveats(about)))
