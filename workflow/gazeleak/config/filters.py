"""The catalogue of a filter's stages, and chains of them as users write them.

A stage's code is in defences/portable.py, and again in resources/filter.h for export.
"""

import math
import re
from collections.abc import Callable, Sequence
from dataclasses import dataclass

from gazeleak.io.errors import bad_input, nearest

NONE, LEARNED = "none", "learned"
MOST_STAGES = 8


@dataclass(frozen=True)
class StageInfo:
    """`words` takes the parameters. The first is the strength, and `usual` gives the others."""

    words: str
    most: Sequence[float]  # of each parameter
    usual: Callable[[float], Sequence[float]] = lambda _: ()
    delay: Callable[..., float] = lambda *_: 0.0  # seconds, from the rate and the parameters
    counts: bool = False  # its strength is a number of samples


def _half_of_them(rate: float, samples: float) -> float:
    return samples / 2 / rate


STAGES = {
    "gaussian": StageInfo("Gaussian noise of {:g} degrees", [90]),
    "laplace": StageInfo("planar Laplace noise of {:g} degrees", [90]),
    "spatial": StageInfo("rounding to cells of {:g} degrees", [90]),
    "temporal": StageInfo(
        "each sample held for {:g} more", [10_000], delay=_half_of_them, counts=True
    ),
    "smoothing": StageInfo(
        "the mean with {:g} earlier samples", [1000], delay=_half_of_them, counts=True
    ),
    "dead_zone": StageInfo(
        "a dead zone of {:g} degrees, with {:g} degrees of noise on each move",
        [90, 90],
        lambda radius: [radius / 3],
    ),
    "resynthesis": StageInfo(
        "standard saccades between zones of {:g} degrees, with {:g} degrees of noise on each, a "
        "wait of {:g} s and a lead of {:g} radii",
        [90, 90, 1, 0.9],
        lambda radius: [radius / 4, 0.02, 0.3],
        lambda rate, radius, noise, wait, *_: math.ceil(wait * rate - 1e-6) / rate + 0.01,
    ),
    "bridge": StageInfo("gaps of up to {:g} s filled", [3600]),
    "clock": StageInfo(
        "release on a steady clock of {:g} Hz, with {:g} degrees of noise at each tick",
        [5000, 90],
        lambda _: [0],
        lambda rate, hertz, _: max(1 / hertz - 1 / rate, 0) / 2,
    ),
    "session": StageInfo("a random offset of {:g} degrees and a random gain in each session", [10]),
}

Stages = tuple[tuple[str, tuple[float, ...]], ...]


@dataclass(frozen=True)
class Chain:
    """Stages in the order in which a sample passes them. It prints as `--filter` takes it."""

    stages: Stages = ()

    def __str__(self) -> str:
        parts = (":".join([name, *(f"{n:.10g}" for n in numbers)]) for name, numbers in self.stages)
        return "+".join(parts) or NONE

    @property
    def words(self) -> str:
        parts = (STAGES[name].words.format(*numbers) for name, numbers in self.stages)
        return "; then ".join(parts) or "no filter"

    def delay(self, rate: float) -> float:
        """The mean age, in seconds, of the input that an output is made from."""
        return float(sum(STAGES[name].delay(rate, *numbers) for name, numbers in self.stages))


def stage_of(name: str, *given: float) -> Stages:
    """One stage, with the usual values for parameters that are left out. Zero strength is none."""
    usual = [float(f"{number:.3g}") for number in STAGES[name].usual(given[0])]
    return ((name, (*given, *usual[len(given) - 1 :])),) if given[0] else ()


def parse_chain(text: str) -> Chain:
    """From NAME:STRENGTH, with further parameters after further colons, and + between stages."""
    if text.strip().casefold() == NONE:
        return Chain()
    parts = re.split(r"\+|,(?=\s*[A-Za-z])", text)
    if len(parts) > MOST_STAGES:
        raise bad_input("--filter", f"it has over {MOST_STAGES} stages", "Use fewer")
    return Chain(tuple(stage for part in parts for stage in _parse_stage(part)))


def learned_error(text: str) -> float | None:
    """The degrees in `learned:DEGREES`, or None for any other filter."""
    name, _, strength = text.partition(":")
    if name.strip().casefold() != LEARNED:
        return None
    if not 0.1 <= (degrees := _number(strength)) <= 10:
        cure = "Give the mean error that it may cause, from 0.1 to 10 degrees, as in learned:1"
        raise bad_input("--filter", f"'{text}' does not say what to learn", cure)
    return degrees


def _parse_stage(text: str) -> Stages:
    typed, *words = (part.strip() for part in text.split(":"))
    plain = re.sub("[ _-]", "", typed.casefold())
    if not (name := next((each for each in STAGES if each.replace("_", "") == plain), None)):
        cure = f"The nearest is '{nearest(plain, STAGES)}'. '{LEARNED}' cannot be chained"
        raise bad_input("--filter", f"'{typed}' is none of {', '.join(STAGES)}", cure)
    info, numbers = STAGES[name], [_number(word) for word in words]
    is_valid = 0 < len(numbers) <= len(info.most) and all(
        number == 0 or 1e-4 <= number <= most
        for number, most in zip(numbers, info.most, strict=False)
    )
    if not is_valid or (info.counts and numbers[0] % 1):
        kind = "a whole number of samples" if info.counts else "a strength"
        further = f", and at most {len(info.most) - 1} further numbers" * (len(info.most) > 1)
        cure = f"Give it {kind} from 0 to {info.most[0]:g}{further}, as in {name}:2"
        raise bad_input("--filter", f"'{text.strip()}' is not a setting of {name}", cure)
    return stage_of(name, *numbers)


def _number(word: str) -> float:
    try:
        return float(word.replace(",", "."))
    except ValueError:
        return math.nan
