"""A chain as the source of filter.py and of filter.h. Neither holds a key."""

import inspect

import jinja2

from gazeleak import draws
from gazeleak.config.filters import NONE, STAGES, Chain
from gazeleak.config.home import HOME
from gazeleak.defences import portable

CONSTANTS = ["LONGEST_BLINK", "REOPENING", "MEMORY", "SACCADE", "GAIN_PER_DEGREE", "SLACK"]


def salt_of(chain: Chain) -> int:
    """Two chains with one key must not share noise, or their two outputs would give it away."""
    return draws.integer_seed(str(chain)) % 2**32


def python_source(chain: Chain, rate: float) -> str:
    """The library's own module, with the chain as its default."""
    source = inspect.getsource(portable)
    for blank, filled in [
        (" = ()\n", f" = {chain.stages!r}\n"),
        ("RATE = 0.0\n", f"RATE = {rate!r}\n"),
        ("SALT = 0\n", f"SALT = {salt_of(chain)}\n"),
    ]:
        assert source.count(blank) == 1
        source = source.replace(blank, filled)
    return source


def c_source(chain: Chain, rate: float) -> str:
    windows = [int(numbers[0]) + 1 for name, numbers in chain.stages if name == "smoothing"]
    text = (HOME / "resources" / "filter.h").read_text(encoding="utf-8")
    template: jinja2.Template = jinja2.Template(text, trim_blocks=True, keep_trailing_newline=True)
    return template.render(
        chain=chain,
        stages=chain.stages or [(NONE, [0])],
        kinds=STAGES,
        rate=rate,
        salt=salt_of(chain),
        ring=max(windows, default=1),
        constants={name: getattr(portable, name) for name in CONSTANTS},
    )
