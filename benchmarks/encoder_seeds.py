"""Whether precision or chance moves the leak of a learned surface: python encoder_seeds.py.

It trains the encoders with several seeds at each precision, in results/seeds, and prints what the
paper's MLP reads from one surface under `blocks`.
"""

import argparse
from pathlib import Path
from statistics import mean, stdev

from gazeleak.audit.scores import read_scores
from gazeleak.audit.statistics.metrics import METRICS, tally
from gazeleak.config.load import load_config, load_files, merge
from gazeleak.io.parquet import read_frame
from gazeleak.plan.loading import load_plan


def measure(files: list[Path], surface: str, precision: str, seed: int) -> tuple[float, float]:
    """The top-1 in percent, and the gaze error in degrees."""
    seeded = {model: {"seed": seed} for model in ("mae", "gspl", "bottleneck")}
    audit = {"audit": {"protocols": ["blocks"], "attackers": ["mlp"]}}
    changes = {"name": "seeds", "precision": precision, "lensless": seeded | audit}
    plan = load_plan(load_config(merge(load_files(files).model_dump(mode="json"), changes)))
    scores = f"{plan.folder}/lensless/attacks/{surface}/blocks.parquet"
    errors = f"{plan.folder}/lensless/errors/gaze.parquet"
    for node in plan.graph.needed_for([scores, errors]):
        if not node.is_current():
            node.job().finish()
    counted = tally(read_scores(Path(scores)).evaluation("mlp"), METRICS["top1"])
    error = read_frame(Path(errors))[0].query("protocol == 'all' and surface == 'gaze'")["error"]
    return 100 * float(counted.rates.mean(axis=0) @ counted.weights), float(error.mean())


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("configs", nargs="*", type=Path)
    parser.add_argument("--surface", default="bottleneck")
    parser.add_argument("--seeds", type=int, default=5)
    parser.add_argument("--precisions", nargs="+", default=["bfloat16", "float32"])
    given = parser.parse_args()
    for precision in given.precisions:
        rates = []
        for seed in range(given.seeds):
            rate, error = measure(given.configs, given.surface, precision, seed)
            print(f"{precision}, seed {seed}: top-1 {rate:.1f}, gaze error {error:.2f}", flush=True)
            rates.append(rate)
        print(f"{precision}: mean {mean(rates):.1f}, standard deviation {stdev(rates):.1f}")


if __name__ == "__main__":
    main()
