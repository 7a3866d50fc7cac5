"""What a command attacks: a table or an array of samples, or recordings of gaze."""

from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass, field, replace

import pandas as pd
from joblib import delayed

from gazeleak.arrays import BoolArray
from gazeleak.audit.attack_plan import AttackPlan
from gazeleak.audit.layout import Request
from gazeleak.audit.panel import Panel
from gazeleak.audit.scores import Scores
from gazeleak.audit.statistics.highest import Rate
from gazeleak.audit.statistics.panel_rows import rates_at
from gazeleak.audit.target import Target
from gazeleak.config.load import load_config
from gazeleak.config.schema.root import Config
from gazeleak.config.surfaces import LOGGED
from gazeleak.config.windows import Window
from gazeleak.streams.cleaning.index import Index
from gazeleak.table.auditing import Audit, Options, audit_data, keyed
from gazeleak.table.background import with_background
from gazeleak.table.cores import start_attack, threads_for
from gazeleak.table.data import Data, check_size, prepare
from gazeleak.table.recordings import DERIVED, attack_form, audit_index, with_others, workers_for

Attacked = Mapping[str, Mapping[str, Scores]]  # by what was read, the surface first; by protocol


@dataclass(frozen=True)
class Samples:
    """`name` is the surface's, and `place` names the data in messages."""

    data: Data
    name: str
    place: str
    background: Data | None = None

    @property
    def config(self) -> Config:
        return load_config({})

    @property
    def gallery(self) -> pd.DataFrame:
        return self.data.samples

    @property
    def traits(self) -> Mapping[str, pd.Series]:
        return self.data.traits

    @property
    def notes(self) -> Sequence[str]:
        return prepare(self.data).notes

    def audit(self, options: Options) -> Audit:
        return audit_data(self.data, self.name, options, self.place, self.background)

    def among(self, is_kept: BoolArray) -> "Samples":
        def kept(data: Data) -> Data:
            samples, restored = data.samples[is_kept], data.restored and kept(data.restored)
            values = data.values[is_kept]
            return replace(
                data, samples=samples.reset_index(drop=True), values=values, restored=restored
            )

        return replace(self, data=kept(self.data))

    def without(self, places: Collection[int]) -> "Samples":
        """Without the columns at those places."""
        others = self.background and self.background.without(places)
        return replace(self, data=self.data.without(places), background=others)

    def with_restored(self, names: Collection[str]) -> "Samples":
        """With those of the columns that were left out without the user's say."""
        whole, kept = self.data.restored or self.data, {*self.data.names, *names}
        data = whole.without({place for place, name in enumerate(whole.names) if name not in kept})
        return replace(self, data=data, background=None)

    def attack(self, request: Request, options: Options) -> Attacked:
        whole = with_background(self.data, self.background) if self.background else self.data
        check_size(whole.values, whole.tokens, self.place)
        config, prepared = self.config, prepare(whole)
        plan = AttackPlan(options.attackers, [0], config.attackers, prepared.view, checked=True)
        target, plan = Target(prepared.surface), replace(plan, precision=config.precision)
        panel = Panel(target, prepared.samples, request, plan)
        with threads_for(panel, target):
            return {self.name: dict(start_attack(panel, target))}


@dataclass(frozen=True)
class Recordings:
    """`traits` has, for each name, a value for each of the manifest's rows, indexed by person."""

    index: Index
    config: Config
    place: str
    background: Index | None = None
    traits: Mapping[str, pd.Series] = field(default_factory=dict)
    name = LOGGED

    @property
    def gallery(self) -> pd.DataFrame:
        return self.index.samples

    @property
    def notes(self) -> Sequence[str]:
        return self.index.notes

    def audit(self, options: Options) -> Audit:
        return audit_index(
            with_others(self.index, self.background), self.config, options, self.place
        )

    def among(self, is_kept: BoolArray) -> "Recordings":
        return replace(self, index=self.index.among(is_kept))

    def attack(self, request: Request, options: Options) -> Attacked:
        index, forms = with_others(self.index, self.background), [LOGGED, *DERIVED]
        tasks = (delayed(attack_form)(index, self.config, options, request, form) for form in forms)
        return dict(zip(forms, workers_for(index)(tasks), strict=True))


Subject = Samples | Recordings


def rates_of(attacked: Attacked, protocol: str, window: Window) -> list[Rate]:
    """Every attack under one protocol. There are none if it cannot hold the window."""
    stored = [keyed(own[protocol], reads, protocol) for reads, own in attacked.items()]
    return rates_at(stored, next(iter(attacked)), window)
