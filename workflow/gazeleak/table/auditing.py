"""Audit one surface with every attacker, under every protocol that its samples allow."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from numbers import Integral
from typing import Any, ClassVar

import pandas as pd

from gazeleak.audit.attack import attack_in_turn
from gazeleak.audit.attack_plan import AttackPlan
from gazeleak.audit.counting import RANKS, Counted
from gazeleak.audit.layout import Request
from gazeleak.audit.panel import Panel
from gazeleak.audit.protocols import PROTOCOLS
from gazeleak.audit.samples import person_codes
from gazeleak.audit.scores import Scores, attack_key
from gazeleak.audit.selection import strongest
from gazeleak.audit.statistics import curves
from gazeleak.audit.statistics.highest import Rate
from gazeleak.audit.statistics.leakage import as_table, leakage_rows, with_panel
from gazeleak.audit.statistics.notes import notes_table
from gazeleak.audit.statistics.panel_rows import (
    ALL_METRICS,
    gather,
    panel_rows,
    rates_at,
    windows_of,
)
from gazeleak.audit.target import Target
from gazeleak.audit.verdict import Verdict, check_budget, check_judgeable, judge
from gazeleak.audit.windows import sum_windows
from gazeleak.config.attackers import HIGHEST, OWN, PROBES, STRONGEST
from gazeleak.config.load import load_config
from gazeleak.config.protocols import both_forms, fixed, is_rotated
from gazeleak.config.schema.audit import Statistics
from gazeleak.config.windows import Window
from gazeleak.io.errors import bad_input, nearest, some_of
from gazeleak.io.own_code import load_own
from gazeleak.table.background import with_background
from gazeleak.table.cores import start_attack, suits_processes, threads_for
from gazeleak.table.data import Data, Prepared, check_size, prepare

ABOUT = {"identity": "person", "synthetic": "no"}


@dataclass(frozen=True)
class Options:
    budget: float | None = None
    protocol: str | None = None
    window: Window = 1
    seeds: int = 1
    false_alarms: float = 0.01
    attackers: Sequence[str] = ()  # a user's own, as module:function
    population: int | None = None  # the size of gallery to project the rate to
    usual: ClassVar[list[str]] = ["blocks", "cross_recording", "cross_session"]

    @property
    def attacked(self) -> list[str]:
        return both_forms([*self.usual, *filter(None, [self.protocol])])

    @property
    def judged(self) -> list[str]:
        return both_forms([self.protocol] if self.protocol else self.usual)


@dataclass(frozen=True)
class Audit:
    """`leakage`, `curves` and `notes` are the tables of those names.

    So are `columns` and `attributes`, which are None unless they were asked for.
    """

    verdict: Verdict
    leakage: pd.DataFrame
    curves: pd.DataFrame
    notes: pd.DataFrame
    columns: pd.DataFrame | None = None
    attributes: pd.DataFrame | None = None


def audit_data(
    data: Data, name: str, options: Options, place: str, background: Data | None = None
) -> Audit:
    """`place` names the data in messages. `background` holds other people's samples."""
    check_options(options)
    _check_count("window", options.window)
    whole = with_background(data, background) if background else data
    check_size(whole.values, whole.tokens, place)
    config, prepared = load_config({}), prepare(whole)
    gallery = prepared.samples[prepared.samples["role"] == "gallery"]
    codes = person_codes(gallery)
    if options.budget is not None and len(codes) > 1:
        check_budget(options.budget, 1 / len(codes), "--budget")
    plan = AttackPlan(PROBES, range(options.seeds), config.attackers, prepared.view, checked=True)
    plan = replace(plan, precision=config.precision)
    single = [protocol for protocol in options.attacked if not is_rotated(protocol)]
    request = Request(
        options.attacked, [options.window], dict.fromkeys(single, PROBES), observed=True
    )
    panel = _panel(prepared, request, plan, options)
    check_judgeable({p: panel.layout.described(p) for p in options.judged}, options.window, place)

    found, target = Findings(name, options, config.statistics), Target(prepared.surface)
    with threads_for(panel, target):
        attacked = start_attack(panel, target)
        probed = attack_in_turn(prepared.surface, gallery, single, plan)
        if suits_processes(panel, target):
            probed = iter(list(probed))  # while those work on the panel's folds
        # A thousand people's scores take a gigabyte, so each protocol's go before the next come.
        waiting = {}
        for protocol, counted in attacked:
            if is_rotated(protocol):
                found.add(protocol, counted)
            else:
                waiting[protocol] = counted
            del counted
        for protocol, scores in probed:
            found.add(protocol, waiting.pop(protocol), scores)
            del scores
        verdict = found.verdict()
        if verdict.outcome == "under" and data.restored:
            verdict = _unless_restored(verdict, data, plan, options, found.statistics)
    return found.audit(verdict, gallery, prepared.notes)


def _panel(prepared: Prepared, request: Request, plan: AttackPlan, options: Options) -> Panel:
    plan = replace(plan, attackers=options.attackers)
    return Panel(Target(prepared.surface), prepared.samples, request, plan)


def keyed(scores: Scores, name: str, protocol: str) -> Scores:
    return replace(scores, metadata={**attack_key(name, protocol, ABOUT), **scores.metadata})


class Findings:
    """All that is kept of each protocol's scores."""

    def __init__(self, name: str, options: Options, statistics: Statistics) -> None:
        self.name, self.options = name, options
        self.statistics = statistics.model_copy(update={"false_alarms": options.false_alarms})
        self.probe_rows: list[dict[str, Any]] = []
        self.panel_rows: list[dict[str, Any]] = []
        self.points: list[dict[str, Any]] = []
        self.described: list[Mapping[str, Any]] = []
        self.rates: list[Rate] = []

    def add(
        self,
        protocol: str,
        counted: Scores,
        *probes: Scores,
        derived: Mapping[str, Scores] | None = None,
    ) -> None:
        """`derived` holds the panel's results on what can be worked out from the surface."""
        further = [keyed(scores, name, protocol) for name, scores in (derived or {}).items()]
        stored = [keyed(scores, self.name, protocol) for scores in (counted, *probes)]
        self.described.append(stored[0].metadata)
        self.points += curves.observed_rows([*stored, *further], self.name, self.statistics)
        for window in windows_of(stored, self.name):
            for summed in (sum_windows(scores, window["size"]) for scores in stored[1:]):
                self.probe_rows += leakage_rows(summed, self.statistics)
                if (chosen := strongest(summed)) is not None:
                    self.points += curves.curve_rows(chosen, STRONGEST, self.statistics)
            attacks = gather([*stored, *further], self.name, window, [*ALL_METRICS, RANKS])
            self.panel_rows += panel_rows(attacks, self.statistics)
            self.points += self._curves(attacks) if is_rotated(protocol) else []
            if protocol in self.options.judged and window["asked"] == self.options.window:
                self.rates += map(Rate.of, attacks)

    def verdict(self, chosen_from: int = 1) -> Verdict:
        if (budget := self.options.budget) is not None:
            check_budget(budget, min(rate.about["chance"] for rate in self.rates), "--budget")
        return judge(self.rates, budget, self.statistics, "--", chosen_from)

    def audit(self, verdict: Verdict, gallery: pd.DataFrame, notes: Sequence[str]) -> Audit:
        protocols = self.options.attacked

        def in_order(rows: Sequence[Mapping[str, Any]]) -> list[Any]:
            return sorted(rows, key=lambda row: protocols.index(row["protocol"]))

        drawn = pd.DataFrame(in_order(self.points), columns=[*curves.COLUMNS, "person"])
        people = {code: person for person, code in person_codes(gallery).items()}
        drawn["person"] = drawn["person"].map(people)
        leakage = with_panel(as_table(self.probe_rows), in_order(self.panel_rows))
        told = notes_table(notes, in_order(self.described))
        return Audit(verdict, leakage, drawn, told.assign(**ABOUT))

    def _curves(self, attacks: Sequence[Counted]) -> Iterator[dict[str, Any]]:
        best = max(attacks, key=lambda attack: round(Rate.of(attack).value, 7))
        ranks, about = best.tallies[RANKS], {**best.about, "attacker": HIGHEST}
        counted = ranks.confusion[0], ranks.weights, about
        yield from curves.curves_of(*counted, self.statistics)
        if self.options.population:
            yield from curves.projected_rows(*counted, self.options.population, self.statistics)


def _unless_restored(
    verdict: Verdict, data: Data, plan: AttackPlan, options: Options, statistics: Statistics
) -> Verdict:
    """A pass must not rest on a column that was left out without the user's say."""
    assert data.restored is not None
    prepared = prepare(data.restored)
    request = Request(options.judged, [options.window], parts=["top1"])
    panel = _panel(prepared, request, replace(plan, view=prepared.view), options)
    rates = [
        rate
        for protocol, scores in start_attack(panel, Target(prepared.surface), checked=False)
        for rate in rates_at([keyed(scores, "", protocol)], "", options.window)
    ]
    again = judge(rates, options.budget, statistics, "--")
    if again.outcome == "under":
        return verdict
    names = [name for name in dict.fromkeys(data.restored.names) if name not in data.names]
    doubt = (
        f"{again.value:.1%} are named with the columns that were left out as ids or clocks "
        f"({some_of(names, 12)}); name those that are released with --include, and the others "
        "with --exclude"
    )
    return replace(verdict, outcome="undecided", doubt=doubt)


def _check_count(option: str, value: object) -> None:
    if not isinstance(value, Integral) or int(value) < 1:
        raise bad_input(f"--{option}", f"{value} is not a whole number from 1 up", "Correct it")


def check_options(options: Options) -> None:
    allowed = both_forms(PROTOCOLS)
    if options.protocol not in (None, *allowed):
        listed = ", ".join(dict.fromkeys(map(fixed, allowed)))
        cure = f"The nearest is '{nearest(str(options.protocol), allowed)}'"
        raise bad_input("--protocol", f"'{options.protocol}' is none of {listed}", cure)
    _check_count("seeds", options.seeds)
    if not isinstance(options.window, str):
        _check_count("window", options.window)
    if not 0 < options.false_alarms < 1:
        raise bad_input("--false-alarms", "it is not between 0 and 1", "Give a fraction")
    for name in options.attackers:
        if not OWN.fullmatch(name):
            cure = "Write module:function; the built-in attackers always run"
            raise bad_input("--attacker", f"'{name}' is not an attacker of your own", cure)
        load_own(name)
