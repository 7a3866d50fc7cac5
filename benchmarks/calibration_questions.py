"""Do compare, --explain, --attribute and --population keep their promises? A seeded simulation.

python benchmarks/calibration_questions.py [compare|explain|attribute|population|gazebase ...]
"""

import os
import sys
import time
from collections.abc import Iterator
from pathlib import Path

import numpy as np
import pandas as pd

from gazeleak import api, draws
from gazeleak.arrays import FloatArray
from gazeleak.audit.counting import RANKS, counted_attacks
from gazeleak.audit.layout import Request
from gazeleak.audit.panel import Panel
from gazeleak.audit.statistics.differences import difference
from gazeleak.audit.statistics.highest import Rate
from gazeleak.audit.statistics.metrics import rank_counts
from gazeleak.audit.statistics.projection import project
from gazeleak.config.home import HOME
from gazeleak.config.load import load_config
from gazeleak.questions.attributes import attribute_rows
from gazeleak.questions.traits import read_trait
from gazeleak.table.auditing import Options
from gazeleak.table.data import from_arrays, prepare
from gazeleak.table.recordings import read_recordings, stream_plan, target_of
from gazeleak.training.device import choose_device

CONFIG = load_config({"statistics": {"draws": 2000}})
MARGIN, CONCENTRATION = 0.02, 20


def outcomes(
    old: float, new: float, people: int, windows: int, attackers: tuple[int, int], count: int
) -> pd.Series:
    """Each side's attackers are equally good, and their luck is independent, which is the worst.

    A person's rates on the two sides are independent too, so that pairing gains nothing.
    """
    rng = draws.generator("compare", f"{old} {new} {people} {windows} {attackers}")

    def rates(mean: float, tried: int) -> list[Rate]:
        own = rng.beta(mean * CONCENTRATION, (1 - mean) * CONCENTRATION, people)
        seen, about = (
            rng.binomial(windows, own, (tried, people)) / windows,
            {"n_evaluated": people * windows},
        )
        return [Rate(about, pd.DataFrame({"value": each, "weight": 1.0})) for each in seen]

    gaps = (
        difference(rates(old, attackers[0]), rates(new, attackers[1]), CONFIG.statistics)
        for _ in range(count)
    )
    return pd.Series([gap.outcome(MARGIN) for gap in gaps]).value_counts(normalize=True)


def compare() -> Iterator[str]:
    cells = [
        (n, w, a)
        for n in (8, 20, 60)
        for w in (1, 50)
        for a in [(1, 1), (12, 12), (12, 1), (1, 12)]
    ]
    for people, windows, attackers in cells:
        shares = [
            outcomes(r, r + MARGIN, people, windows, attackers, 400) for r in (0.08, 0.5, 0.9)
        ]
        worse, better = (
            max(each.get(word, 0) for each in shares) for word in ("worse", "no worse")
        )
        yield (
            f"{people} people, {windows} windows, {attackers} attackers: wrongly worse "
            f"{worse:.1%}, no worse {better:.1%}"
        )
    for windows in (50, 1):
        for attackers in ((1, 1), (12, 12)):
            found = outcomes(0.08, 0.16, 60, windows, attackers, 400).get("worse", 0)
            yield (
                f"8% to 16%, 60 people, {windows} windows, {attackers} attackers: found {found:.1%}"
            )


def planted_columns(
    seed: int, people: int = 20, each: int = 100
) -> tuple[FloatArray, FloatArray, set[int]]:
    """192 columns. One leaks in its mean, a second is its copy, and a third leaks in its spread."""
    rng, who = draws.generator("explain", seed), np.repeat(np.arange(people), each)
    values, (first, copy, third) = (
        rng.normal(size=(len(who), 192)),
        rng.choice(192, 3, replace=False),
    )
    values[:, first] += rng.normal(0, 1, people)[who]
    values[:, copy] = values[:, first]
    values[:, third] *= np.exp(rng.normal(0, 0.6, people))[who]
    return values, np.asarray(who, float), {first, copy, third}


def explain() -> Iterator[str]:
    for seed in range(5):
        values, who, planted = planted_columns(seed)
        started = time.perf_counter()
        api.audit(values, who)
        plain = time.perf_counter() - started
        table = api.audit(values, who, explain=True).columns
        assert table is not None
        ratio = (time.perf_counter() - started - plain) / plain
        is_right = set(table["column"][:3]) == {f"column {n}" for n in planted}
        yield f"seed {seed}: the planted three are first: {is_right}; {ratio:.1f} audits' time"


def inferred(
    seed: int, effect: float, is_category: bool, people: int = 30, width: int = 16
) -> float:
    """The p-value. People are easy to identify, and the trait moves one column by `effect`."""
    rng, who = draws.generator("attribute", seed), np.repeat(np.arange(people), 12)
    trait = (np.arange(people) % 3 == 0) * 1.0 if is_category else rng.normal(size=people)
    means = rng.normal(size=(people, width))
    means[:, 0] += effect * trait
    labels = {"person": who, "session": None, "recording": None, "frame": None}
    data = from_arrays(means[who] + rng.normal(0, 0.2, (len(who), width)), labels, False)
    persons, prepared = data.samples["person"], prepare(data)
    given = read_trait("trait", pd.Series(trait[who], persons), persons, is_marked=False)
    *_, top = attribute_rows(prepared.surface, prepared.samples, given, 1, CONFIG.statistics)
    return float(top["p_value"])


def attribute() -> Iterator[str]:
    for is_category, effect, count in [
        (True, 0, 400),
        (False, 0, 400),
        (True, 3, 50),
        (False, 1.5, 50),
    ]:
        share = np.mean([inferred(seed, effect, is_category) < 0.05 for seed in range(count)])
        yield (
            f"{'a category' if is_category else 'an amount'}, effect {effect}: p < 0.05 in "
            f"{share:.1%}"
        )


def simulated_ranks(seed: int, width: int, noise: float, people: int, tried: int) -> FloatArray:
    """People are Gaussian points, some noisier than others, matched by distance.

    The result (tried, people) is how often each of the first people comes at each rank.
    """
    rng = draws.generator("population", seed, people)
    centres, who = rng.normal(size=(people, width)), np.repeat(np.arange(tried), 10)
    sizes = noise * np.exp(rng.normal(0, 0.2, (tried, 1)))
    seen = centres[who] + sizes[who] * rng.normal(size=(len(who), width))
    return rank_counts(seen @ centres.T - 0.5 * np.square(centres).sum(axis=1), who)[:tried] / 10


def projected(width: int, noise: float, count: int) -> tuple[float, float, float]:
    """From 100 people to 5,000: the true rate, how often it is held, and the mean width."""
    truth = float(simulated_ranks(0, width, noise, 5000, 300)[:, 0].mean())
    shares = (simulated_ranks(seed, width, noise, 100, 100) for seed in range(count))
    ends = np.array(
        [project(s, np.full(100, 0.01), 1000, [5000], CONFIG.statistics)[0] for s in shares]
    )
    return (
        truth,
        float(np.mean((ends[:, 1] <= truth) & (truth <= ends[:, 2]))),
        float(np.diff(ends[:, 1:]).mean()),
    )


def population() -> Iterator[str]:
    for width, noise in [
        (2, 0.02),
        (4, 0.1),
        (4, 0.3),
        (16, 0.5),
        (16, 0.8),
        (16, 1.5),
        (128, 2),
        (128, 3),
        (128, 5),
    ]:
        yield "{} values, noise {}: true {:.1%}, held in {:.0%}, {:.1%} wide".format(
            width, noise, *projected(width, noise, 100)
        )


def gazebase() -> Iterator[str]:
    """By the whole panel on the log, under cross_session_rotated, from 40 draws of 25 people."""
    folder = Path(os.environ.get("GAZELEAK_DATA", HOME.parent / "shared" / "data"), "gazebase")
    index = read_recordings(folder / "recordings-other-day.csv", CONFIG, None)
    target, people = target_of(index, CONFIG, "logged"), index.samples["person"].unique()
    request = Request(["cross_session_rotated"], ["50s"], parts=["top1", RANKS])

    def best_ranks(chosen: FloatArray) -> Iterator[tuple[FloatArray, FloatArray, int]]:
        samples = index.samples[index.samples["person"].isin(chosen)]
        ((_, scores),) = Panel(target, samples, request, stream_plan(CONFIG, Options())).attack(
            target, checked=False
        )
        for window in scores.metadata["windows"]:
            best = max(
                counted_attacks(scores, window, ["top1", RANKS]), key=lambda a: Rate.of(a).value
            )
            yield (
                best.tallies[RANKS].confusion[0],
                best.tallies[RANKS].weights,
                best.about["n_evaluated"],
            )

    truths = [shares[:, 0] @ weights for shares, weights, _ in best_ranks(np.array(people))]
    drawn = (
        draws.generator("gallery", seed).choice(np.array(people), 25, replace=False)
        for seed in range(40)
    )
    ends = np.array(
        [[project(*r, [105], CONFIG.statistics)[0] for r in best_ranks(each)] for each in drawn]
    )
    for seconds, truth, (value, low, high) in zip(
        (5, 50), truths, ends.transpose(1, 2, 0), strict=True
    ):
        held = np.mean((low <= truth) & (truth <= high))
        yield (
            f"{seconds} s: measured {truth:.1%}, projected {value.mean():.1%}, held in {held:.0%}, "
            f"{np.mean(high - low):.1%} wide"
        )


if __name__ == "__main__":
    choose_device("cpu", 1)
    parts = {part.__name__: part for part in (compare, explain, attribute, population, gazebase)}
    for name in sys.argv[1:] or parts:
        for line in parts[name]():
            print(f"{name}: {line}", flush=True)
