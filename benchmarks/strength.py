"""Is the panel as strong as aeon's MiniRocket on GazeBase, and how long does it take?

python benchmarks/strength.py
"""

import sys
import tempfile
from collections.abc import Callable
from pathlib import Path

import numpy as np
import pandas as pd
import yaml
from sklearn.linear_model import RidgeClassifierCV
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler

from gazeleak.arrays import FloatArray
from gazeleak.audit.protocols import divide
from gazeleak.audit.scores import read_scores
from gazeleak.audit.statistics.highest import best_of
from gazeleak.audit.statistics.panel_rows import rates_at
from gazeleak.config.home import HOME
from gazeleak.config.windows import Window
from gazeleak.io.parquet import read_frame, read_metadata
from gazeleak.io.sequences import read_sequences
from processes import MEMORY_LIMIT, run_jobs
from racing import MissingError, real_data

SURFACES = ["raw", "logged"]
PROTOCOL, LONG = "cross_session", 10  # the segments in 50 s
# MiniRocket is given velocities in each of these forms, and its best result counts.
SCALES: list[Callable[[FloatArray], FloatArray]] = [
    lambda speeds: speeds.clip(-1000, 1000),
    lambda speeds: np.arcsinh(speeds / 10),
]


def velocities(path: Path) -> dict[str, FloatArray]:
    """By sample id, (channels, steps) in degrees a second, all of one length; zero in a gap."""
    about, sequences = read_metadata(path), dict(read_sequences(path))
    (channels,) = about["layout"]["movement"]["groups"]
    length, own = int(np.median(list(map(len, sequences.values())))) - 1, {}
    for name, steps in sequences.items():
        speeds = np.nan_to_num(np.diff(np.degrees(steps[:, channels]), axis=0))[:length]
        own[name] = np.pad(speeds, ((0, length - len(speeds)), (0, 0))).T * about["rate"]
    return own


def minirocket(study: Path, surface: str) -> dict[int, float]:
    """Top-1 by window, with the 10,000 kernels and the ridge classifier of its authors."""
    try:
        from aeon.transformations.collection.convolution_based import MiniRocket
    except ImportError:
        raise MissingError("aeon is not installed; docs/speed.md says how") from None
    speeds = velocities(study / "surfaces" / f"{surface}.parquet")
    ((enrolled, evaluated),) = divide(PROTOCOL, read_frame(study / "samples.parquet")[0])
    best = {1: 0.0, LONG: 0.0}
    for scale in SCALES:
        known, unknown = (
            scale(np.stack([speeds[name] for name in side["sample_id"]]))
            for side in (enrolled, evaluated)
        )
        ridge = RidgeClassifierCV(np.logspace(-3, 5, 13))
        model = make_pipeline(MiniRocket(random_state=0), StandardScaler(), ridge)
        scores = model.fit(known, enrolled["person"].to_numpy(str)).decision_function(unknown)
        table = pd.DataFrame(scores, evaluated["person"].to_numpy(), ridge.classes_)
        long = table.groupby(level=0).head(LONG).groupby(level=0).mean()
        for window, own in ((1, table), (LONG, long)):
            best[window] = max(best[window], float(np.mean(own.idxmax(axis=1) == own.index)))
    return best


def compare(folder: Path) -> bool:
    config = yaml.safe_load((HOME / "config" / "gazebase.yaml").read_text(encoding="utf-8"))
    config["streams"]["recordings"]["path"] = str(real_data("gazebase/recordings-other-day.csv"))
    jobs = [*(f"run_panel.{surface}" for surface in SURFACES), "fit_probes.raw"]
    usages = run_jobs({**config, "name": "run"}, folder, jobs)
    reading = usages.pop("index_segments")
    for name, usage in {"reading": reading, **usages}.items():
        print(f"{name}: {usage}, on one thread", flush=True)
    seconds = sum(usage.seconds for usage in usages.values())
    print(f"After reading: {seconds:.0f} s, which is {seconds / reading.seconds:.1f} times that.")
    holds = sum(usages[name].memory for name in jobs[:2]) <= MEMORY_LIMIT
    study = folder / "run" / "streams"
    for surface in SURFACES:
        stored = read_scores(study / "attacks" / surface / "panel" / f"{PROTOCOL}.parquet")
        for window, theirs in minirocket(study, surface).items():
            asked: Window = "50s" if window == LONG else window
            rates = {rate.name: rate for rate in rates_at([stored], surface, asked)}
            ours, top = rates["dynamics"].value, best_of(list(rates.values())).value
            print(
                f"{surface}, window {window}: MiniRocket {theirs:.1%}, our dynamics attacker "
                f"{ours:.1%}, the whole panel {top:.1%}",
                flush=True,
            )
            holds &= top >= theirs
    return holds


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as scratch:
        try:
            sys.exit(0 if compare(Path(scratch)) else "The panel is weaker, or needs over 4 GB.")
        except MissingError as missing:
            sys.exit(f"Not run: {missing}")
