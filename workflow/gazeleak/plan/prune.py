"""Delete a run's largest files, which can be made again: the shards of each stage."""

import sys
from pathlib import Path

SHARDS = ["frames/*.tiff", "measurements/*.tiff", "tensors/*/*.npy", "cleaned/*.safetensors"]


def prune(results: Path) -> int:
    """The bytes freed. Variants that the config no longer names lose theirs too."""
    studies, freed = [results / "lensless", results / "streams"], 0
    for run in [each for study in studies for each in (study, *study.glob("variants/*"))]:
        for path in [path for pattern in SHARDS for path in run.glob(pattern)]:
            if path.stem.removeprefix(".partial.").isdecimal():
                freed += path.stat().st_size
                path.unlink()
    return freed


if __name__ == "__main__":
    print(f"Freed {prune(Path(sys.argv[1])) / 1e9:.2f} GB.")
