"""Time each hot stage beside the usual way of doing it, and check that the answers agree.

python benchmarks/speed.py [--threads N] [--repeats N] [--precision P] [name ...]
"""

import argparse
import os
import sys
from importlib import import_module

# name: (module, function, the ratio to reach)
BENCHMARKS = {
    "simulation": ("speed_simulation", "simulation", 5),
    "probes-pixels": ("speed_probes", "pixels", 5),
    "probes-lensless": ("speed_probes", "lensless", 5),
    "probes-192": ("speed_probes", "components", 3),
    "probes-3": ("speed_probes", "gaze", 3),
    "training": ("speed_training", "default_size", 2),
    "training-224": ("speed_training", "papers_size", 2),
    "gru": ("speed_layers", "gru", 2),
    "gru-long": ("speed_layers", "long_gru", 2),
    "adam": ("speed_layers", "adam", 2),
    "reading": ("speed_reading", "reading", 0.2),
    "features": ("speed_features", "features", 3),
    "dynamics": ("speed_dynamics", "dynamics", 2),
}
POOLS = ["OMP_NUM_THREADS", "OPENBLAS_NUM_THREADS", "MKL_NUM_THREADS", "POLARS_MAX_THREADS"]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("names", nargs="*", help=f"of {', '.join(BENCHMARKS)}; default: all")
    parser.add_argument("--threads", type=int, default=1, help="a job has 1 on two cores")
    parser.add_argument("--repeats", type=int, default=3, help="of each side; the best counts")
    parser.add_argument("--precision", choices=["auto", "float32", "bfloat16"], default="auto")
    asked = parser.parse_args()
    if unknown := set(asked.names) - set(BENCHMARKS):
        parser.error(f"there is no benchmark {', '.join(sorted(unknown))}")
    # The libraries size their pools as they are imported.
    os.environ.update(dict.fromkeys(POOLS, str(asked.threads)))
    from gazeleak.training.device import choose_device
    from gazeleak.training.precision import settle
    from racing import Conditions, MissingError

    precision = settle(asked.precision, choose_device("cpu", asked.threads))
    print(f"threads: {asked.threads}; precision: {precision}; best of {asked.repeats}", flush=True)
    failed = []
    for name in asked.names or BENCHMARKS:
        module, function, target = BENCHMARKS[name]
        conditions = Conditions(asked.threads, asked.repeats, precision)
        try:
            result = getattr(import_module(module), function)(conditions)
        except MissingError as missing:
            print(f"{name}: not run: {missing}", flush=True)
            failed.append(name)
            continue
        print(f"{name}: {result.describe(target)}", flush=True)
        failed += [] if result.agrees else [name]
    sys.exit(f"Not run, or the answers differ: {', '.join(failed)}" if failed else 0)


if __name__ == "__main__":
    main()
