"""Sweep a defence of released streams. Whoever has a stream can make any representation of it."""

from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import suppress
from dataclasses import replace
from functools import partial
from pkgutil import resolve_name
from types import ModuleType
from typing import Any

import numpy as np
import torch

from gazeleak import draws
from gazeleak.arrays import FloatArray
from gazeleak.audit.jobs.attacking import checkpoint
from gazeleak.audit.protocols import make_folds
from gazeleak.audit.scores import read_scores
from gazeleak.audit.target import Target, stream_target
from gazeleak.config.defences import defence_info
from gazeleak.config.filters import Chain, stage_of
from gazeleak.config.schema.streams import Encoders
from gazeleak.defences.attacks import CLEAN, SAME, Attacked, merged
from gazeleak.defences.own import own_filter
from gazeleak.defences.sweeping import Sweeper, Sweeping, undefended
from gazeleak.defences.sweeps import Point
from gazeleak.io.errors import UnsupportedError
from gazeleak.io.jobs import Job
from gazeleak.io.parquet import read_metadata
from gazeleak.io.sequences import read_sequences
from gazeleak.io.tensors import read_bundle
from gazeleak.streams.filters.defended import accuracy_by_person, defend, load_classifiers
from gazeleak.streams.models import tasks
from gazeleak.streams.models.classifier import Classifier
from gazeleak.streams.representations import engineered, heatmap, raw
from gazeleak.streams.representations.motion import Motion

REPRESENTATIONS = {"raw": raw, "engineered": engineered, "heatmap": heatmap}

Segments = Mapping[str, FloatArray]  # by sample id
Encoded = Sequence[Mapping[int, Classifier]]  # by fold, and then by seed


class StreamSweep(Sweeping):
    options: dict[str, dict[str, Any]]  # by representation
    encoders: Encoders
    split_seed: int


def sweep_streams(job: Job, settings: StreamSweep) -> None:
    sweeper = Sweeper(job, settings)
    sweeper.sweep(_Streams(job, sweeper, settings).start)


class _Streams:
    def __init__(self, job: Job, sweeper: Sweeper, settings: StreamSweep) -> None:
        self.job, self.sweeper, self.settings = job, sweeper, settings
        self.clean = dict(read_sequences(job.input("clean")))
        self.about = read_metadata(job.input("clean"))

    def start(self) -> Callable[[str, float], Point]:
        self.attackers = self.sweeper.enrol(self._targets(self.clean))
        setup = self._setup(self.clean)
        self.trials = self.attackers["raw"].trials  # the identity encoders use the single splits
        self.on_clean = {}
        for name, trial in self.trials.items():
            weights, _ = read_bundle(self.job.input(f"model:{name}"))
            n_people, numbers = len(trial.about["classes"]), range(len(trial.folds[0]))
            self.on_clean[name] = [load_classifiers(setup, weights, n_people, n) for n in numbers]
        return lambda name, strength: self._defended(name, strength) if strength else self._bare()

    def _bare(self) -> Point:
        encoders = self._supcon(self._setup(self.clean), self.on_clean, SAME)
        utility = accuracy_by_person(read_scores(self.job.input("actions")), self.sweeper.protocols)
        return Point(merged([undefended(self.attackers), encoders]), utility)

    def _defended(self, name: str, strength: float) -> Point:
        settings, has_head = self.settings, self.about["has_head"]
        code, seed = str(settings.function), settings.seed
        function = own_filter(code, may_drop=True) if settings.own_code else resolve_name(code)
        delay = settings.delay or settings.lag * strength / self.about["rate"]
        if defence_info(name).surface == "raw":
            function = partial(resolve_name(code), rate=self.about["rate"])
            delay = Chain(stage_of(name, strength)).delay(self.about["rate"])
        segments = {
            i: defend(segment, has_head, function, strength, draws.generator(seed, "defence", i))
            for i, segment in self.clean.items()
        }
        setup = self._setup(segments).within(f"{name}.{strength}")
        parts = [self.attackers[r].attack(t, t) for r, t in self._targets(segments).items()]
        retrained = {
            protocol: tasks.identify_people(setup.within(protocol), *trial.folds[0]).classifiers
            for protocol, trial in self.trials.items()
        }
        parts += [self._supcon(setup, self.on_clean, CLEAN), self._supcon(setup, retrained, SAME)]

        point = Point(merged(parts), delay=delay)
        with suppress(UnsupportedError):
            ((fold,),) = make_folds("segments", setup.samples, [settings.split_seed], 0)
            actions = tasks.recognise_actions(setup.within("action"), fold).scores
            point = replace(point, utility=accuracy_by_person(actions, self.sweeper.protocols))
        return point

    def _represent(self, segments: Segments, name: str) -> Iterator[FloatArray]:
        module: ModuleType = REPRESENTATIONS[name]
        for segment in segments.values():
            motion = Motion.of(segment, self.about["has_head"], self.about["rate"])
            yield module.represent(motion, self.settings.options[name]).astype(np.float32)

    def _targets(self, segments: Segments) -> dict[str, Target]:
        targets = {}
        for name, module in REPRESENTATIONS.items():
            layout = module.describe(self.about["has_head"], self.settings.options[name])
            about = {"kind": "sequence", "layout": layout, "rate": self.about["rate"]}
            sequences = zip(segments, self._represent(segments, name), strict=True)
            targets[name] = stream_target(sequences, about, self.sweeper.plan.settings)
        return targets

    def _setup(self, segments: Segments) -> tasks.Setup:
        return tasks.Setup(
            samples=self.sweeper.samples,
            sequences=dict(zip(segments, self._represent(segments, "raw"), strict=True)),
            layout=raw.describe(self.about["has_head"], {}),
            settings=self.settings.encoders,
            seeds=self.settings.seeds,
            device=torch.device(self.sweeper.plan.device),
            checkpoint=lambda phase: checkpoint(self.job, phase),
            precision=self.settings.precision,
        )

    def _supcon(
        self, setup: tasks.Setup, classifiers: Mapping[str, Encoded], enrolled_on: str
    ) -> Attacked:
        """Each fold is scored by the encoders that were trained without its evaluation samples."""
        key = {"enrolled_on": enrolled_on, "dimension": setup.layout["shape"][0]}
        attacked = {}
        for protocol, trial in self.trials.items():
            parts = []
            for seed, number, fold in trial.attacks:
                _, values = classifiers[protocol][number][seed].apply(
                    setup.segments(fold.evaluation)
                )
                parts.append(trial.scores(values, tasks.ATTACKER, (seed, number, fold)))
            attacked[protocol] = [self.attackers["raw"].counted(protocol, parts, **key)]
        return attacked
