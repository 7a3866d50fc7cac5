"""What `gazeleak protect` prints."""

from collections.abc import Callable
from functools import partial
from pathlib import Path

from gazeleak.commands.printing import print_findings
from gazeleak.io.errors import BUDGET_EXITS
from gazeleak.io.exits import print_paragraph
from gazeleak.protect.protecting import Protection
from gazeleak.protect.workspace import private_folder


def protect(work: Callable[..., Protection], out: Path, key: Path | None) -> int:
    """The exit status. `work` is the Python call, with all its arguments but `progress`."""
    result = work(progress=partial(print, flush=True))
    print_findings(out, "protect")
    print_paragraph(
        f"The filtered recordings are listed in {out / 'recordings.csv'}, and the filter is in "
        f"filter.py and filter.h beside it. Keep the key, {key or private_folder(out) / 'key'}, to "
        "yourself: whoever has it can subtract the noise."
    )
    return BUDGET_EXITS.get(result.verdict.outcome or "", 0)
