"""Real eyes for the benchmarks: MPIIGaze's crops, 400 of each of 15 people."""

import pandas as pd

from gazeleak.arrays import FloatArray
from gazeleak.io.images import to_grey
from gazeleak.lensless.samples import read_frames
from racing import real_data


def iris_crops() -> tuple[pd.DataFrame, list[FloatArray]]:
    """The manifest, and each row's grey frame."""
    folder = real_data("mpiigaze-iris")
    samples = pd.read_csv(real_data("mpiigaze-iris/frames.csv"))
    samples["sample_id"] = samples["person"] + "-" + samples["frame"].astype(str)
    samples["bits"] = None  # as the files have them
    return samples, [to_grey(frame) for frame in read_frames(samples, folder)]
