"""Audit one surface with every attacker, under every protocol that its samples allow."""

from dataclasses import dataclass, replace
from numbers import Integral
from typing import Any

import pandas as pd

from gazeleak.audit import curves
from gazeleak.audit.attack import Plan, attack_in_turn
from gazeleak.audit.budget import Verdict, check_budget, judge, to_judge
from gazeleak.audit.leakage import as_table, leakage_rows
from gazeleak.audit.notes import notes_table
from gazeleak.audit.protocols import PROTOCOLS
from gazeleak.audit.samples import person_codes
from gazeleak.audit.scores import STRONGEST, Scores, attack_key, drain_scores
from gazeleak.audit.selection import each_attacker, strongest
from gazeleak.audit.windows import sum_windows
from gazeleak.config.load import load_config
from gazeleak.config.schema.audit import Statistics
from gazeleak.config.surfaces import ALL_ATTACKERS
from gazeleak.io.errors import bad_input, nearest
from gazeleak.table.data import Data, check_size, prepare
from gazeleak.training.device import borrowed_cpu

USUAL_PROTOCOLS = ["blocks", "cross_recording", "cross_session"]
VALUES_PER_THREAD = 2_000_000  # with fewer, threads spend longer waiting than working
ABOUT = {"identity": "person", "synthetic": "no"}


@dataclass(frozen=True)
class Options:
    budget: float | None = None
    protocol: str | None = None
    window: int = 1
    seeds: int = 1
    false_alarms: float = 0.01


@dataclass(frozen=True)
class Audit:
    """`leakage`, `curves` and `notes` are the tables of those names."""

    verdict: Verdict
    leakage: pd.DataFrame
    curves: pd.DataFrame
    notes: pd.DataFrame


def audit_data(data: Data, name: str, options: Options, place: str) -> Audit:
    """`place` names the data in messages."""
    _check(options)
    check_size(data.values, data.tokens, place)
    config, prepared = load_config({}), prepare(data)
    statistics = config.statistics.model_copy(update={"false_alarms": options.false_alarms})
    codes = person_codes(prepared.gallery)
    if options.budget is not None and len(codes) > 1:
        check_budget(options.budget, 1 / len(codes), "--budget")
    protocols = list(dict.fromkeys([*USUAL_PROTOCOLS, *filter(None, [options.protocol])]))
    plan = Plan(ALL_ATTACKERS, range(options.seeds), config.attackers, prepared.view, checked=True)
    plan = replace(plan, precision=config.precision)
    attacks, rows, points = [], [], []
    with borrowed_cpu(threads=1 + data.values.size // VALUES_PER_THREAD):
        # A thousand people's scores take a gigabyte, so each protocol's go before the next come.
        for protocol, scores in attack_in_turn(prepared.surface, prepared.gallery, protocols, plan):
            scores = replace(
                scores, metadata={**attack_key(name, protocol, ABOUT), **scores.metadata}
            )
            for window in sorted({1, options.window}):
                summed = sum_windows(scores, window)
                rows += leakage_rows(summed, statistics)
                points += _curves(summed, statistics)
                attacks.append(_first_choices(summed))
            del scores, summed
    judged = to_judge(attacks, options.protocol, options.window, place)
    verdict = judge(judged, options.budget, statistics, "--budget")
    drawn = pd.DataFrame(points, columns=[*curves.COLUMNS, "person"])
    drawn["person"] = drawn["person"].map({code: person for person, code in codes.items()})
    notes = notes_table(prepared.notes, [scores.metadata for scores in attacks])
    return Audit(verdict, as_table(rows), drawn, notes.assign(**ABOUT))


def _curves(scores: Scores, statistics: Statistics) -> list[dict[str, Any]]:
    chosen = strongest(scores)
    return [] if chosen is None else list(curves.curve_rows(chosen, STRONGEST, statistics))


def _first_choices(scores: Scores) -> Scores:
    """All that a verdict needs, in a byte per score: whom each attacker puts first."""
    if scores.reason:
        return scores
    parts, about = [], dict(scores.metadata)
    for own in each_attacker(scores):
        is_first = own.values == own.values.max(axis=1, keepdims=True)
        parts.append(Scores(own.rows, is_first, {}))
        about |= own.metadata  # the last one says which was chosen
    return drain_scores(parts, about)


def _check(options: Options) -> None:
    allowed = [name for name in PROTOCOLS if name != "tiles"]
    if options.protocol not in (None, *allowed):
        cure = f"The nearest is '{nearest(str(options.protocol), allowed)}'"
        raise bad_input("--protocol", f"'{options.protocol}' is none of {', '.join(allowed)}", cure)
    for key in ("window", "seeds"):
        if not isinstance(value := getattr(options, key), Integral) or int(value) < 1:
            raise bad_input(f"--{key}", f"{value} is not a whole number from 1 up", "Correct it")
    if not 0 < options.false_alarms < 1:
        raise bad_input("--false-alarms", "it is not between 0 and 1", "Give a fraction")
