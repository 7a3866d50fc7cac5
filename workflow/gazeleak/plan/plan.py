"""The plan: a checked config's runs, and the functions through which rules refer to them."""

import inspect
import math
from collections.abc import Callable, Collection, Iterator, Mapping
from functools import cache
from pathlib import Path
from typing import Any

from gazeleak.config.schema.lensless import Lensless
from gazeleak.config.schema.root import Config
from gazeleak.config.surfaces import LENSLESS, STREAMS, SURFACES
from gazeleak.config.variants import (
    GENERATED_PSFS,
    Variant,
    own_surfaces,
    repeats,
    users_variants,
    vary,
)
from gazeleak.io.errors import bad_input, nearest
from gazeleak.plan import sweeps
from gazeleak.plan.graph import Graph
from gazeleak.plan.runs import MAIN, FramesRun, StreamsRun, Study, study_of
from gazeleak.plan.tasks.attacks import attacked, budgets_of, own_files

_signature = cache(inspect.signature)


class Plan:
    """Making one refuses any config whose parts do not fit together."""

    def __init__(self, config: Config) -> None:
        self.config, self.graph, self.studies = config, Graph(self.call), _enabled_studies(config)
        self.folder = (Path(config.results_dir).expanduser() / config.name).as_posix()
        self.asked: Collection[str] = ()  # the targets on the command line
        self.runs: dict[str, Study] = {}
        sweeps.check_own(config, self.studies)
        if "lensless" in self.studies:
            own_surfaces(config.lensless)
            for run in self._lensless_runs():
                self.runs[run.folder.removeprefix(f"{self.folder}/")] = run
        if "streams" in self.studies:
            own_surfaces(config.streams, config.lensless.surfaces)
            for each in self._streams_runs():
                self.runs[each.folder.removeprefix(f"{self.folder}/")] = each
        named = [name for study in self.studies for name in getattr(config, study).audit.attackers]
        self.attackers_files = own_files([*named, *config.defences.further_attackers])
        self._check_budgets()

    def call(self, function: Callable[..., Any], wildcards: Mapping[str, str]) -> Any:
        """Call a function of gazeleak.plan.tasks, with the wildcards that it has arguments for.

        `run` and `study` become that run, `main` and `streams` are the studies' main runs, and
        `plan` is this. The result is None if the config has no such run.
        """
        runs = {"main": "lensless", "streams": "streams", **wildcards}
        arguments = {
            name: self.runs.get(runs[name])
            if name in ("run", "study", "main", "streams")
            else {"plan": self, **wildcards}[name]
            for name in _signature(function).parameters
        }
        return None if None in arguments.values() else function(**arguments)

    def picked(self, function: Callable[..., Any]) -> Callable[[Any], Any]:
        """An input function for files that depend on the config."""
        return lambda wildcards: self.call(function, dict(wildcards.items()))

    def shared(self, *names: str) -> Callable[[Any], list[str]]:
        """An input function for files of the job's run, which a variant may share with another.

        In a job that has no shard of its own, `{shard}` stands for every shard.
        """

        def files(wildcards: Any) -> list[str]:
            values = {"shard": "{shard}", **dict(wildcards.items())}
            run = self.runs[values.get("run") or values.get("study", "lensless")]
            return run.files(*(name.format(**values) for name in names))

        return files

    def variants(self, *names: str) -> list[FramesRun]:
        runs = (self.runs[f"lensless/variants/{name}"] for name in names)
        return [run for run in runs if isinstance(run, FramesRun)]

    def users_variants(self, main: Study) -> list[Study]:
        return [self.runs[f"{study_of(main)}/variants/{name}"] for name in main.settings.variants]

    def _streams_runs(self) -> list[StreamsRun]:
        settings, folder = self.config.streams, f"{self.folder}/streams"
        runs = [
            StreamsRun(self.config, self.graph, folder, Variant(MAIN, settings, list(STREAMS), ""))
        ]
        for variant in users_variants(settings):
            inside = f"{folder}/variants/{variant.name}"
            runs.append(StreamsRun(self.config, self.graph, inside, variant, list(runs)))
        return runs

    def _lensless_runs(self) -> Iterator[FramesRun]:
        settings, folder = self.config.lensless, f"{self.folder}/lensless"
        as_given = Variant(MAIN, settings, list(LENSLESS), "")
        runs = [main := FramesRun(self.config, self.graph, folder, as_given)]

        def run_of(
            variant: Variant[Lensless], earlier: list[FramesRun], **probing: Any
        ) -> FramesRun:
            inside = f"{folder}/variants/{variant.name}"
            return FramesRun(self.config, self.graph, inside, variant, earlier, probing)

        for variant in users_variants(settings):
            runs.append(run_of(variant, list(runs)))
        yield from runs
        is_manifest = settings.frames.source == "manifest"
        if settings.repeats.splits > 1 and is_manifest and main.survey.gallery_frames:
            cause = "the manifest names every person's role, so each split would be the same"
            cure = "Remove its column role, or set this key to 1"
            raise bad_input("config, key 'lensless.repeats.splits'", cause, cure)
        yield from (run_of(variant, [main]) for variant in repeats(settings))
        optics, controls = settings.optics, settings.controls
        # The paper's Table 3. Each condition differs from the resimulation in one thing.
        shift = [a + b for a, b in zip(optics.psf_shift, controls.psf_shift, strict=True)]
        is_generated = optics.psf in GENERATED_PSFS
        conditions: dict[str, Mapping[str, Any]] = {
            "resimulated": {},
            "other_psf": {"psf_seed": optics.psf_seed + 1} if is_generated else {"psf": "contour"},
            "shifted_psf": {"psf_shift": shift},
            # Two independent Gaussian doses are one dose that is larger by the root of two.
            "more_noise": {"noise": min(1.0, math.sqrt(2) * optics.noise)},
        }
        again = {"noise_seed": optics.noise_seed + 1}
        simulated = {"measurements": "simulated"} if main.captured else {}
        for name, change in conditions.items():
            variant = vary(
                settings, name, {"optics": {**again, **simulated, **change}}, ["lensless"]
            )
            yield run_of(variant, [main], protocols=controls.costly_protocols, attackers=["linear"])
        for seed in range(settings.gspl.seed + 1, settings.gspl.seed + controls.gspl_seeds):
            variant = vary(settings, f"gspl_seed_{seed}", {"gspl": {"seed": seed}}, ["gspl"])
            yield run_of(variant, [main], protocols=controls.protocols, attackers=["mlp"])
        backbone = controls.calibration.backbone
        changes = {} if backbone == "same" else {"mae": {"backbone": backbone}}
        yield run_of(vary(settings, "calibration", changes), [main])
        yield from (run_of(variant, runs) for variant in sweeps.own_variants(self.config))

    def _check_budgets(self) -> None:
        runs = [self.runs[study] for study in self.studies]
        judged = {name for run in runs for name in budgets_of(run) if name in attacked(run)}
        if unknown := [name for name in self.config.budget.surfaces if name not in judged]:
            place = f"config, key 'budget.surfaces.{unknown[0]}'"
            closest = nearest(unknown[0], SURFACES)
            cure = f"Turn its study on, or correct it; the nearest is '{closest}'"
            raise bad_input(place, "this run has no such surface", cure)


def _enabled_studies(config: Config) -> list[str]:
    """`auto` turns a synthetic study off when the other one runs on real data."""
    switches = {"lensless": config.lensless.enabled, "streams": config.streams.enabled}
    sources = {"lensless": config.lensless.frames, "streams": config.streams.recordings}
    real = [name for name in switches if switches[name] and sources[name].source != "synthetic"]
    enabled = [
        name
        for name, switch in switches.items()
        if switch is True or (switch == "auto" and (name in real or not real))
    ]
    if not enabled:
        raise bad_input("config, keys 'enabled'", "both studies are off", "Turn one on")
    return enabled
