"""Time the README's test command, which must end within ten minutes on two cores.

python benchmarks/suite.py
"""

import sys

from gazeleak.config.home import HOME
from processes import run_module

MOST_MINUTES = 10


def main() -> None:
    usage = run_module("pytest", folder=HOME, environment={})
    minutes = usage.waited / 60
    print(f"The tests pass in {minutes:.1f} min by the clock; processor {usage}.")
    if minutes > MOST_MINUTES:
        sys.exit(f"That is over the limit of {MOST_MINUTES} min.")


if __name__ == "__main__":
    main()
