"""Learn a filter's proportions against the screening attacker, on background people alone."""

from collections.abc import Callable
from dataclasses import replace

import numpy as np
from joblib import delayed

from gazeleak import draws
from gazeleak.arrays import FloatArray
from gazeleak.audit.counting import RANKS, counted_attacks
from gazeleak.audit.layout import Request
from gazeleak.config.filters import LEARNED
from gazeleak.config.protocols import is_rotated
from gazeleak.io.errors import UnsupportedError
from gazeleak.protect.attacking import Attackers, denoised
from gazeleak.protect.families import PUBLIC_KEY, Family, fitted, layered
from gazeleak.protect.logs import Logs
from gazeleak.table.recordings import lay_out, workers_for

START = (1.0, 0.15, 0.45, 0.05, 0.1)  # as `layered` takes them, with every layer present
ROUNDS, STEP = 8, 0.7  # each round tries one random change of the logarithms, and its opposite
FEWEST_PEOPLE, MOST_SAMPLES = 4, 1_000_000


def learn(
    background: Logs,
    attackers: Attackers,
    error: float,
    delay: float | None,
    say: Callable[[str], None],
) -> list[float]:
    """The proportions under which the attacker ranks the right people lowest, at that error."""
    people = sorted(set(background.index.samples["person"]), key=draws.digest)
    if len(people) < FEWEST_PEOPLE:
        raise UnsupportedError(f"the background has fewer than {FEWEST_PEOPLE} people")
    share = MOST_SAMPLES / sum(len(log.rows) for log in background.files.values())
    logs = background.of_people(people[: max(3 * FEWEST_PEOPLE, round(share * len(people)))])
    attackers = _feasible(attackers, logs)

    rng, best = draws.generator(LEARNED), np.log(START)
    hidden = _hiding(best, logs, attackers, error, delay)
    for number in range(ROUNDS):
        change = STEP * (1 - number / (2 * ROUNDS)) * rng.standard_normal(len(best))
        tried = [best + change, best - change]
        tasks = (delayed(_hiding)(each, logs, attackers, error, delay) for each in tried)
        for each, score in zip(tried, workers_for(logs.index)(tasks), strict=True):
            best, hidden = (each, score) if score > hidden else (best, hidden)
        say(f"  round {number + 1} of {ROUNDS}: the right person ranks about {np.exp(hidden):.1f}")
    return [float(number) for number in np.exp(best)]


def learned_family(proportions: list[float] | FloatArray) -> Family:
    return layered(LEARNED, *proportions)


def _feasible(attackers: Attackers, logs: Logs) -> Attackers:
    """Under the first protocol that these people allow, and at a window of 1 if need be."""
    names = [
        *filter(is_rotated, attackers.protocols),
        "cross_recording_rotated",
        "segments_rotated",
    ]
    layout = lay_out(
        logs.index.samples, attackers.config, Request(names, [attackers.options.window])
    )
    if not (name := next((name for name in names if name not in layout.reasons), None)):
        raise UnsupportedError("the background's people have too few segments")
    fits = all("reason" not in window for window in layout.described(name)["windows"])
    options = attackers.options if fits else replace(attackers.options, window=1)
    return replace(attackers, options=options, protocols=[name])


def _hiding(
    logarithms: FloatArray, logs: Logs, attackers: Attackers, error: float, delay: float | None
) -> float:
    """The right person's mean log rank, for whichever form of the output hides least."""
    family = learned_family(np.exp(logarithms))
    if (chain := fitted(family, logs, error, delay, PUBLIC_KEY)) is None:
        return -np.inf
    filtered, means = logs.filtered(chain, PUBLIC_KEY), []
    for by_protocol in attackers.screen(filtered.index, denoised(filtered, logs)).values():
        (scores,) = by_protocol.values()
        windows = scores.metadata["windows"]
        ranks = [
            a.tallies[RANKS] for w in windows for a in counted_attacks(scores, w, ["top1", RANKS])
        ]
        places = np.log(np.arange(len(ranks[0].weights)) + 1)
        means.append(np.mean([each.weights @ each.confusion[0] @ places for each in ranks]))
    return float(min(means))
