"""The lensless study's utility: the gaze error of each gallery frame."""

from collections.abc import Iterator, Mapping, Sequence
from contextlib import suppress

import numpy as np
import pandas as pd

from gazeleak import angles
from gazeleak.audit.protocols import evaluated_ids
from gazeleak.audit.samples import person_codes
from gazeleak.audit.statistics.utility import ERROR_COLUMNS
from gazeleak.io.errors import UnsupportedError
from gazeleak.io.surface_files import Surface
from gazeleak.lensless.samples import GAZE, labelled, rows_of


def gaze_errors(
    samples: pd.DataFrame,
    predictions: Mapping[str, Surface],
    protocols: Sequence[str],
    people_known: bool = True,
) -> pd.DataFrame:
    """Each surface's errors on the frames that each protocol evaluates; `all` is the gallery."""
    gallery = samples[samples["role"] == "gallery"]
    training = samples[GAZE].to_numpy()[rows_of(samples, "train", need_gaze=True)]
    mean_gaze = training.mean(axis=0) if len(training) else np.full(3, np.nan)
    # Gaze models never see a gallery person, unless recordings have to stand in for people.
    shared = {"shared_recording": "no", "shared_session": "no" if people_known else "unknown"}
    codes, parts = person_codes(gallery), []
    for name, predicted in predictions.items():
        present = gallery[gallery["sample_id"].isin(predicted.ids)]
        for protocol, evaluated in _evaluated(present, protocols):
            part = evaluated[labelled(evaluated)]
            if len(part):
                truth = part[GAZE].to_numpy()
                parts.append(
                    part[["sample_id"]].assign(
                        surface=name,
                        protocol=protocol,
                        metric="angular_error",
                        model=predicted.metadata["model"],
                        person=part["person"].map(codes),
                        error=angles.angle_between(predicted.take(part["sample_id"]), truth),
                        baseline=angles.angle_between(mean_gaze, truth),
                        **shared,
                    )
                )
    return pd.concat(parts)[ERROR_COLUMNS] if parts else pd.DataFrame(columns=ERROR_COLUMNS)


def _evaluated(
    gallery: pd.DataFrame, protocols: Sequence[str]
) -> Iterator[tuple[str, pd.DataFrame]]:
    yield "all", gallery
    for protocol in protocols:
        with suppress(UnsupportedError):
            yield protocol, gallery[gallery["sample_id"].isin(evaluated_ids(protocol, gallery))]


def errors_by_person(
    samples: pd.DataFrame, gaze: Surface | None, protocols: Sequence[str]
) -> pd.DataFrame:
    """A defence's utility: each person's mean error under each protocol, and their frames."""
    errors = gaze_errors(samples, {"": gaze} if gaze else {}, protocols)
    by_person = errors[errors["protocol"] != "all"].groupby(["protocol", "person"], as_index=False)
    return by_person.agg(
        value=("error", "mean"), baseline=("baseline", "mean"), weight=("error", "size")
    )
