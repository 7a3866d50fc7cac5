"""The commands on a fixed gallery, and then on ten times its samples."""

from pathlib import Path

import numpy as np
import pandas as pd

from processes import run_module
from scale_audit import embeddings, sessions

PEOPLE, WIDTH, RATE = 20, 16, 60
SAMPLES, SECONDS = 300, 30  # of each person's table, and of each of their two recordings
TIMES = 10  # the samples, and so at most the time and the memory


def samples(folder: Path) -> bool:
    fewer, more = _commands(folder / "fewer", 1), _commands(folder / "more", TIMES)
    is_within = True
    for name in fewer:
        small, large = (run_module("gazeleak", *each[name]) for each in (fewer, more))
        time, memory = large.seconds / small.seconds, large.memory / small.memory
        print(f"  {name}: {small}, then {large}: {time:.1f}x and {memory:.2f}x", flush=True)
        is_within &= max(time, memory) <= TIMES
    return is_within


def _commands(folder: Path, times: int) -> dict[str, list[str]]:
    folder.mkdir()
    old, new = (str(folder / f"{name}.parquet") for name in ("old", "new"))
    (table := sessions(embeddings(PEOPLE, times * SAMPLES, WIDTH))).to_parquet(old)
    table.iloc[:, [0, *range(1 + WIDTH // 2, table.shape[1])]].to_parquet(new)
    logs, crossed = _write_logs(folder / "logs", times * SECONDS), ["--protocol", "cross_session"]
    commands = {
        "audit of a table": ["audit", old, "--window", "16", "--explain", "--population", "100"],
        "compare": ["compare", old, new, "--margin", "0.3", *crossed],
        "audit of recordings": ["audit", logs, *crossed],
        "protect": ["protect", logs, "--filter", "dead_zone:1.5+clock:20", *crossed],
    }
    return {name: [*words, "--out", str(folder / name)] for name, words in commands.items()}


def _write_logs(folder: Path, seconds: int) -> str:
    rng, time = np.random.default_rng(0), np.arange(seconds * RATE) / RATE
    for person, session in np.ndindex(PEOPLE, 2):
        gaze = rng.normal(0, 5, (3 * seconds, 2)).repeat(RATE // 3, axis=0)
        gaze += rng.normal(0, 0.02 * 1.1**person, gaze.shape)
        (place := folder / f"p{person}" / f"s{session}").mkdir(parents=True)
        log = pd.DataFrame({"time": time, "yaw": gaze[:, 0], "pitch": gaze[:, 1]})
        log.to_csv(place / "gaze.csv", index=False)
    return str(folder)
