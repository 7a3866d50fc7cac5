"""MPIIGaze's normalised eye images. A day is a session; its recordings are unknown."""

from collections.abc import Iterator
from pathlib import Path, PurePosixPath
from typing import Any

import numpy as np

from gazeleak import angles
from gazeleak.config.schema.sources import MpiiGaze
from gazeleak.io.errors import Problems, bad_input, raise_all
from gazeleak.io.folders import files_in
from gazeleak.io.mpiigaze import EYES, page_of, read_day
from gazeleak.lensless.readers.listing import Listing, frame_table
from gazeleak.lensless.samples import GAZE


def read(root: Path, settings: MpiiGaze) -> Listing:
    names = files_in(root, "mpiigaze")
    if not names or len({PurePosixPath(name).parents[1] for name in names}) > 1:
        cause = "it does not hold one set of files named like Data/Normalized/p00/day01.mat"
        raise bad_input(root, cause, "Name the folder that does")
    rows: list[dict[str, Any]] = []
    problems = Problems()
    for name in names:
        with problems.kept():
            rows += _frames(root, name, settings)
    raise_all(problems)
    notes = []
    if settings.frames_per_day:
        notes.append(f"At most {settings.frames_per_day} frames of each day are used.")
    if settings.eyes == "both":
        notes.append("Each eye is a sample, and both eyes of a frame go to one side of a protocol.")
    return Listing(frame_table(rows), notes)


def _frames(root: Path, name: str, settings: MpiiGaze) -> Iterator[dict[str, Any]]:
    day, path = read_day(root / name), PurePosixPath(name)
    for eye in EYES if settings.eyes == "both" else [settings.eyes]:
        x, y, z = angles.normalise(day[eye].gaze).T
        # A right eye is mirrored to look like a left one, which turns its yaw round.
        yaw = np.degrees(np.arctan2(-x, -z)) * (-1 if eye == "right" else 1)
        gaze = angles.to_vectors(yaw, np.degrees(np.arcsin(-y)))
        count = min(settings.frames_per_day or len(gaze), len(gaze))
        for frame in np.linspace(0, len(gaze) - 1, count).round().astype(int).tolist():
            yield {
                **{"where": "", "path": name, "page": page_of(frame, eye), "eye": eye},
                **{"person": path.parent.name, "session": path.stem, "frame": frame},
                **dict(zip(GAZE, gaze[frame], strict=True)),
            }
