"""`gazeleak audit` on 1,000 people with 100 samples of 192 values each."""

from pathlib import Path

import numpy as np
import pandas as pd

from processes import MEMORY_LIMIT, run_module

PEOPLE, SAMPLES, WIDTH = 1000, 100, 192
SPREAD = 0.3  # between people, of the noise: they are neither plain to see nor hidden


def audit(folder: Path) -> bool:
    """One recording each, so that `blocks` is the only protocol."""
    return _audit(folder, {})


def audit_sessions(folder: Path) -> bool:
    """Two sessions of two recordings: three protocols, one of which scores half of the samples."""
    place = np.tile(np.arange(SAMPLES), PEOPLE)
    return _audit(folder, {"session": 2 * place // SAMPLES, "recording": 4 * place // SAMPLES})


def _audit(folder: Path, labels: dict[str, object]) -> bool:
    rng, person = np.random.default_rng(0), np.repeat(np.arange(PEOPLE), SAMPLES)
    centres = SPREAD * rng.standard_normal((PEOPLE, WIDTH), np.float32)
    values = centres[person] + rng.standard_normal((len(person), WIDTH), np.float32)
    table = pd.DataFrame(values, columns=[f"value_{number}" for number in range(WIDTH)])
    pd.concat([pd.DataFrame({"person": person, **labels}), table], axis=1).to_parquet(
        folder / "table.parquet"
    )
    usage = run_module("gazeleak", "audit", str(folder / "table.parquet"), "--out", str(folder))
    top1 = pd.read_csv(folder / "leakage.csv").query("metric == 'top1'")
    print(f"  {usage}; top-1:", flush=True)
    print(top1.pivot_table("value", "protocol", "attacker").round(3).to_string())
    return usage.memory <= MEMORY_LIMIT
