"""The columns of utility.csv, and mean errors with their intervals over people."""

import numpy as np
import pandas as pd

from gazeleak.arrays import FloatArray
from gazeleak.audit.statistics.intervals import mean_over_people

COLUMNS = [
    *["surface", "variant", "protocol", "metric", "value", "low", "high", "baseline"],
    *["seed_low", "seed_high", "sd", "model", "n_people", "n_evaluated", "n_seeds"],
    *["shared_recording", "shared_session", "identity", "synthetic"],
]
# Stored errors have a row per sample of each group. People are integer codes, as in scores.
GROUP = ["surface", "protocol", "metric", "model", "shared_recording", "shared_session"]
ERROR_COLUMNS = [*GROUP, "sample_id", "person", "error", "baseline"]


def summarise_errors(errors: FloatArray, people: pd.Series) -> dict[str, float]:
    """The mean error of the samples; their people are the interval's units."""
    by_person = pd.Series(errors).groupby(people.to_numpy())
    low, high = mean_over_people(
        by_person.mean().to_numpy(), np.asarray(by_person.size(), dtype=float)
    )
    return {
        "value": float(errors.mean()),
        "low": low,
        "high": high,
        "n_people": by_person.ngroups,
        "n_evaluated": len(errors),
    }


def error_table(errors: pd.DataFrame) -> pd.DataFrame:
    """The rows of utility.csv, but for their last two caveats."""
    rows = [
        {
            **group.iloc[0][GROUP],
            **summarise_errors(group["error"].to_numpy(), group["person"]),
            "baseline": group["baseline"].mean(),
            "variant": "main",
            "n_seeds": 1,
        }
        for _, group in errors.groupby(GROUP, sort=False)
    ]
    table = pd.DataFrame(rows, columns=COLUMNS)
    # A gain may be negative, but an error may not.
    return table.assign(low=table["low"].mask((table["metric"] != "gain") & (table["low"] < 0), 0))
