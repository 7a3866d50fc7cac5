"""The dynamics attacker's transform beside aeon's MiniRocket, on the same windows of gaze."""

import numpy as np

from gazeleak.audit.attackers.convolutions import Movement, draw_banks, transform
from gazeleak.config.load import load_config
from racing import Conditions, MissingError, Result, race

WINDOWS, RATE, SECONDS = 1000, 250, 5


def dynamics(conditions: Conditions) -> Result:
    """Each side has its own default size. MiniRocket's fitting and compiling are not timed."""
    try:
        from aeon.transformations.collection.convolution_based import MiniRocket
    except ImportError:
        raise MissingError("aeon is not installed; docs/speed.md says how") from None
    speeds = np.random.default_rng(0).laplace(0, 20, (WINDOWS, 2, RATE * SECONDS))
    speeds = speeds.astype(np.float32)
    traces = [window.T for window in speeds.cumsum(axis=2) / np.float32(RATE)]
    movement = Movement(RATE, [[0, 1]])
    banks = draw_banks(movement, load_config({}).attackers.dynamics.kernels)
    rocket = MiniRocket(random_state=0, n_jobs=conditions.threads).fit(speeds[:8])
    rocket.transform(speeds[:2])
    times, theirs, ours = race(
        lambda: rocket.transform(speeds), lambda: transform(traces, movement, banks), conditions
    )
    evidence = f"{theirs.shape[1]:,} features of each window, against our {ours.shape[1]:,}"
    return Result(*times, len(theirs) == len(ours) and bool(np.isfinite(ours).all()), evidence)
