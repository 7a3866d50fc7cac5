"""The panel's rows of leakage.csv, with those of `highest`, from stored results alone."""

from collections.abc import Collection, Iterator, Mapping, Sequence
from dataclasses import replace
from typing import Any

import numpy as np

from gazeleak.audit.accepting import most_telling
from gazeleak.audit.counting import LINKAGE, Counted, counted_attacks, is_counted
from gazeleak.audit.scores import Scores
from gazeleak.audit.statistics.highest import Rate, highest
from gazeleak.audit.statistics.intervals import over_people, permutation_p
from gazeleak.audit.statistics.leakage import summarise
from gazeleak.audit.statistics.metrics import METRICS
from gazeleak.config.attackers import DERIVED, HIGHEST
from gazeleak.config.protocols import is_rotated
from gazeleak.config.schema.audit import Statistics
from gazeleak.config.windows import Window

ALL_METRICS = [*METRICS, LINKAGE]


def windows_of(stored: Sequence[Scores], surface: str) -> list[Mapping[str, Any]]:
    """The windows that the panel measured on a surface, among one protocol's results."""
    own = (s for s in stored if is_counted(s) and s.metadata["surface"] == surface)
    return next(([w for w in s.metadata["windows"] if "reason" not in w] for s in own), [])


def gather(
    stored: Sequence[Scores],
    surface: str,
    window: Mapping[str, Any],
    metrics: Collection[str] = ("top1",),
) -> list[Counted]:
    """Every attack on a surface at one of its `windows_of`.

    `stored` holds one protocol's results: for the surface, and for whatever an attacker can work
    out from it. An attack on one of those `reads` it, but counts against the surface.
    """
    return [
        replace(
            attack, about={**attack.about, "surface": surface, "reads": attack.about["surface"]}
        )
        for scores in stored
        for attack in counted_attacks(scores, window, metrics)
    ]


def rates_at(stored: Sequence[Scores], surface: str, asked: Window) -> list[Rate]:
    """What a verdict needs from one protocol's results, which are as `gather` takes them."""
    windows = [window for window in windows_of(stored, surface) if window["asked"] == asked]
    return [Rate.of(attack) for window in windows for attack in gather(stored, surface, window)]


def panel_rows(attacks: Sequence[Counted], settings: Statistics) -> Iterator[dict[str, Any]]:
    """For one window: each attacker, the highest on each derived surface, and `highest` itself."""
    surface = attacks[0].about["surface"]
    derived: dict[str, list[Counted]] = {}
    for attack in attacks:
        if attack.about["reads"] != surface:
            derived.setdefault(attack.about["reads"], []).append(attack)
        elif "windows" in attack.about:
            yield from attack_rows(attack, settings)
    for metric in (name for name in METRICS if name in attacks[0].tallies):
        for reads, own in derived.items():
            yield highest_row(own, metric, settings) | {"attacker": DERIVED + reads}
        yield highest_row(attacks, metric, settings)
    yield from _verification_rows(attacks, settings)


def _verification_rows(
    attacks: Sequence[Counted], settings: Statistics
) -> Iterator[dict[str, Any]]:
    """By whichever attack verifies best. Its interval takes the threshold as fixed."""
    about = _about(attacks[0], "top1")
    figures = [
        figure | {"chosen": Rate.of(attack).name}
        for attack in attacks
        for figure in attack.about.get("verified", [])
        if (figure["window"], figure["attacker"]) == (about["window"], attack.about["attacker"])
    ]
    for figure in most_telling(figures):
        low, high = over_people(np.array(figure["value"]), np.array(figure["weight"]), settings)
        yield {
            **about,
            **figure,
            "attacker": HIGHEST,
            "value": figure["mean"],
            "low": low,
            "high": high,
        }


def attack_rows(attack: Counted, settings: Statistics) -> Iterator[dict[str, Any]]:
    for metric, tally in ((m, t) for m, t in attack.tallies.items() if m in ALL_METRICS):
        figures = summarise(tally, settings, is_rotated(attack.about["protocol"]))
        yield {**_about(attack, metric), **figures}


def highest_row(attacks: Sequence[Counted], metric: str, settings: Statistics) -> dict[str, Any]:
    """The best attack's row, with an interval and a test that allow for all that were tried."""
    rates = [Rate.of(attack, metric) for attack in attacks]
    top = highest(rates, settings)
    best = next(attack for attack, rate in zip(attacks, rates, strict=True) if rate is top.best)
    is_paired = is_rotated(best.about["protocol"])
    confusions = [attack.tallies[metric].weighted for attack in attacks]
    checked: Mapping[str, Any] = next((a.about for a in attacks if "found" in a.about), {})
    return {
        **_about(best, metric),
        **summarise(best.tallies[metric], settings, is_paired),
        **{"attacker": HIGHEST, "chosen": top.best.name, "low": top.low, "high": top.high},
        "p_value": permutation_p(confusions, settings, is_paired),
        **{"copies": checked.get("copies"), "planted": checked.get("found")},
    }


def _about(attack: Counted, metric: str) -> dict[str, Any]:
    tally, about = attack.tallies[metric], attack.about
    counts = {"n_people": len(tally.weights), "n_seeds": len(tally.confusion)}
    evaluated = {"n_evaluated": about["n_linked"]} if metric == LINKAGE else {}
    return {**about, "metric": metric, "chosen": None, **counts, **evaluated}
