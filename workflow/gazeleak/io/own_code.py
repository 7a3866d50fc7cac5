"""A function of the user's, named `module:function`."""

import sys
import traceback
from collections.abc import Callable
from importlib import import_module
from pathlib import Path
from typing import Any

import numpy as np

from gazeleak.arrays import Array
from gazeleak.io.errors import bad_input


def own_function(name: str) -> Callable[..., Array]:
    """Its result is an array and its faults are messages. The working folder is searched first."""
    module, _, attribute = name.partition(":")
    sys.path.insert(0, str(Path.cwd()))
    function = _explained(name, lambda: getattr(import_module(module), attribute))
    return lambda *arguments: _explained(name, lambda: _as_array(function(*arguments)))


def _as_array(output: Any) -> Array:
    return np.asarray(output.detach().cpu() if hasattr(output, "detach") else output)


def _explained(name: str, call: Callable[[], Any]) -> Any:
    try:
        return call()
    except Exception as error:
        last = traceback.extract_tb(error.__traceback__)[-1]
        cause = f"it raised {error!r} at {Path(last.filename).name}, line {last.lineno}"
        raise bad_input(name, cause, "Correct the function, or its name in the config") from None
