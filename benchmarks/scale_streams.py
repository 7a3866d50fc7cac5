"""Streams of HoloAssist's size, from its files to the three representations.

The annotations are the real ones, and so are the number and lengths of recordings and segments.
The eyes and heads are random walks in its layout, which take about 4 GB of temporary disk.
"""

import shutil
from pathlib import Path

import numpy as np
import pyarrow as pa
from pyarrow import csv
from scipy.signal import lfilter
from scipy.spatial.transform import Rotation

from gazeleak import draws
from gazeleak.arrays import Array
from gazeleak.io.parquet import read_frame
from gazeleak.streams.readers.holoassist import read_annotations
from processes import MEMORY_LIMIT, run_jobs
from racing import real_data

RATE, FIRST_TICK = 30, 637_900_000_000_000_000
STAGES = ["represent.raw", "represent.engineered", "represent.heatmap"]


def streams(folder: Path) -> bool:
    annotations = real_data("holoassist/annotations-trainval.json.gz")
    data = folder / "holoassist"
    data.mkdir()
    shutil.copy(annotations, data)
    ends = read_annotations(annotations, "prefix").groupby("recording")["end"].max()
    for video, end in ends.items():
        _write_video(data / str(video) / "Export_py", end + 1)
    print(f"  {len(ends):,} recordings of {ends.sum() / 3600:.0f} hours", flush=True)
    changes = {"streams": {"recordings": {"source": "holoassist", "path": str(data)}}}
    is_within = True
    for name, usage in run_jobs(changes, folder / "results", STAGES).items():
        print(f"  {name}: {usage}", flush=True)
        is_within &= usage.memory <= MEMORY_LIMIT
    (samples,) = (folder / "results").glob("*/streams/samples.parquet")
    print(f"  {len(read_frame(samples)[0]):,} segments were kept")
    return is_within


def _write_video(folder: Path, seconds: float) -> None:
    rng, time = draws.generator(folder.parent.name), np.arange(int(seconds * RATE)) / RATE
    turns = lfilter([0.02], [1, -0.99], rng.standard_normal((2, len(time), 3)), axis=1)  # radians
    head, gaze = (Rotation.from_rotvec(turn).as_matrix() for turn in (turns[0], turns.sum(axis=0)))
    pose = np.tile(np.eye(4), (len(time), 1, 1))
    pose[:, :3, :3] = head
    clock = [time.round(4), FIRST_TICK + (time * 1e7).astype(np.int64)]
    is_valid = (rng.random(len(time)) > 0.02).astype(int)
    eyes = [*np.zeros((3, len(time))), *gaze[:, :, 0].T.round(6), is_valid]
    _write_table(folder / "Eyes" / "Eyes_sync.txt", [*clock, *eyes])
    _write_table(folder / "Head" / "Head_sync.txt", [*clock, *pose.reshape(-1, 16).T.round(6)])


def _write_table(path: Path, columns: list[Array]) -> None:
    path.parent.mkdir(parents=True)
    table = pa.table({str(number): column for number, column in enumerate(columns)})
    csv.write_csv(table, path, csv.WriteOptions(include_header=False, delimiter="\t"))
