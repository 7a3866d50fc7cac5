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


def load_own(name: str) -> Callable[..., Any]:
    """The function itself. The working folder is searched first."""
    module, _, attribute = name.partition(":")
    if sys.path[0] != str(Path.cwd()):
        sys.path.insert(0, str(Path.cwd()))
    function: Callable[..., Any] = explained(
        name, lambda: getattr(import_module(module), attribute)
    )
    return function


def own_function(name: str) -> Callable[..., Array]:
    """The function, with an array for its result and messages for its faults."""
    function = load_own(name)
    return lambda *arguments: explained(name, lambda: as_array(function(*arguments)))


def as_array(output: Any) -> Array:
    return np.asarray(output.detach().cpu() if hasattr(output, "detach") else output)


def explained(name: str, call: Callable[[], Any]) -> Any:
    try:
        return call()
    except Exception as error:
        last = traceback.extract_tb(error.__traceback__)[-1]
        cause = f"it raised {error!r} at {Path(last.filename).name}, line {last.lineno}"
        raise bad_input(name, cause, "Correct the function, or its name") from None
