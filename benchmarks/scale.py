"""How time and memory grow with the input, measured on the pipeline's own processes.

python benchmarks/scale.py [name ...]
"""

import argparse
import sys
import tempfile
from importlib import import_module
from pathlib import Path

BENCHMARKS = ["frames", "audit", "audit-sessions", "streams", "samples", "limits"]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("names", nargs="*", help=f"of {', '.join(BENCHMARKS)}; default: all")
    asked = parser.parse_args()
    if unknown := set(asked.names) - set(BENCHMARKS):
        parser.error(f"there is no benchmark {', '.join(sorted(unknown))}")
    from racing import MissingError

    failed = []
    for name in asked.names or BENCHMARKS:
        print(f"{name}:", flush=True)
        measure = getattr(import_module(f"scale_{name.split('-')[0]}"), name.replace("-", "_"))
        with tempfile.TemporaryDirectory() as folder:
            try:
                failed += [] if measure(Path(folder)) else [name]
            except MissingError as missing:
                print(f"  not run: {missing}", flush=True)
                failed.append(name)
    sys.exit(f"Not run, or out of bounds: {', '.join(failed)}" if failed else 0)


if __name__ == "__main__":
    main()
