"""Gaze logs in which people differ only by a small tremor."""

import numpy as np
import pandas as pd

QUICK = """
attackers: {dynamics: {kernels: 32}, mlp: {hidden: 16, max_epochs: 10}, forest: {trees: 5}}
statistics: {draws: 1000}
streams: {heatmap: {size: 4}}
"""


def write_logs(folder, people, seconds=6, rate=60):
    rng, rows, time = np.random.default_rng(people[0]), [], np.arange(seconds * rate) / rate
    for person in people:
        for session in ("monday", "friday"):
            yaw, pitch = rng.normal(0, 5, (3 * seconds, 2)).repeat(rate // 3, axis=0).T
            tremor = (
                0.02
                * 1.35 ** (person % 10)
                * np.sin(2 * np.pi * (7 + 11 * (person // 10 % 2)) * time)
            )
            log = pd.DataFrame({"time": time, "yaw": yaw + tremor, "pitch": pitch})
            log[["yaw", "pitch"]] += rng.normal(0, 0.005, (len(time), 2))
            log.loc[50:55, ["yaw", "pitch"]] = np.nan
            log.to_csv(folder / f"{person}{session}.csv", index=False)
            rows.append([f"{person}{session}.csv", f"p{person}", session])
    manifest = folder / f"from{people[0]}.csv"
    pd.DataFrame(rows[::-1], columns=["path", "person", "session"]).to_csv(manifest, index=False)
    return manifest
