"""One run of the lensless study: the main one, or a variant."""

from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any

from gazeleak.config.schema.lensless import Lensless
from gazeleak.config.variants import Variant
from gazeleak.dag.plan import MAIN, Plan
from gazeleak.dag.stage import Stage, pick
from gazeleak.dag.survey import FrameSurvey, gallery_size, survey_frames
from gazeleak.io.shards import shard_names

SOURCE_KEYS = (
    "frames",
    "bit_depth",
    "synthetic",
    "split",
    "openeds2020",
    "openeds2019",
    "mpiigaze",
)
ENCODED = {"embedding", "gspl", "pca", "bottleneck", "token", "residual", "gaze"}


@dataclass(frozen=True, eq=False)
class Run:
    plan: Plan
    settings: Lensless
    variant: str = MAIN
    main: "Run | None" = None
    measures_all: bool = True  # else a variant needs only the gallery's surface

    def varied(self, variant: Variant) -> "Run":
        measures_all = bool({*ENCODED, "reconstruction"} & set(variant.surfaces))
        return replace(
            self,
            settings=variant.settings,
            variant=variant.name,
            main=self,
            measures_all=measures_all,
        )

    def add(self, name: str, job: str, **fields: Any) -> Stage:
        inside = "" if self.variant == MAIN else f"/variants/{self.variant}"
        folder = f"{self.plan.folder}/lensless{inside}"
        return self.plan.add(Stage(folder, name, job, **fields), self.variant)

    def keeps(self, *keys: str) -> bool:
        """Whether this is a variant that leaves those parts of the config alone."""
        main = self.main
        return main is not None and pick(main.settings, *keys) == pick(self.settings, *keys)

    @cached_property
    def survey(self) -> FrameSurvey:
        if self.main and self.keeps(*SOURCE_KEYS):
            return self.main.survey
        return survey_frames(self.settings)

    @property
    def captured(self) -> bool:
        """Whether the measurements are a real camera's."""
        chosen = self.settings.optics.measurements
        is_as_built = self.main is None or self.keeps("optics")  # other optics must be simulated
        return chosen == "captured" or (
            chosen == "auto" and self.survey.has_captures and is_as_built
        )

    @property
    def has_crops(self) -> bool:
        """If not, the frames are themselves the captures."""
        main = self.main or self
        return self.survey.has_captures or not (self.captured or main.captured)

    @property
    def gallery_frames(self) -> int:
        return gallery_size(self.survey, self.settings)[1]

    @property
    def pixels(self) -> int:
        """Of the sensor."""
        sensor = self.settings.optics.sensor_size
        width, height = self.survey.size if sensor == "auto" else sensor
        return max(width * height, 64 * 64)

    @property
    def shards(self) -> list[str]:
        return shard_names(self.settings.shards)

    @property
    def device(self) -> dict[str, str]:
        return {"device": self.plan.config.device}
