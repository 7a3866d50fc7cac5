"""A user's own attacker, named `module:function`. docs/attackers.md has the contract."""

import numpy as np

from gazeleak.arrays import Array, FloatArray
from gazeleak.audit.attackers.known import Fitted, Known, Seen
from gazeleak.io.errors import bad_input
from gazeleak.io.own_code import as_array, explained, load_own


def fit_own(known: Known, name: str) -> Fitted:
    fit, enrolled = load_own(name), known.enrolled
    scorer = explained(name, lambda: fit(_windows(enrolled.seen), enrolled.people.copy()))
    if not callable(scorer):
        cause = f"it returned {type(scorer).__name__}"
        raise bad_input(name, cause, "Return a function that scores windows")

    def score(seen: Seen) -> FloatArray:
        scores = explained(name, lambda: as_array(scorer(_windows(seen))).astype(np.float64))
        if scores.shape != (len(seen), known.n_people):
            cause = f"its scores have the shape {scores.shape}"
            cure = f"Give one for each of {len(seen)} windows and {known.n_people} people"
            raise bad_input(name, cause, cure)
        if np.isnan(scores).any():
            raise bad_input(name, "some of its scores are NaN", "Allow for missing values")
        return np.asarray(scores.clip(-1e30, 1e30))

    return Fitted(score)


def _windows(seen: Seen) -> Array:
    """(n, steps, width). A stream's segments are joined, and the shorter windows end in NaN."""
    if seen.traces is None:
        return seen.values.copy()
    joined = [np.concatenate(window) for window in seen.traces]
    windows = np.full((len(joined), max(map(len, joined)), joined[0].shape[1]), np.nan, np.float32)
    for window, steps in zip(windows, joined, strict=True):
        window[: len(steps)] = steps
    return windows
