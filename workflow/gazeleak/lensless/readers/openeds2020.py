"""OpenEDS 2020's gaze data. A folder is a one-second clip, and the release names no people."""

from collections.abc import Iterator
from pathlib import Path, PurePosixPath
from typing import Any

import numpy as np
import pandas as pd

from gazeleak.audit.samples import lookalikes, refuse_partly_known
from gazeleak.config.schema.sources import OpenEds2020
from gazeleak.io.errors import Problems, bad_input, raise_all
from gazeleak.io.frame_folders import (
    choose_clips,
    clip_folder,
    clip_images,
    clip_labels,
    clip_table,
)
from gazeleak.io.notes import named
from gazeleak.io.numbers import read_counts
from gazeleak.io.tables import read_headerless
from gazeleak.lensless.readers.listing import Listing, frame_table
from gazeleak.lensless.readers.manifest import gaze_vectors
from gazeleak.lensless.samples import GAZE

CLIPS_AS_PEOPLE = (
    "OpenEDS 2020 does not say whose each clip is, so every clip stands in for a person, as we "
    "infer that it does in the paper. The release has under 90 people, so clips share them."
)


def read(root: Path, settings: OpenEds2020) -> Listing:
    clips, notes = choose_clips(root, settings), []
    rows: list[dict[str, Any]] = []
    problems = Problems()
    for clip in clips:
        with problems.kept():
            rows += _frames(root, clip)
    raise_all(problems)
    frames = frame_table(rows)
    if unlabelled := list(frames.loc[frames["gaze_z"].isna(), "recording"].unique()):
        notes.append(f"{len(unlabelled)} clips have frames without gaze: {named(unlabelled)}.")
    if (table := clip_table(settings)) is None:
        if len(clips) < settings.clips:
            notes.append(f"The folder has {len(clips)} clips, of {settings.clips} asked for.")
        return Listing(frames, [CLIPS_AS_PEOPLE, *notes], identity="recording")

    notes += table.notes("the table of people", ("clip", "person", "session"))
    owners = pd.DataFrame(
        {
            "where": [table.where(row) for row in range(len(table))],
            "person": table.text("person"),
            "session": pd.array(table.optional_names("session"), dtype="str"),
        },
        index=clips,
    )
    refuse_partly_known(owners, ["session"])
    for level in ("person", "session"):
        frames[level] = frames["recording"].map(owners[level]).astype("str")
    return Listing(frames, notes + lookalikes(owners["person"]))


def _frames(root: Path, clip: str) -> Iterator[dict[str, Any]]:
    """Labels are joined by frame number: some files have more rows than their clip has images."""
    images, labels = clip_images(root, clip), _labels(root / clip_labels(clip))
    if not images:
        raise bad_input(root / clip_folder(clip), "the clip has no images", "Unpack it again")
    seen = set()
    for name in images:
        number = PurePosixPath(name).stem
        if not (number.isascii() and number.isdecimal()) or int(number) in seen:
            cause = "its name is not a frame number of its own"
            raise bad_input(root / name, cause, "Remove it from the clip")
        seen.add(int(number))
        gaze = dict(zip(GAZE, labels.get(int(number), [np.nan] * 3), strict=True))
        names = {"path": name, "person": clip, "recording": clip}
        yield {"where": "", **names, "frame": int(number), **gaze}


def _labels(path: Path) -> dict[int, list[float]]:
    if not path.exists():
        return {}
    table = read_headerless(path, ["frame", *GAZE], ",")
    labels: dict[int, list[float]] = {}
    rows = zip(read_counts(table, "frame").tolist(), gaze_vectors(table).tolist(), strict=True)
    for row, (frame, gaze) in enumerate(rows):
        if labels.setdefault(frame, gaze) is not gaze:
            raise bad_input(table.where(row), f"frame {frame} is labelled twice", "Remove one row")
    return labels
