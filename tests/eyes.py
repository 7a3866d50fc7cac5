"""The lensless study's first stages in memory, for tests that need no workflow."""

import numpy as np

from gazeleak import draws
from gazeleak.config.load import load_config
from gazeleak.io.images import to_grey
from gazeleak.lensless.optics.camera import Camera
from gazeleak.lensless.optics.psf import make_psf
from gazeleak.lensless.readers.index import to_samples
from gazeleak.lensless.surfaces.preprocess import to_tensor
from gazeleak.lensless.synthetic import dataset


def rendered(roles, **changes):
    """Samples and their frames; `roles` counts people per role."""
    settings = load_config({"lensless": {"synthetic": changes}}).lensless.synthetic
    listed = [role for role, count in roles.items() for _ in range(count)]
    samples = to_samples(dataset.list_frames(settings, {f"p{i}": r for i, r in enumerate(listed)}))
    return samples, np.stack([frame for _, frame in dataset.render_frames(samples, settings)])


def tensors(frames, size, measured):
    lensless = load_config({}).lensless
    sensor = frames.shape[2], frames.shape[1]
    camera = Camera(make_psf(lensless.optics, sensor), sensor, lensless.optics.noise)
    images = map(to_grey, frames)
    if measured:
        images = (camera.measure(image, draws.generator(i)) for i, image in enumerate(images))
    return np.stack([to_tensor(image, size, lensless.tensors) for image in images])
