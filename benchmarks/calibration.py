"""Do the intervals, the test and the budget keep their promises? A seeded simulation.

python benchmarks/calibration.py [data sets per world that leaks nothing]
"""

import sys
from collections.abc import Iterator
from dataclasses import dataclass
from itertools import product
from typing import Any

import numpy as np
import pandas as pd
from scipy.signal import lfilter

from gazeleak import draws
from gazeleak.audit.attack_plan import AttackPlan
from gazeleak.audit.layout import Request
from gazeleak.audit.panel import Panel
from gazeleak.audit.scores import Scores
from gazeleak.audit.statistics.highest import Rate
from gazeleak.audit.statistics.intervals import over_people
from gazeleak.audit.statistics.panel_rows import gather, highest_row, windows_of
from gazeleak.audit.target import Target
from gazeleak.audit.verdict import compare, judge
from gazeleak.config.load import load_config
from gazeleak.config.protocols import both_forms
from gazeleak.io.surface_files import Surface
from gazeleak.training.device import choose_device

# The MLP and the forest are small, since each is fitted thousands of times.
SMALL = {"mlp": {"hidden": 32, "max_epochs": 10}, "forest": {"trees": 10}}
CONFIG = load_config({"attackers": SMALL})
EVALUATED = 25  # samples of each person
PEOPLE, FRAMES, WIDTH = 12, 64, 4  # of the simulated audits; frames are per session
WINDOWS = [1, 16]
BUDGET = 1 / PEOPLE + 0.001


def coverage(people: int, accuracy: float, correlation: float, count: int) -> dict[str, float]:
    """People's rates are beta-distributed. The budget is the true rate, the hardest to refuse."""
    rng = draws.generator("coverage", people, f"{accuracy} {correlation}")
    size = 1 / correlation - 1
    rates = rng.beta(accuracy * size, (1 - accuracy) * size, (count, people))
    seen = rng.binomial(EVALUATED, rates) / EVALUATED
    ends = [over_people(row, np.ones(people), CONFIG.statistics) for row in seen]
    outcomes = [compare(low, high, accuracy) for low, high in ends]
    return {
        "covered": outcomes.count("undecided") / count,
        "passed_wrongly": outcomes.count("under") / count,
    }


@dataclass(frozen=True)
class World:
    """Effects are standard deviations of an offset, beside unit noise that frames share in part."""

    protocol: str
    autocorrelation: float = 0.0
    person: float = 0.0
    session: float = 0.0
    drift: float = 0.0  # over half a session, at a steady pace
    tokens: bool = False  # whether only the signs are released, as one token

    @property
    def leaks(self) -> bool:
        """Within one recording, its session names a person as well as anything."""
        return bool(self.person or (self.session and self.protocol == "blocks"))


WORLDS = [
    World("blocks"),
    World("blocks", tokens=True),
    World("cross_session"),
    World("cross_session", 0.99),
    World("cross_session", session=2.0),
    World("cross_session", 0.9, session=2.0, drift=2.0),
    World("cross_session", 0.9, session=2.0, drift=2.0, tokens=True),
    World("cross_session", 0.9, person=1.0),
    World("blocks", session=2.0),
]


def draw_surface(world: World, ids: pd.Index, rng: np.random.Generator) -> Surface:
    sessions, rho = len(ids) // (PEOPLE * FRAMES), world.autocorrelation
    steps = rng.standard_normal((PEOPLE, sessions, FRAMES, WIDTH))
    steps[..., 1:, :] *= np.sqrt(1 - rho**2)
    values = lfilter([1], [1, -rho], steps, axis=2)
    values += world.person * rng.standard_normal((PEOPLE, 1, 1, WIDTH))
    offsets, slopes = rng.standard_normal((2, PEOPLE, sessions, 1, WIDTH))
    values += world.session * offsets + world.drift * slopes * np.linspace(-1, 1, FRAMES)[:, None]
    if world.tokens:
        return Surface(
            ids, (values > 0).reshape(-1, WIDTH) @ 2 ** np.arange(WIDTH), {"kind": "token"}
        )
    return Surface(ids, values.reshape(-1, WIDTH), {"kind": "vector"})


def audits(world: World, count: int) -> pd.DataFrame:
    """By window, the share of data sets that are `over`, and in which `highest` has p < 0.05.

    Each data set is split, attacked by the whole panel and judged, as in a real audit.
    """
    shape = PEOPLE, 2 if world.protocol == "cross_session" else 1, FRAMES
    samples = pd.DataFrame(np.ndindex(shape), columns=["person", "session", "frame"])
    samples = samples.astype({"person": str, "session": str}).assign(recording="1", role="gallery")
    ids, rng = samples.index.astype(str), draws.generator("audits", repr(world))
    statistics = CONFIG.statistics.model_copy(update={"draws": 1000})
    single, rotated = both_forms([world.protocol])
    request = Request([single, rotated], WINDOWS, parts=["top1"])
    layout = Target(draw_surface(world, ids, rng))
    panel = Panel(
        layout, samples.assign(sample_id=ids), request, AttackPlan([], [0], CONFIG.attackers)
    )
    rows = []
    for _ in range(count):
        stored = {
            name: [Scores(s.rows, s.values, {**s.metadata, "surface": "", "protocol": name})]
            for name, s in panel.attack(Target(draw_surface(world, ids, rng)))
        }
        for window in windows_of(stored[rotated], ""):
            attacks = {name: gather(own, "", window) for name, own in stored.items()}
            tops = {name: highest_row(own, "top1", statistics) for name, own in attacks.items()}
            verdict = judge(list(map(Rate.of, attacks[rotated])), BUDGET, statistics)
            rows.append(
                {
                    "window": window["size"],
                    "over": verdict.outcome == "over",
                    "significant": tops[rotated]["p_value"] < 0.05,
                    "significant_single": tops[single]["p_value"] < 0.05,
                    "top1": verdict.value,
                }
            )
    return pd.DataFrame(rows).groupby("window").mean()


def coverage_cells(count: int) -> Iterator[dict[str, Any]]:
    for cell in product((8, 15, 36), (0.03, 0.1, 0.5, 0.9, 0.99), (0.2, 0.5, 0.8)):
        named = dict(zip(["people", "accuracy", "correlation"], cell, strict=True))
        yield named | coverage(*cell, count)


if __name__ == "__main__":
    data_sets = int(sys.argv[1]) if len(sys.argv) > 1 else 400
    choose_device("cpu", 1)
    print(pd.DataFrame(coverage_cells(5 * data_sets)).to_string(index=False), flush=True)
    for each in WORLDS:
        shares = audits(each, data_sets // 10 if each.leaks else data_sets)
        print(f"{each}\n{shares.round(3).to_string()}", flush=True)
