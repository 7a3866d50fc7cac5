"""Sweep a defence of released streams. Whoever has a stream can make any representation of it."""

from collections.abc import Callable, Iterator, Mapping
from contextlib import suppress
from dataclasses import replace
from types import ModuleType

import numpy as np
import pandas as pd

from gazeleak import draws
from gazeleak.arrays import FloatArray
from gazeleak.audit.pooling import pool
from gazeleak.audit.protocols import make_folds
from gazeleak.audit.scores import Scores, read_scores
from gazeleak.config.schema.streams import Encoders
from gazeleak.defences import traces
from gazeleak.defences.attacks import CLEAN, SAME, Trial
from gazeleak.defences.own import own_filter
from gazeleak.defences.sweeps import Point
from gazeleak.io.errors import UnsupportedError
from gazeleak.io.parquet import read_metadata
from gazeleak.io.sequences import read_sequences
from gazeleak.io.surfaces import Surface
from gazeleak.io.tensors import read_bundle
from gazeleak.jobs.runner import Job, run
from gazeleak.jobs.sweeping import Sweeper, undefended
from gazeleak.streams import tasks
from gazeleak.streams.classifier import Classifier
from gazeleak.streams.defended import accuracy_by_person, defend, load_classifiers
from gazeleak.streams.motion import Motion
from gazeleak.streams.representations import engineered, heatmap, raw

REPRESENTATIONS = {"raw": raw, "engineered": engineered, "heatmap": heatmap}

Segments = Mapping[str, FloatArray]  # by sample id


def main(job: Job) -> None:
    sweeper = Sweeper(job)
    sweeper.sweep(_Streams(job, sweeper).start)


class _Streams:
    def __init__(self, job: Job, sweeper: Sweeper) -> None:
        self.job, self.sweeper = job, sweeper
        self.clean, self.about = (
            dict(read_sequences(job.input("clean"))),
            read_metadata(job.input("clean")),
        )

    def start(self) -> Callable[[str, float], Point]:
        self.probes, setup = self.sweeper.enrol(self._pooled(self.clean)), self._setup(self.clean)
        self.on_clean = {
            protocol: load_classifiers(
                setup, read_bundle(self.job.input(f"model:{protocol}"))[0], len(t.about["classes"])
            )
            for protocol, t in self.sweeper.trials.items()
        }
        return lambda name, strength: self._defended(name, strength) if strength else self._bare()

    def _bare(self) -> Point:
        setup, scores = self._setup(self.clean), undefended(self.probes)
        for protocol, trial in self.sweeper.trials.items():
            scores[protocol] += _supcon(trial, setup, self.on_clean[protocol], SAME)
        actions = read_scores(self.job.input("actions"))
        return Point(scores, accuracy_by_person(actions, list(scores)))

    def _defended(self, name: str, strength: float) -> Point:
        settings, has_head = self.job.settings, self.about["has_head"]
        own, seed = settings["own"], settings["seed"]
        function = own_filter(own["function"], may_drop=True) if own else traces.FILTERS[name]
        segments = {
            i: defend(segment, has_head, function, strength, draws.generator(seed, "defence", i))
            for i, segment in self.clean.items()
        }
        pooled, setup, scores = self._pooled(segments), self._setup(segments), {}

        def resuming(task: str) -> tasks.Setup:
            return replace(setup, checkpoint=lambda p: self.sweeper.checkpoint(strength, task, p))

        for protocol, trial in self.sweeper.trials.items():
            probes = self.probes[protocol]
            scores[protocol] = [s for r in probes for s in probes[r].attack(pooled[r], pooled[r])]
            retrained = tasks.identify_people(resuming(protocol), trial.attacks[0][2]).classifiers
            scores[protocol] += _supcon(trial, setup, self.on_clean[protocol], CLEAN)
            scores[protocol] += _supcon(trial, setup, retrained, SAME)

        delay = own["delay"] if own else traces.mean_delay(name, strength) / self.about["rate"]
        point = Point(scores, delay=delay)
        with suppress(UnsupportedError):
            ((fold,),) = make_folds("segments", setup.samples, [settings["split_seed"]], 0)
            actions = tasks.recognise_actions(resuming("action"), fold).scores
            point = replace(point, utility=accuracy_by_person(actions, list(scores)))
        return point

    def _represent(self, segments: Segments, name: str) -> Iterator[FloatArray]:
        module: ModuleType = REPRESENTATIONS[name]
        for segment in segments.values():
            motion = Motion.of(segment, self.about["has_head"], self.about["rate"])
            yield module.represent(motion, self.job.settings["options"][name]).astype(np.float32)

    def _pooled(self, segments: Segments) -> dict[str, Surface]:
        surfaces = {}
        for name, module in REPRESENTATIONS.items():
            layout = module.describe(self.about["has_head"], self.job.settings["options"][name])
            rows = [pool(s, layout.get("skewed", False)) for s in self._represent(segments, name)]
            surfaces[name] = Surface(pd.Index(list(segments)), np.stack(rows), {"kind": "vector"})
        return surfaces

    def _setup(self, segments: Segments) -> tasks.Setup:
        return tasks.Setup(
            samples=self.sweeper.samples,
            sequences=dict(zip(segments, self._represent(segments, "raw"), strict=True)),
            layout=raw.describe(self.about["has_head"], {}),
            settings=self.job.section("encoders", Encoders),
            seeds=self.job.settings["seeds"],
            device=self.sweeper.device,
            precision=self.job.settings["precision"],
        )


def _supcon(
    trial: Trial, setup: tasks.Setup, classifiers: Mapping[int, Classifier], enrolled_on: str
) -> Iterator[Scores]:
    key = {"enrolled_on": enrolled_on, "reads": "raw", "dimension": setup.layout["shape"][0]}
    for attack in trial.attacks:
        _, values = classifiers[attack[0]].apply(setup.segments(attack[2].evaluation))
        yield trial.scores(values, tasks.ATTACKER, attack, **key)


if __name__ == "__main__":
    run(main)
