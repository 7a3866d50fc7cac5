import numpy as np
import pytest

from gazeleak.audit.attack import attack_surface
from gazeleak.audit.attack_plan import AttackPlan
from gazeleak.io.images import to_grey
from gazeleak.lensless.readers.index import to_samples
from gazeleak.lensless.readers.manifest import read as read_manifest
from gazeleak.lensless.samples import read_frames
from gazeleak.lensless.surfaces.preprocess import to_tensor
from iris_crops import iris_crops
from planted import accuracy, surface


def test_real_crops_identify_as_they_do_for_scikit_learn(defaults, real_data):
    """scikit-learn reads 0.58 and 0.72 from these frames' standardised pixels."""
    folder = real_data / "mpiigaze-iris"
    samples = to_samples(read_manifest(folder / "frames.csv").frames).query("role == 'gallery'")
    frames = map(to_grey, read_frames(samples, folder))
    crops = np.stack([to_tensor(frame, 32, defaults.lensless.tensors).ravel() for frame in frames])
    plan = AttackPlan(["linear", "mlp"], [0], defaults.attackers)
    scores = attack_surface(surface(samples, crops), samples, ["blocks"], plan)["blocks"]
    assert accuracy(scores, "linear") == pytest.approx(0.58, abs=0.03)
    assert accuracy(scores, "mlp") == pytest.approx(0.72, abs=0.04)


def test_the_benchmarks_read_the_same_crops(real_data):
    samples, crops = iris_crops()
    assert (samples["person"].nunique(), len(crops), crops[0].shape) == (15, 6000, (9, 15))
