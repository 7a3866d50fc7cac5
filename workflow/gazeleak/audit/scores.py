"""Stored attacks: every class score of each validation and evaluation sample."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd
import pyarrow as pa
from numpy.typing import ArrayLike

from gazeleak.arrays import FloatArray, IntArray
from gazeleak.io import parquet
from gazeleak.io.results import caveats

ROW_COLUMNS = ["attacker", "seed", "fold", "part", "sample_id", "person"]
SELECTION, OPEN_SET = "selection", "open_set"  # parts, beside validation and evaluation
DEFAULT_KEY = {"variant": "main", "enrolled_on": "same", "window": 1}


@dataclass(frozen=True)
class Scores:
    """The attacks on one surface under one protocol.

    `rows` has `ROW_COLUMNS`, with people as integer codes; identity attacks add `recording`,
    counted within a person, and an attacker with an embedding adds `ap_at_r`.
    `values` (rows, classes) holds log probabilities, and `metadata["classes"]` the
    person code that each of its columns stands for.
    """

    rows: pd.DataFrame
    values: FloatArray
    metadata: Mapping[str, Any]

    @property
    def reason(self) -> str | None:
        """Why the data could not support these attacks."""
        return self.metadata.get("reason")

    @property
    def true_columns(self) -> IntArray:
        """The column of each row's own person."""
        return np.searchsorted(self.metadata["classes"], self.rows["person"])

    def where(self, wanted: ArrayLike) -> "Scores":
        """Rows that follow one another share their values with these scores, to spare memory."""
        chosen = np.asarray(wanted, dtype=bool)
        rows, places = self.rows[chosen].reset_index(drop=True), np.flatnonzero(chosen)
        is_run = len(places) > 0 and places[-1] - places[0] + 1 == len(places)
        values = self.values[places[0] : places[-1] + 1] if is_run else self.values[chosen]
        return Scores(rows, values, self.metadata)

    def evaluation(self, attacker: str) -> "Scores":
        """One attacker's scores of evaluation samples."""
        return self.where((self.rows["attacker"] == attacker) & (self.rows["part"] == "evaluation"))


def attack_key(surface: str, protocol: str, about_samples: Mapping[str, Any]) -> dict[str, Any]:
    """What was attacked, with the caveats that the study's samples carry."""
    return {"surface": surface, "protocol": protocol, **DEFAULT_KEY, **caveats(about_samples)}


def skipped_scores(reason: str) -> Scores:
    """No scores, and the reason why."""
    rows = pd.DataFrame(columns=ROW_COLUMNS)
    return Scores(rows, np.empty((0, 1), np.float32), {"reason": reason})


def score_rows(people: pd.Series, attacker: str, seed: int, fold: int, part: str) -> pd.DataFrame:
    """The rows for one part of one attack, from person codes by sample id."""
    rows = pd.DataFrame({"sample_id": people.index, "person": people.to_numpy()})
    return rows.assign(attacker=attacker, seed=seed, fold=fold, part=part)[ROW_COLUMNS]


def join_scores(parts: Sequence[Scores], metadata: Mapping[str, Any]) -> Scores:
    rows = pd.concat([part.rows for part in parts], ignore_index=True)
    return Scores(rows, np.concatenate([part.values for part in parts]), metadata)


def drain_scores(parts: list[Scores], metadata: Mapping[str, Any]) -> Scores:
    """Join scores, and empty their list on the way, so that no score is held twice."""
    rows = pd.concat([part.rows for part in parts], ignore_index=True)
    end = len(rows)
    values = np.empty_like(parts[0].values, shape=(end, parts[0].values.shape[1]), order="C")
    while parts:
        last = parts.pop().values
        values[end - len(last) : end], end = last, end - len(last)
    return Scores(rows, values, metadata)


def write_scores(path: Path, scores: Scores, key: Mapping[str, Any]) -> None:
    """Store scores under `key`: what was attacked, and the caveats that go with it."""
    table = pa.Table.from_pandas(scores.rows, preserve_index=False)
    table = table.append_column("scores", parquet.to_column(scores.values))
    parquet.write_batches(path, [table], {**key, **scores.metadata})


def read_scores(path: Path, variant: str | None = None) -> Scores:
    """`variant` names the run that the scores stand for, which may share them with another."""
    metadata = parquet.read_metadata(path) | ({"variant": variant} if variant else {})
    with parquet.opened(path) as file:
        table = file.read()
    values = parquet.from_column(table["scores"].combine_chunks())
    return Scores(table.drop_columns("scores").to_pandas(), values, metadata)
