"""HoloAssist: its coarse-grained actions, and the eye and head files of each video."""

import json
import re
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

from gazeleak.arrays import FloatArray
from gazeleak.config.schema.streams import HoloAssist
from gazeleak.io.errors import bad_input
from gazeleak.io.folders import files_in
from gazeleak.io.numbers import read_flags, read_numbers, without_sentinels
from gazeleak.io.tables import Table, read_headerless
from gazeleak.io.text import read_text
from gazeleak.streams import geometry
from gazeleak.streams.cleaning import clocks
from gazeleak.streams.readers.corpus import NO_STREAM, Corpus, Stream, Track, listing

BASIS = geometry.basis(["forward", "left", "up"])
DIRECTION = ["direction_x", "direction_y", "direction_z"]
EYE_COLUMNS = ["seconds", "ticks", "origin_x", "origin_y", "origin_z", *DIRECTION, "valid"]
HEAD_COLUMNS = ["seconds", "ticks", *(f"m{row}{column}" for row in range(4) for column in range(4))]
ROTATION = [f"m{row}{column}" for row in range(3) for column in range(3)]
PERFORMER = re.compile(r"[A-Za-z]*([0-9]+)")
NOTES = {
    "prefix": "HoloAssist names no performers: a person is the prefix of a video's name.",
    "number": (
        "HoloAssist names no performers: a person is the number in a video's prefix. That joins "
        "R060 with z060, who appear to be different people."
    ),
}


def read_holoassist(folder: Path, settings: HoloAssist) -> Corpus:
    """A video whose files were not downloaded is left out, as a recording without gaze."""
    if not any("/" in name for name in files_in(folder, "holoassist")):
        raise bad_input(
            folder,
            "it is not a folder with <video>/Export_py/Eyes/Eyes_sync.txt",
            "Unpack HoloAssist's eye and head files there",
        )

    def load(path: str, head_path: str | None) -> Stream:
        if head_path and (folder / path).exists() and (folder / head_path).exists():
            return Stream(read_eyes(folder / path), "world", read_head(folder / head_path))
        return NO_STREAM

    events = read_annotations(_annotations_path(folder, settings), settings.identity)
    return Corpus(events, load, [NOTES[settings.identity]])


def read_annotations(path: Path, identity: str) -> pd.DataFrame:
    """A row per coarse-grained event; its action is its verb and its noun."""
    try:
        videos = json.loads(read_text(path))
        rows = [event for video in videos for event in _events(video, identity, path)]
    except (ValueError, KeyError, TypeError) as error:
        raise bad_input(
            path, f"it is not a list of HoloAssist's annotated videos ({error!r})", "Name that file"
        ) from None
    if not rows:
        raise bad_input(path, "it has no coarse-grained action", "Name the full annotations")
    return listing(pd.DataFrame(rows))


def read_eyes(path: Path) -> Track:
    table = read_headerless(path, EYE_COLUMNS, "\t")
    gaze = geometry.unit_or_missing(_columns(table, DIRECTION)) @ BASIS.T
    gaze[~read_flags(table, "valid")] = np.nan
    return _track(table, gaze)


def read_head(path: Path) -> Track:
    table = read_headerless(path, HEAD_COLUMNS, "\t")
    matrices = BASIS @ _columns(table, ROTATION).reshape(-1, 3, 3) @ BASIS.T
    return _track(table, geometry.to_quaternions(matrices))


def _track(table: Table, values: FloatArray) -> Track:
    track = Track(without_sentinels(read_numbers(table, "seconds")), values)
    return Track(clocks.run_on(track, table, "seconds", is_fixed=True), values)


def _columns(table: Table, names: Sequence[str]) -> FloatArray:
    return np.column_stack([read_numbers(table, name) for name in names])


def _events(video: dict[str, Any], identity: str, path: Path) -> Iterator[dict[str, Any]]:
    name = video["video_name"]
    prefix = PERFORMER.match(name)
    if not prefix or set(name) & set("/\\"):
        raise bad_input(
            f"{path}, video '{name}'", "its name is unlike R060-...", "Correct or remove the video"
        )
    for event in video["events"]:
        if event["label"] == "Coarse grained action":
            yield {
                "path": f"{name}/Export_py/Eyes/Eyes_sync.txt",
                "head_path": f"{name}/Export_py/Head/Head_sync.txt",
                "person": prefix[0] if identity == "prefix" else str(int(prefix[1])),
                "recording": name,
                "action": f"{event['attributes']['Verb']} {event['attributes']['Noun']}",
                "start": float(event["start"]),
                "end": float(event["end"]),
            }


def _annotations_path(folder: Path, settings: HoloAssist) -> Path:
    if settings.annotations:
        return Path(settings.annotations)
    found = [name for name in files_in(folder, "holoassist") if "/" not in name]
    if len(found) != 1:
        raise bad_input(
            folder,
            f"it has {len(found)} files named *annotation*.json, where one is needed",
            "Set streams.holoassist.annotations",
        )
    return folder / found[0]
