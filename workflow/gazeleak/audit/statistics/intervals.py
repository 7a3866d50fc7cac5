"""Intervals and tests. The unit is a person, or a seed, and never a sample."""

from collections.abc import Sequence
from functools import lru_cache

import numpy as np
from scipy.special import gammaln, softmax, stdtrit

from gazeleak import draws
from gazeleak.arrays import FloatArray, IntArray
from gazeleak.audit.statistics.ordering import ranks_by, ranks_by_confusions
from gazeleak.config.schema.audit import Statistics

TAIL = 0.025
DRAWS_AT_ONCE = 1000
TIE = 1e-12


def over_people(
    values: FloatArray,
    weights: FloatArray,
    settings: Statistics,
    limits: tuple[float, float] = (0.0, 1.0),
    low_tail: float = TAIL,
    high_tail: float = TAIL,
) -> tuple[float, float]:
    """A 95% interval for the weighted mean of a bounded score over people like these.

    Dirichlet weights are drawn over the people and one pseudo-person, who scores the lower limit
    for the low end and the upper limit for the high end. A plain bootstrap cannot allow for a kind
    of person that the gallery happens to lack, and so fails when nearly everyone is identified.
    """
    if not settings.by_code:
        order = np.argsort(ranks_by([weights, values]))
        values, weights = values[order], weights[order]
    drawn = _exponentials(settings.seed, settings.draws, len(values) + 1)
    shares = np.append(weights, weights.mean())
    totals = drawn @ shares
    low = np.quantile(drawn @ (shares * np.append(values, limits[0])) / totals, low_tail)
    high = np.quantile(drawn @ (shares * np.append(values, limits[1])) / totals, 1 - high_tail)
    return float(np.clip(low, *limits)), float(np.clip(high, *limits))


@lru_cache(maxsize=2)
def _exponentials(seed: int, count: int, people: int) -> FloatArray:
    return draws.generator(seed, "people").standard_exponential((count, people))


def over_seeds(values: FloatArray, settings: Statistics) -> dict[str, float]:
    """The papers' spread: a percentile bootstrap of the mean over seeds, and their deviation."""
    if len(values) < 2:
        return dict.fromkeys(["seed_low", "seed_high", "sd"], np.nan)
    resampled = draws.generator(settings.seed, "seeds").choice(
        values, (settings.draws, len(values))
    )
    low, high = np.quantile(resampled.mean(axis=1), [TAIL, 1 - TAIL])
    return {"seed_low": float(low), "seed_high": float(high), "sd": float(values.std(ddof=1))}


def summarise_rates(
    rates: FloatArray,
    weights: FloatArray,
    settings: Statistics,
    limits: tuple[float, float] = (0.0, 1.0),
) -> dict[str, float]:
    """The mean of rates (seeds, people), with both intervals. The weights sum to 1."""
    low, high = over_people(rates.mean(axis=0), weights, settings, limits)
    by_seed = rates @ weights
    return {
        "value": float(by_seed.mean()),
        "low": low,
        "high": high,
        **over_seeds(by_seed, settings),
    }


def mean_over_people(means: FloatArray, weights: FloatArray) -> tuple[float, float]:
    """A 95% t interval for a weighted mean of scores that have no upper bound, such as errors."""
    n, shares = len(means), weights / weights.sum()
    if n < 2:
        return np.nan, np.nan
    mean = shares @ means
    error = np.sqrt(n / (n - 1) * np.sum((shares * (means - mean)) ** 2))
    half = stdtrit(n - 1, 1 - TAIL) * error
    return float(mean - half), float(mean + half)


def permutation_p(confusions: Sequence[FloatArray], settings: Statistics, paired: bool) -> float:
    """How often the highest rate is matched when whole people swap their evaluation labels.

    Each attack's confusion (people, people) is weighted by person, so that its trace is its rate.

    Under a rotated protocol, the swaps must be `paired`. There a chance likeness between two sides
    counts twice for one person, since each side is both enrolled and evaluated. When two people
    swap with each other it counts twice for them as well, and in a free permutation it does not.
    """
    if not settings.by_code:
        order = np.argsort(ranks_by_confusions(confusions))
        confusions = [confusion[np.ix_(order, order)] for confusion in confusions]
    observed = max(np.trace(confusion) for confusion in confusions)
    matched = 0
    for cells in _permutations(settings.seed, settings.draws, len(confusions[0]), paired):
        rates = np.max([confusion.take(cells).sum(axis=1) for confusion in confusions], axis=0)
        matched += int(np.sum(rates >= observed - TIE))
    return (matched + 1) / (settings.draws + 1)


@lru_cache(maxsize=2)
def _permutations(seed: int, count: int, people: int, paired: bool) -> list[IntArray]:
    """Batches of draws, each as the cells of a flattened confusion that it puts on the diagonal."""
    rng, everyone = draws.generator(seed, "permutation"), np.arange(people)
    sizes = [min(DRAWS_AT_ONCE, count - start) for start in range(0, count, DRAWS_AT_ONCE)]
    labels = (rng.permuted(np.tile(everyone, (size, 1)), axis=1) for size in sizes)
    return [(_in_pairs(drawn, rng) if paired else drawn) + people * everyone for drawn in labels]


def _in_pairs(orders: IntArray, rng: np.random.Generator) -> IntArray:
    """In each order, the first few pairs swap. All ways to swap pairs are equally likely."""
    people = orders.shape[1]
    pairs, places = np.arange(people // 2 + 1), np.arange(people)
    log_ways = -gammaln(people - 2 * pairs + 1) - gammaln(pairs + 1) - pairs * np.log(2)
    swapping = 2 * rng.choice(pairs, (len(orders), 1), p=softmax(log_ways))
    partners = np.take_along_axis(orders, np.where(places < swapping, places ^ 1, places), axis=1)
    return np.take_along_axis(partners, np.argsort(orders, axis=1), axis=1)
