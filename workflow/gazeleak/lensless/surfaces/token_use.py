"""How the gallery uses GazeSplit's tokens, and how much people differ in that."""

from collections.abc import Callable, Iterable, Iterator
from typing import Any

import numpy as np
import pandas as pd
from scipy import special, stats

from gazeleak.arrays import FloatArray, IntArray
from gazeleak.audit.protocols import block_samples
from gazeleak.audit.samples import in_time_order, units
from gazeleak.audit.statistics.intervals import TAIL
from gazeleak.audit.statistics.utility import summarise_errors
from gazeleak.io.surface_files import Surface

COLUMNS = ["surface", "statistic", "value", "low", "high", "n_people", "n_evaluated"]


def divergences(first: FloatArray, second: FloatArray, smoothing: float) -> FloatArray:
    """Jensen-Shannon divergences in bits (n, m) between counts (n, bins) and (m, bins)."""
    p, q = ((c + smoothing) / (c + smoothing).sum(axis=1, keepdims=True) for c in (first, second))

    def entropy(shares: FloatArray) -> Any:
        return special.entr(shares).sum(axis=-1) / np.log(2)

    mixed = np.stack([entropy((row + q) / 2) for row in p])
    return np.asarray(np.maximum(mixed - (entropy(p)[:, None] + entropy(q)) / 2, 0))


def token_rows(
    tokens: Surface, gallery: pd.DataFrame, smoothing: float
) -> Iterator[dict[str, Any]]:
    """On the frames of each person that `blocks` uses."""
    present = in_time_order(gallery[gallery["sample_id"].isin(tokens.ids)])
    blocks = [block_samples(person) for person in units(present, "person")]
    runs = [tokens.take(block["sample_id"]) for block in blocks if len(block)]
    if len(runs) < 2:
        return

    def counts(parts: Iterable[IntArray]) -> FloatArray:
        size = tokens.metadata["vocabulary"]
        return np.array([np.bincount(part, minlength=size) for part in parts], dtype=float)

    # Smoothing makes a histogram's shape depend on its count, so all are cut to one length: that
    # which keeps the most frames.
    lengths = sorted(map(len, runs), reverse=True)
    half = max((place * n, n) for place, n in enumerate(lengths, start=1) if place > 1)[1] // 2
    cut = [run for run in runs if len(run) >= 2 * half]
    early, late = counts(run[:half] for run in cut), counts(run[half : 2 * half] for run in cut)
    whole, equal = counts(runs), early + late
    pairs, halves = divergences(equal, equal, smoothing), divergences(early, late, smoothing)

    def between(matrix: FloatArray, people: IntArray) -> float:
        return float(matrix[np.ix_(people, people)][~np.eye(len(people), dtype=bool)].mean())

    def within(people: IntArray) -> float:
        return float(halves[people, people].mean())

    def over_within(matrix: FloatArray, people: IntArray) -> float:
        return between(matrix, people) / within(people) if within(people) > 1e-12 else np.nan

    about = {
        "surface": tokens.metadata["surface"],
        "n_people": len(runs),
        "n_evaluated": int(whole.sum()),
    }
    for name, value in {
        "occupied_bins": np.count_nonzero(whole.sum(axis=0)),
        "entropy_bits": stats.entropy(whole.sum(axis=0), base=2),
        "median_bins_per_person": np.median(np.count_nonzero(whole, axis=1)),
    }.items():
        yield {**about, "statistic": name, "value": value}
    # Smoothing pulls short histograms together, so the paper's ratio is not 1 for equal people.
    # The matched one compares halves with halves on both sides, and is.
    of_people: dict[str, Callable[[IntArray], float]] = {
        "js_between": lambda people: between(pairs, people),
        "js_within": within,
        "js_ratio": lambda people: over_within(pairs, people),
        "js_ratio_matched": lambda people: over_within(halves, people),
    }
    about |= {"n_people": len(cut), "n_evaluated": int(equal.sum())}
    for name, statistic in of_people.items():
        yield {**about, "statistic": name, **_jackknife(statistic, len(cut))}


def quantisation_rows(errors: pd.DataFrame) -> Iterator[dict[str, Any]]:
    """The degrees of error that a token has beyond the gaze that it stands for."""
    by_surface = errors[errors["protocol"] == "all"].set_index("sample_id").groupby("surface")
    known = {str(name): rows for name, rows in by_surface}
    for name in ("token", "true_token"):
        if name in known:
            added = known[name]["error"] - (known["gaze"]["error"] if name == "token" else 0)
            summary = summarise_errors(added[known[name].index].to_numpy(), known[name]["person"])
            yield {"surface": name, "statistic": "added_error", **summary}


def _jackknife(statistic: Callable[[IntArray], float], count: int) -> dict[str, float]:
    """The value, with a 95% t interval from leaving each person out."""
    everyone = np.arange(count)
    value = statistic(everyone)
    if count < 3:
        return {"value": value}
    error = np.sqrt(count - 1) * np.std([statistic(np.delete(everyone, i)) for i in everyone])
    half = stats.t.ppf(1 - TAIL, count - 1) * error
    return {"value": value, "low": float(np.maximum(value - half, 0)), "high": value + half}
