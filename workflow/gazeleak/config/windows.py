"""A window: how much an attacker sees at once, in samples or in seconds, such as 50s."""

import math

from gazeleak.io.errors import UnsupportedError

Window = int | str
SLACK = 0.01  # of a sample; without it, rounding could make 50 s eleven segments of 5 s


def samples_in_window(window: Window, seconds_each: float | None) -> tuple[int, list[str]]:
    """The fewest samples that last that long, and a note if it was given in seconds."""
    if isinstance(window, int):
        return window, []
    if seconds_each is None:
        raise UnsupportedError(f"a window of {window} needs a clock, which only streams have")
    size = max(1, math.ceil(float(window.removesuffix("s")) / seconds_each - SLACK))
    segments = "one segment" if size == 1 else f"{size} segments"
    return size, [
        f"The window of {window} is {segments}; a typical one lasts {seconds_each:.3g} s."
    ]
