"""The per-frame stages on the default's 12,096 frames, and on ten times as many.

The people with few frames and the encoders' training stay as they are, the training cut to an
epoch, since its weights do not matter here. It needs about 12 GB of temporary disk.
"""

from pathlib import Path

from gazeleak.config.load import load_config
from processes import Usage, run_jobs

MEASURED = [
    "simulate",
    "preprocess.encoder",
    "extract_pixels.lensless",
    "extract_features.embedding",
]
SHOWN = ["index_frames", "render_frames", *MEASURED]
MOST_TIME, MOST_MEMORY = 12.0, 1.25  # as multiples; the table of samples does grow


def frames(folder: Path) -> bool:
    small, large = (_run(folder / str(times), times) for times in (1, 10))
    is_within = True
    for name in SHOWN:
        time, memory = (
            large[name].seconds / small[name].seconds,
            large[name].memory / small[name].memory,
        )
        print(f"  {name}: {small[name]}, then {large[name]}: {time:.1f}x and {memory:.2f}x")
        is_within &= name not in MEASURED or (time <= MOST_TIME and memory <= MOST_MEMORY)
    return is_within


def _run(folder: Path, times: int) -> dict[str, Usage]:
    eyes = load_config({}).lensless.synthetic
    gallery = 36
    others = (eyes.people - gallery) * eyes.training_frames // gallery
    lensless = {
        "synthetic": {"frames": times * (eyes.frames + others) - others},
        "mae": {"pretrain": {"epochs": 1}, "finetune": {"epochs": 1}},
    }
    return run_jobs({"lensless": lensless}, folder, MEASURED)
