"""Whole recordings in the standard layout: filtering them, and cutting them as the audit does."""

import hashlib
from collections.abc import Collection, Iterable, Mapping
from dataclasses import dataclass, replace
from functools import cache
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

from gazeleak import angles, draws
from gazeleak.arrays import FloatArray, IntArray
from gazeleak.config.filters import Chain
from gazeleak.config.schema.root import Config
from gazeleak.config.schema.streams import Cleaning
from gazeleak.defences.portable import Filter
from gazeleak.protect.exporting import salt_of
from gazeleak.streams.cleaning.index import Index
from gazeleak.streams.cleaning.order import in_order
from gazeleak.streams.cleaning.resampling import clean_segment
from gazeleak.streams.converting import DIGITS, HEAD_COLUMNS, standard_table
from gazeleak.streams.geometry import present, without_flips
from gazeleak.streams.readers.corpus import Stream, Track
from gazeleak.streams.representations.logged import logged_segment
from gazeleak.table.recordings import index_corpus, read_corpus

OTHER_RATE = 0.1  # a file whose rate is off the usual one by more than this share keeps its own


@dataclass(frozen=True)
class Log:
    """One file. `rows` (n, 3 or 7) has the standard columns, on a clock that strictly rises."""

    rows: FloatArray
    stamps: FloatArray  # of the file's own rows, in the file's order
    places: IntArray  # for each of those, the latest of `rows` that is not after it
    rate: float
    session: int  # numbers that tell one key's streams of noise apart
    recording: int

    def filtered(self, chain: Chain, key: bytes) -> "Log":
        """Rounded as it is written, so that the attackers see exactly what is shipped."""
        place = self.session, self.recording, self.rate
        private = Filter(key, *place, chain.stages, salt_of(chain))
        step = private.step
        if self.rows.shape[1] == 3:
            private.head.clear()
            outputs: Iterable[Any] = (out[:3] for out in map(step, *self.rows.T.tolist()))
            rows: FloatArray = np.fromiter(outputs, np.dtype((float, 3)))
        else:
            outputs = (step(row[0], row[1], row[2], row[3:]) for row in self.rows.tolist())
            rows = np.array([(*out[:3], *(out[3] or [np.nan] * 4)) for out in outputs])
        columns = zip(rows.reshape(self.rows.shape).T, DIGITS.values(), strict=False)
        rows = np.column_stack([column.round(digits) for column, digits in columns])
        has_clock = any(name == "clock" for name, _ in chain.stages)
        return replace(self, rows=rows, stamps=rows[self.places, 0] if has_clock else self.stamps)

    def table(self) -> pd.DataFrame:
        """With a row for each of the file's own."""
        table = pd.DataFrame(self.rows[self.places], columns=list(DIGITS)[: self.rows.shape[1]])
        return table.assign(time=self.stamps)

    def stream(self) -> tuple[Stream, FloatArray]:
        """The known samples, and every stamp. Nothing is set aside for standing still."""
        time, first = np.unique(self.rows[:, 0], return_index=True)
        gaze, pose = angles.to_vectors(*self.rows[first, 1:3].T), self.rows[first, 3:]
        has_gaze, has_pose = present(gaze), present(pose) & (pose.shape[1] > 0)
        head = Track(time[has_pose], without_flips(pose[has_pose])) if has_pose.any() else None
        return Stream(Track(time[has_gaze], gaze[has_gaze]), "head", head), time


@dataclass(frozen=True)
class Logs:
    """A manifest's files by path, its rows, and the segments that the audit takes from them."""

    files: Mapping[str, Log]
    listing: pd.DataFrame
    index: Index
    cleaning: Cleaning

    @property
    def rate(self) -> float:
        return _nominal(self.index.logged_rate)

    def filtered(self, chain: Chain, key: bytes) -> "Logs":
        return self.with_files({path: log.filtered(chain, key) for path, log in self.files.items()})

    def of_people(self, people: Collection[str]) -> "Logs":
        index = self.index.among(self.index.samples["person"].isin(people).to_numpy())
        return replace(
            self, files={path: self.files[path] for path in index.samples["path"]}, index=index
        )

    def with_files(self, files: Mapping[str, Log], as_logged: bool = True) -> "Logs":
        """These logs' spans, cut from other files and not cleaned again.

        Cleaning would take a filter's still output for lost tracking, and so hide what it leaks.
        """
        samples = self.index.samples
        segments, logged = list(self.index.segments), list(self.index.logged)
        for path, rows in samples.groupby("path").indices.items():
            log = files[str(path)]
            stream, stamps = log.stream()
            for row, span in zip(
                np.asarray(rows), samples[["start", "end"]].to_numpy()[rows], strict=True
            ):
                segments[row] = clean_segment(stream, span[0], span[1], self.cleaning)
                if as_logged:
                    logged[row] = logged_segment(
                        stream, stamps, log.rate, span[0], span[1], self.cleaning
                    )
        return replace(
            self, files=files, index=replace(self.index, segments=segments, logged=logged)
        )


def read_logs(path: Path, config: Config, seconds: float | None) -> Logs:
    """A head pose that the audit cannot use is left out, since nothing would vouch for it."""
    corpus = read_corpus(path, config)
    corpus = replace(corpus, load=cache(corpus.load))
    index = index_corpus(corpus, config, seconds, str(path))
    rates, usual = index.account.set_index("path")["rate"], _nominal(index.logged_rate)
    files = {}
    for row in corpus.segments.drop_duplicates("path").to_dict("records"):
        stream = corpus.load(row["path"], None if pd.isna(row["head_path"]) else row["head_path"])
        columns = ["time", "yaw", "pitch", *HEAD_COLUMNS * index.has_head]
        values = standard_table(stream, config.streams.cleaning).reindex(columns=columns).to_numpy()
        rows = _in_time_order(values)
        places = (np.searchsorted(rows[:, 0], values[:, 0], side="right") - 1).clip(min=0)
        own = rates[row["path"]]
        rate = _nominal(own) if abs((own or usual) / usual - 1) > OTHER_RATE else usual
        worn = row["session"] if isinstance(row["session"], str) else row["recording"]
        noise = draws.integer_seed(row["person"], worn), _number_of(rows)
        files[row["path"]] = Log(rows, values[:, 0], places, rate, *noise)
    return Logs(files, corpus.segments, index, config.streams.cleaning)


def _in_time_order(values: FloatArray) -> FloatArray:
    """One row for each stamp that cleaning would keep: the first that holds gaze, if any does."""
    stamps = in_order(Track(values[:, 0], values[:, 1:3]))[0].time
    ordered = values[np.lexsort([~present(values[:, 1:3]), values[:, 0]])]
    return ordered[np.searchsorted(ordered[:, 0], stamps)]


def _number_of(rows: FloatArray) -> int:
    """A recording's number follows its contents, so that other data never get the same noise."""
    return int.from_bytes(hashlib.blake2b(rows.tobytes(), digest_size=8).digest())


def _nominal(rate: float) -> float:
    return float(f"{rate:.3g}")
