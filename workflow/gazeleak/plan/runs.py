"""Runs, which the wildcard `run` names: each study's main run, and each variant."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from typing import Generic, Self

from gazeleak.config.schema.lensless import Lensless, Reconstruction
from gazeleak.config.schema.root import Config
from gazeleak.config.schema.streams import Streams
from gazeleak.config.surfaces import LOGGED
from gazeleak.config.variants import GENERATED_PSFS, S, Variant
from gazeleak.io.shards import shard_names
from gazeleak.plan.graph import Graph
from gazeleak.plan.survey import Files, FrameSurvey, gallery_size, survey_frames, survey_recordings
from gazeleak.plan.task import pick

MAIN = "main"
SOURCE_KEYS = [
    "frames",
    "bit_depth",
    "synthetic",
    "split",
    "openeds2020",
    "openeds2019",
    "mpiigaze",
]
SECONDS_PER_SHARD, MOST_SHARDS = 10_000, 32  # by the survey's guess, that is 100 MB of text
LOGGED_RATE = 250  # Hz; a guess, since the files are not read until their job runs


@dataclass(frozen=True, eq=False)
class Run(Generic[S]):
    config: Config
    graph: Graph
    folder: str
    variant: Variant[S]
    earlier: Sequence[Self] = ()  # whose files a variant may reuse, the main run's first
    probing: Mapping[str, Sequence[str]] = field(default_factory=dict)  # a control's own attack

    def files(self, *names: str) -> list[str]:
        """The paths of those files, named within the run's folder, that this run has.

        A variant reads an earlier run's file wherever its own would be the same.
        """
        shards = shard_names(self.shards)
        expanded = dict.fromkeys(n.replace("{shard}", shard) for n in names for shard in shards)
        paths = (f"{self.folder}/{name}" for name in expanded)
        return [self._reused(path) for path in paths if self.graph.producer(path)]

    def _reused(self, path: str) -> str:
        name, own = path.removeprefix(self.folder), self.graph.producer(path)
        for run in self.earlier:
            other = self.graph.producer(run.folder + name)
            if own and other and other.fingerprint == own.fingerprint:
                return run.folder + name
        return path

    @property
    def settings(self) -> S:
        return self.variant.settings

    @property
    def shards(self) -> int:
        return int(self.settings.shards)

    @property
    def main(self) -> Self:
        return self.earlier[0] if self.earlier else self

    def keeps(self, *keys: str) -> bool:
        """Whether it leaves those parts of the config as the main run has them."""
        return pick(self.main.settings, *keys) == pick(self.settings, *keys)


class FramesRun(Run[Lensless]):
    @cached_property
    def survey(self) -> FrameSurvey:
        if self.earlier and self.keeps(*SOURCE_KEYS):
            return self.main.survey
        return survey_frames(self.settings)

    @cached_property
    def captured(self) -> bool:
        """Whether the measurements are a real camera's. Other optics must be simulated."""
        chosen = self.settings.optics.measurements
        is_found = self.survey.has_captures and self.keeps("optics")
        return chosen == "captured" or (chosen == "auto" and is_found)

    @property
    def has_crops(self) -> bool:
        """If not, the frames are themselves the captures."""
        return self.survey.has_captures or not (self.captured or self.main.captured)

    @property
    def knows_psf(self) -> bool:
        """A generated PSF says nothing of a real camera's captures."""
        return not (self.captured and self.settings.optics.psf in GENERATED_PSFS)

    @property
    def reconstruction(self) -> Reconstruction:
        """The config's section, with `auto` settled."""
        given = self.settings.reconstruction
        usual = {"method": "learned" if self.has_crops else "wiener"}
        return given.model_copy(update=usual) if given.method == "auto" else given

    @property
    def encodes_eyes(self) -> bool:
        """Whether the encoders see what the learned inverse recovers, and not the measurement."""
        given = self.settings.tensors.encoder_input
        return given == "reconstruction" or (given == "auto" and self.has_crops)

    @property
    def compares_optics(self) -> bool:
        """Whether it is a user's variant with other optics, whose gaze error is wanted too."""
        is_users = self.variant.name in self.main.settings.variants
        return is_users and "lensless" in self.variant.surfaces and not self.keeps("optics")

    @property
    def gallery_frames(self) -> int:
        return gallery_size(self.survey, self.settings)[1]

    @property
    def pixels(self) -> int:
        """The sensor's number of pixels."""
        sensor = self.settings.optics.sensor_size
        width, height = self.survey.size if sensor == "auto" else sensor
        return max(width * height, 64 * 64)

    @property
    def probe_values(self) -> int:
        """How many values the probes see of one picture."""
        return 3 * self.settings.tensors.probe_size**2


class StreamsRun(Run[Streams]):
    @cached_property
    def survey(self) -> tuple[Files, float]:
        return survey_recordings(self.settings)

    @property
    def seconds(self) -> float:
        return self.survey[1]

    @property
    def shards(self) -> int:
        if self.settings.shards != "auto":
            return self.settings.shards
        return min(MOST_SHARDS, 1 + int(self.seconds / SECONDS_PER_SHARD))

    def set_seconds(self, seconds: float) -> None:
        """Replace the survey's guess, which rests on the files' sizes, once they have been read."""
        vars(self)["survey"] = self.survey[0], seconds

    def stored_bytes(self, surface: str) -> float:
        """The size of one representation. The clean segments are about as large as `raw`."""
        heatmap = self.settings.heatmap
        per_second = {"heatmap": heatmap.size**2 / heatmap.window, "engineered": 50}
        per_second[LOGGED] = 10 * LOGGED_RATE
        return 4 * self.seconds * per_second.get(surface, 12 * self.settings.cleaning.rate)


Study = FramesRun | StreamsRun


def study_of(run: Study) -> str:
    return "streams" if isinstance(run, StreamsRun) else "lensless"
