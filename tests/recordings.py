"""Hand-made streams, and the streams study's stages in memory."""

import numpy as np
import pandas as pd
import torch
from scipy.spatial.transform import Rotation

from gazeleak import angles
from gazeleak.config.load import load_config
from gazeleak.streams.cleaning.index import build_index
from gazeleak.streams.models.tasks import Setup
from gazeleak.streams.readers.corpus import Corpus, Stream, Track, listing
from gazeleak.streams.representations import engineered, heatmap, raw
from gazeleak.streams.representations.motion import Motion

REPRESENTATIONS = {"raw": raw, "engineered": engineered, "heatmap": heatmap}
ANY_LABELS = {"min_events": 1, "min_recordings": 1}


def settings(epochs=2, **changes):
    schedule = {"epochs": epochs, "batch_size": 32}
    encoders = {"channels": 24, "hidden": 24, "embedding": 24, "pretrain": schedule}
    return load_config({"streams": {"labels": ANY_LABELS, "encoders": encoders, **changes}}).streams


def wandering(seed, seconds=20, rate=50, with_head=True):
    """A stream in which eye and head each take a random walk."""
    rng, time = np.random.default_rng(seed), np.arange(seconds * rate) / rate
    eye, head = np.cumsum(rng.normal(0, 0.3, (2, len(time), 3)), axis=1)
    pose = Track(time, Rotation.from_euler("YXZ", head, degrees=True).as_quat())
    return Stream(
        Track(time, angles.to_vectors(eye[:, 0], eye[:, 1])), "head", pose if with_head else None
    )


def corpus_of(streams, **columns):
    """Streams by path, whose first letter is their person."""
    rows = pd.DataFrame({"path": list(streams), "person": [path[0] for path in streams], **columns})
    return Corpus(listing(rows), lambda path, _: streams[path])


def index_of(corpus, streams=None):
    streams = streams or settings()
    return build_index(corpus, streams.cleaning, streams.labels, "source")


def setup_of(index, name, streams, seeds=(0,), device="cpu"):
    module, options = REPRESENTATIONS[name], dict(getattr(streams, name, {}))
    motions = (
        Motion.of(segment, index.has_head, streams.cleaning.rate) for segment in index.segments
    )
    values = (module.represent(motion, options).astype(np.float32) for motion in motions)
    sequences = dict(zip(index.samples["sample_id"], values, strict=True))
    layout = module.describe(index.has_head, options)
    return Setup(index.samples, sequences, layout, streams.encoders, seeds, torch.device(device))
