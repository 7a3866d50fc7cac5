"""Calibration that stays on the device: a correction of one person's predicted gaze."""

from collections.abc import Callable, Iterator, Sequence

import numpy as np
import pandas as pd

from gazeleak import angles
from gazeleak.arrays import FloatArray
from gazeleak.audit.protocols import divide
from gazeleak.audit.samples import overlap, person_codes
from gazeleak.audit.statistics.utility import ERROR_COLUMNS
from gazeleak.config.schema.controls import Calibration
from gazeleak.io.errors import UnsupportedError
from gazeleak.io.surface_files import Surface
from gazeleak.lensless.samples import GAZE, labelled


def fit_correction(
    predicted: FloatArray, truth: FloatArray, ridge: float
) -> Callable[[FloatArray], FloatArray]:
    """An affine correction of yaw and pitch, between gaze vectors (n, 3).

    Its slopes are shrunk, or frames from one fixation would teach it to ignore the prediction.
    """
    seen, wanted = (np.column_stack(angles.to_angles(side)) for side in (predicted, truth))
    centre, offset = seen.mean(axis=0), (wanted - seen).mean(axis=0)
    centred = seen - centre
    gram = centred.T @ centred + ridge * len(seen) * np.eye(2)
    slopes = np.linalg.solve(gram, centred.T @ (wanted - seen - offset))

    def correct(gaze: FloatArray) -> FloatArray:
        given = np.column_stack(angles.to_angles(gaze))
        corrected = given + offset + (given - centre) @ slopes
        return angles.to_vectors(corrected[:, 0], corrected[:, 1])

    return correct


def calibration_errors(
    gallery: pd.DataFrame, predicted: Surface, protocols: Sequence[str], settings: Calibration
) -> tuple[pd.DataFrame, dict[str, str]]:
    """Errors on each protocol's evaluation frames, and why any protocol was skipped."""
    parts, skipped = [], {}
    for protocol in protocols:
        try:
            if predicted.reason:
                raise UnsupportedError(predicted.reason)
            ((enrolled, evaluated),) = divide(protocol, gallery)
        except UnsupportedError as reason:
            skipped[protocol] = str(reason)
            continue
        about = {"surface": "gaze", "protocol": protocol, **overlap(enrolled, evaluated)}
        known = gallery[labelled(gallery)]
        own, tested = (
            known[known["sample_id"].isin(s["sample_id"])] for s in (enrolled, evaluated)
        )
        found = [part.assign(**about) for part in _people(own, tested, predicted, settings)]
        if not found:
            skipped[protocol] = "no gallery person has gaze labels on both sides"
        parts += found
    if not parts:
        return pd.DataFrame(columns=ERROR_COLUMNS), skipped
    errors = pd.concat(parts)[ERROR_COLUMNS]
    return errors.assign(person=errors["person"].map(person_codes(gallery))), skipped


def _people(
    enrolled: pd.DataFrame, evaluated: pd.DataFrame, predicted: Surface, settings: Calibration
) -> Iterator[pd.DataFrame]:
    """The baseline needs no camera: it is the mean gaze of the calibration frames."""
    for person, tested in evaluated.groupby("person", sort=False):
        own = enrolled[enrolled["person"] == person]
        if own.empty:
            continue
        chosen = own.iloc[
            np.unique(np.linspace(0, len(own) - 1, settings.frames).round().astype(int))
        ]
        targets, truth = chosen[GAZE].to_numpy(), tested[GAZE].to_numpy()
        correct = fit_correction(predicted.take(chosen["sample_id"]), targets, settings.ridge)
        gaze = predicted.take(tested["sample_id"])
        before, after = (angles.angle_between(side, truth) for side in (gaze, correct(gaze)))
        rows = tested[["sample_id", "person"]]
        blind = rows.assign(baseline=angles.angle_between(targets.mean(axis=0), truth))
        yield blind.assign(metric="angular_error", model="uncalibrated", error=before)
        yield blind.assign(metric="angular_error", model="calibrated", error=after)
        yield rows.assign(metric="gain", model="calibrated", error=before - after, baseline=np.nan)
