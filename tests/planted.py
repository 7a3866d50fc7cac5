"""Small galleries and surfaces whose truth is known."""

import numpy as np
import pandas as pd
from scipy import stats

from gazeleak.audit.scores import DEFAULT_KEY, Scores
from gazeleak.audit.statistics.highest import Rate
from gazeleak.io.surface_files import Surface


def gallery(people=4, sessions=1, recordings=1, frames=40):
    """`sessions=0` or `recordings=0` leaves that level unknown."""
    rows = [
        {
            "sample_id": f"{person}-{session}-{recording}-{frame}",
            "person": f"p{person}",
            "session": f"s{session}" if sessions else None,
            "recording": f"r{recording}" if recordings else None,
            "frame": frame,
        }
        for person in range(people)
        for session in range(max(sessions, 1))
        for recording in range(max(recordings, 1))
        for frame in range(frames)
    ]
    return pd.DataFrame(rows).astype({"session": "str", "recording": "str"})


def surface(samples, values, kind="vector"):
    return Surface(pd.Index(samples["sample_id"]), np.asarray(values), {"kind": kind})


def clusters(samples, by, width=6, separation=1.0, seed=0):
    """Unit noise around a centre for each group of samples."""
    rng = np.random.default_rng(seed)
    groups = samples.groupby(by).ngroup().to_numpy()
    centres = separation * rng.standard_normal((groups.max() + 1, width))
    return (centres[groups] + rng.standard_normal((len(samples), width))).astype(np.float32)


def scores_of(people, guesses, surface="s"):
    """Stored scores in which seed i names `guesses[i][j]` for a sample of `people[j]`."""
    classes = sorted(set(people))
    rows = pd.DataFrame(
        {
            "attacker": "mlp",
            "seed": seed,
            "fold": 0,
            "part": "evaluation",
            "sample_id": str(j),
            "person": p,
        }
        for seed in range(len(guesses))
        for j, p in enumerate(people)
    )
    values = (np.ravel(guesses)[:, None] == classes).astype(np.float32)
    about = {"surface": surface, "protocol": "blocks", "classes": classes, **DEFAULT_KEY}
    return Scores(rows, values, about)


def rate_of(values, **about):
    """An attack that names person i at the rate `values[i]`, with all of the data evaluated."""
    people = list(range(len(values)))
    usual = {"surface": "s", "attacker": "mlp", "protocol": "blocks_rotated", "window": 1}
    usual |= {"chance": 1 / len(people), "classes": people, "covered_people": people}
    usual |= {"n_present": len(people), "n_samples": 8, "covered_samples": "/w=="}
    return Rate(usual | about, pd.DataFrame({"value": np.asarray(values, float), "weight": 1.0}))


def accuracy(scores, attacker):
    evaluation = scores.evaluation(attacker)
    named = np.array(scores.metadata["classes"])[evaluation.values.argmax(axis=1)]
    return float((named == evaluation.rows["person"]).mean())


def binomial_band(n, chance):
    """The central 99.9% of the rate of n guesses."""
    return np.array(stats.binom.interval(0.999, n, chance)) / n
