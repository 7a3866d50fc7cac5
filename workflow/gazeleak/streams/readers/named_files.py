"""Data sets that are a folder of mapped stream files, whose names say what they hold."""

import re
from pathlib import Path

import pandas as pd

from gazeleak.config.schema.streams import StreamFormat
from gazeleak.io.errors import bad_input
from gazeleak.io.folders import files_in
from gazeleak.io.notes import named
from gazeleak.streams.readers.corpus import Corpus, listing
from gazeleak.streams.readers.manifest import mapped_loader

GEAR = StreamFormat(
    time="eyeDataTimestamp",
    time_unit="ms",
    gaze=[f"gazeDirection_{axis}" for axis in "xyz"],
    gaze_frame="level",  # its yaw stays near zero as the head turns; its pitch follows the head's
    valid="gazeHasValue",
    head=[f"GameObject_Main Camera_{axis}Rot" for axis in "yxz"],
)
EYENAVGS = StreamFormat(
    time="timestep",
    time_unit="ms",
    gaze=[f"GazeQ{axis}" for axis in "XYZW"],
    gaze_frame="world",
    valid=None,
    head=[f"Quaternion{axis}" for axis in "XYZW"],
    axes=("right", "up", "back"),  # only so do the eyes converge, and people walk forwards
    eye="ViewIndex",
)
GAZEBASEVR = StreamFormat(  # x and y are the cyclopean eye's
    time="n", time_unit="ms", gaze=["x", "y"], gaze_kind="angles", valid=None, head=None
)


def read_gear(folder: Path) -> Corpus:
    """One sitting per person, with one recording of each activity."""
    rows, notes = _parse(folder, "gear", r"(?P<person>\d+)_(?P<action>[A-Za-z]+)", "01_Reading.csv")
    segments = listing(rows.assign(session="1", recording=rows["action"]))
    return Corpus(segments, mapped_loader(folder, GEAR), notes)


def read_eyenavgs(folder: Path) -> Corpus:
    """Everyone explores freely, so the scene stands in for the action."""
    pattern = r"[^/]+/(?P<person>user\d+)_(?P<recording>[A-Za-z]+)"
    rows, notes = _parse(folder, "eyenavgs", pattern, "room/user1_room.csv")
    segments = listing(rows.assign(action=rows["recording"].replace("trian", "train")))
    notes.append("EyeNavGS has no actions: the label is the scene.")
    return Corpus(segments, mapped_loader(folder, EYENAVGS), notes)


def read_gazebasevr(folder: Path) -> Corpus:
    """A name's first digit is the round, and the next three the person, who keeps them."""
    pattern = (
        r"([^/]+/)?S_(?P<round>[1-9])(?P<person>\d{3})_S(?P<sitting>\d)"
        r"_(?P<recording>\d_(?P<action>[A-Z]+))"
    )
    rows, notes = _parse(folder, "gazebasevr", pattern, "S_1001_S1_1_VRG.csv")
    rows["session"] = "round " + rows["round"] + ", session " + rows["sitting"]
    if (twice := rows.duplicated(["person", "session", "recording"])).any():
        cause = "another file has the same round, person, session and task"
        raise bad_input(folder / rows["path"][twice].iloc[0], cause, "Remove one")
    notes.append(
        "GazeBaseVR's label is the task. A round's two sessions follow each other, so "
        "cross_session does not test the months between rounds."
    )
    return Corpus(listing(rows), mapped_loader(folder, GAZEBASEVR), notes)


def read_gazebase(folder: Path) -> Corpus:
    """A round is one visit, and so a session. Its two sittings are recordings of each task."""
    pattern = r"(.*/)?S_(?P<session>[1-9])(?P<person>\d{3})_(?P<recording>S\d_(?P<action>\w{3}))"
    rows, notes = _parse(folder, "gazebase", pattern, "S_1001_S1_TEX.csv")
    return Corpus(listing(rows), mapped_loader(folder, StreamFormat()), notes)


def _parse(folder: Path, layout: str, pattern: str, example: str) -> tuple[pd.DataFrame, list[str]]:
    matches = {
        name: re.fullmatch(rf"{pattern}(?i:\.csv(\.gz)?)", name)
        for name in files_in(folder, layout)
    }
    rows = [{"path": name, **match.groupdict()} for name, match in matches.items() if match]
    if not rows:
        raise bad_input(
            folder,
            f"it is not a folder with files such as {example}",
            "Correct streams.recordings.path",
        )
    others = [name for name, match in matches.items() if not match]
    notes = [f"Not read, being named unlike {example}: {named(others)}."] if others else []
    return pd.DataFrame(rows), notes
