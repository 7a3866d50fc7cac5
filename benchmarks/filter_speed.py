"""The time that each exported filter takes for one sample: python filter_speed.py."""

import tempfile
import time
from functools import partial
from pathlib import Path
from timeit import repeat

import numpy as np
from scipy.spatial.transform import Rotation

from compiled_filter import compiled
from gazeleak.config.filters import Chain
from gazeleak.protect.exporting import c_source
from gazeleak.protect.families import FAMILIES, PUBLIC_KEY
from gazeleak.protect.logs import Log

RATE, COUNT = 250.0, 50_000


def report(name: str, chain: Chain, log: Log) -> None:
    started = time.perf_counter()
    log.filtered(chain, PUBLIC_KEY)
    in_python = (time.perf_counter() - started) / COUNT
    without_head = np.where(np.arange(7) < 3, log.rows, np.nan)
    with tempfile.TemporaryDirectory() as folder:
        Path(folder, "filter.h").write_text(c_source(chain, RATE))
        run = compiled(Path(folder))
        eye, both = (
            min(repeat(partial(run, rows, PUBLIC_KEY, 0, 0), number=1)) / COUNT
            for rows in (without_head, log.rows)
        )
    print(
        f"{name:16}{1e6 * eye:10.3f}{1e6 * both:14.3f}"
        f"{1e6 * in_python:10.1f}{in_python / both:8.0f}"
    )


def main() -> None:
    rng, stamps = np.random.default_rng(0), np.arange(COUNT) / RATE
    fixations = rng.normal(0, 8, (COUNT // 50, 2)).repeat(50, axis=0) + rng.normal(
        0, 0.1, (COUNT, 2)
    )
    head = Rotation.from_euler("YXZ", rng.normal(0, 0.1, (COUNT, 3)).cumsum(axis=0), degrees=True)
    log = Log(
        np.column_stack([stamps, fixations, head.as_quat()]), stamps, np.arange(COUNT), RATE, 0, 0
    )
    print(f"{'microseconds':16}{'C, eye':>10}{'C, with head':>14}{'Python':>10}{'ratio':>8}")
    for family in FAMILIES:
        report(family.name, family.at(1.0, RATE), log)


if __name__ == "__main__":
    main()
