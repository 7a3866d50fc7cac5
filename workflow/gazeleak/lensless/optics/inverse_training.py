"""The eyes that the learned inverse is fitted on, and the file that keeps it."""

from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass
from pathlib import Path

import numpy as np
import pandas as pd
from scipy import ndimage

from gazeleak import draws
from gazeleak.arrays import FloatArray
from gazeleak.audit.background import thin
from gazeleak.config.schema.lensless import SyntheticEyes
from gazeleak.io.images import to_grey
from gazeleak.io.tensors import read_bundle
from gazeleak.lensless.optics.inverse import Inverse, Pairs, fit_inverse
from gazeleak.lensless.readers.index import to_samples
from gazeleak.lensless.samples import read_frames
from gazeleak.lensless.synthetic import dataset

MOST_FRAMES, MOST_VALIDATING = 2500, 400
PAIRS, MOST_COPIES = 5000, 5  # each frame is used as it is, and then moved, to reach so many pairs
# Standard deviations of a move: the log of zoom, a turn in radians, a share of each side, log gain.
ZOOM, TURN, SHIFT, GAIN = 0.06, 0.05, 0.04, 0.1
RENDERED = SyntheticEyes.model_validate(
    {"people": 120, "sessions": 1, "frames": 1, "training_frames": 5, "size": (96, 64)}
    | {"frame_rate": 10, "independent_frames": True, "anatomy": 1.5, "habits": 1, "session": 2}
    | {"seed": 2**31}  # so that none of them is one of a run's own people
)

Measure = Callable[[FloatArray, np.random.Generator], FloatArray]  # from a crop to its measurement


@dataclass(frozen=True)
class TrainingEyes:
    """Frames of people outside the gallery. `root` is None if they are the renderer's own."""

    training: pd.DataFrame
    validation: pd.DataFrame
    root: Path | None

    @classmethod
    def of(cls, samples: pd.DataFrame, root: Path) -> "TrainingEyes":
        """The training people's, or the renderer's if there are none."""
        others = samples[samples["role"] != "gallery"]
        if len(others) < 2:
            return cls.rendered()
        training, validation = (others[others["role"] == role] for role in ("train", "validation"))
        if training.empty or validation.empty:
            is_held = np.arange(len(others)) >= 0.8 * (len(others) - 1)
            training, validation = others[~is_held], others[is_held]
        return cls(thin(training, MOST_FRAMES), thin(validation, MOST_VALIDATING), root)

    @classmethod
    def rendered(cls) -> "TrainingEyes":
        people = dataset.people_of(RENDERED)
        frames = to_samples(dataset.list_frames(RENDERED, dict.fromkeys(people, "train")))
        is_held = frames["person"].isin(people[::10])
        return cls(frames[~is_held], frames[is_held], None)

    def crops(self, frames: pd.DataFrame) -> Iterable[FloatArray]:
        if self.root is None:
            return (to_grey(frame) for _, frame in dataset.render_frames(frames, RENDERED))
        return map(to_grey, read_frames(frames, self.root))

    def learn(self, measure: Measure) -> Inverse:
        """Whoever can simulate the camera can also move each eye, and so make more pairs."""
        copies = min(PAIRS // len(self.training), MOST_COPIES)

        def pairs(frames: pd.DataFrame, count: int) -> Pairs:
            for name, crop in zip(frames["sample_id"], self.crops(frames), strict=True):
                rng = draws.generator("inverse", name)
                yield from ((measure(each, rng), each) for each in _moved(crop, count, rng))

        return fit_inverse(pairs(self.training, copies), pairs(self.validation, 1))


def _moved(crop: FloatArray, count: int, rng: np.random.Generator) -> Iterator[FloatArray]:
    """The crop itself, and then as it might look if the headset sat differently."""
    yield crop
    centre = (np.array(crop.shape) - 1) / 2
    for _ in range(count - 1):
        zoom, turn, gain = rng.normal(0, [ZOOM, TURN, GAIN])
        cosine, sine = np.exp(zoom) * np.cos(turn), np.exp(zoom) * np.sin(turn)
        matrix = np.array([[cosine, sine], [-sine, cosine]])
        offset = centre - matrix @ centre + rng.normal(0, SHIFT, 2) * crop.shape
        moved = ndimage.affine_transform(crop, matrix, offset, order=1, mode="nearest")
        yield np.minimum(moved * np.float32(np.exp(gain)), 1)


def read_inverse(paths: Iterable[Path]) -> Inverse | None:
    """None if the job has no such input, or the data could not support one."""
    arrays = next((read_bundle(path)[0] for path in paths), None)
    return Inverse(**arrays) if arrays else None
