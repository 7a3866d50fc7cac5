"""What every rule runs: `python -P launch.py JOB.json`, or `launch.py MODULE ARGUMENTS`.

It imports the gazeleak that it lies in, so it works in a conda environment that lacks gazeleak.
"""

import runpy
import sys
from importlib.machinery import PathFinder
from importlib.util import module_from_spec
from pathlib import Path

if __name__ == "__main__":
    package = PathFinder.find_spec("gazeleak", [str(Path(__file__).parents[1])])
    assert package
    sys.modules["gazeleak"] = module_from_spec(package)
    if (target := sys.argv.pop(1)).endswith(".json"):
        from gazeleak.io.jobs import run

        run(Path(target))
    else:
        runpy.run_module(target, run_name="__main__")
