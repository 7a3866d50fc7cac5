"""`gazeleak audit` on 1,000 people with 100 samples of 192 values each."""

from pathlib import Path

import numpy as np
import pandas as pd

from processes import MEMORY_LIMIT, run_module

PEOPLE, SAMPLES, WIDTH = 1000, 100, 192
SPREAD = 0.3  # between people, of the noise: they are neither plain to see nor hidden


def embeddings(people: int, samples: int, width: int) -> pd.DataFrame:
    rng, person = np.random.default_rng(0), np.repeat(np.arange(people), samples)
    centres = SPREAD * rng.standard_normal((people, width), np.float32)
    values = centres[person] + rng.standard_normal((len(person), width), np.float32)
    table = pd.DataFrame(values).add_prefix("value_")
    return pd.concat([pd.DataFrame({"person": person}), table], axis=1)


def sessions(table: pd.DataFrame) -> pd.DataFrame:
    """Two sessions of two recordings: three protocols, one of which scores half of the samples."""
    people = table.groupby("person")["person"]
    quarter = 4 * people.cumcount() // people.transform("size")
    return pd.concat([table, pd.DataFrame({"session": quarter // 2, "recording": quarter})], axis=1)


def audit(folder: Path) -> bool:
    """One recording each, so that `blocks` is the only protocol."""
    return _audit(folder, embeddings(PEOPLE, SAMPLES, WIDTH))


def audit_sessions(folder: Path) -> bool:
    return _audit(folder, sessions(embeddings(PEOPLE, SAMPLES, WIDTH)))


def _audit(folder: Path, table: pd.DataFrame) -> bool:
    table.to_parquet(folder / "table.parquet")
    usage = run_module("gazeleak", "audit", str(folder / "table.parquet"), "--out", str(folder))
    top1 = pd.read_csv(folder / "leakage.csv").query("metric == 'top1'")
    print(f"  {usage}; top-1:", flush=True)
    print(top1.pivot_table("value", "protocol", "attacker").round(3).to_string())
    return usage.memory <= MEMORY_LIMIT
