"""The filters that the search tries. Each family is scaled until it costs a given gaze error."""

import math
from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace

from gazeleak.config.filters import STAGES, Chain, stage_of
from gazeleak.protect.costs import gaze_costs
from gazeleak.protect.logs import Log, Logs

TRIED_SAMPLES = 80_000  # taken from every file, to find a scale quickly
SCALES, HALVINGS = (0.02, 50.0), 8  # the range of scales is halved so often, on a log scale
MARGIN = 0.98  # of the error that is allowed, since all the samples may cost a little more
MANY_SESSIONS = 200  # the mean length of so many offsets varies by 4% of itself
WEAKER = 0.97  # the step down from a scale whose offsets happen to be too large
PUBLIC_KEY = bytes(32)  # nothing that is filtered with it is ever released


@dataclass(frozen=True)
class Family:
    """Stages with their parameters at a scale of 1, where each costs about a degree.

    A count of samples is given in seconds here, and a clock's rate as its period.
    """

    name: str
    stages: Sequence[tuple[str, Sequence[float]]]

    def at(self, scale: float, rate: float) -> Chain:
        return Chain(sum((stage_of(n, *_scaled(n, p, scale, rate)) for n, p in self.stages), ()))


def _scaled(name: str, numbers: Sequence[float], scale: float, rate: float) -> list[float]:
    if name == "bridge":
        return list(numbers)
    if STAGES[name].counts:
        scaled = [float(round(scale * numbers[0] * rate))]
    else:
        scaled = [scale * n for n in numbers]
        scaled[0] = 1 / scaled[0] if name == "clock" else scaled[0]
    return [
        min(float(f"{n:.3g}"), most) for n, most in zip(scaled, STAGES[name].most, strict=False)
    ]


def layered(
    name: str, radius: float, moves: float, noise: float, period: float, offset: float
) -> Family:
    """Hide the blinks, then small movements, then the timing, and then the calibration."""
    stages = {"bridge": [1.0], "dead_zone": [radius, moves]}
    return Family(name, list((stages | {"clock": [period, noise], "session": [offset]}).items()))


LAYERS = (1.0, 0.0, 0.45, 0.05, 0.0)  # chosen on 31 people of GazeBase whom no result reports
FAMILIES = [
    Family("gaussian", [("gaussian", [0.8])]),
    Family("smoothing", [("smoothing", [0.1])]),
    Family("temporal", [("temporal", [0.1])]),
    Family("spatial", [("spatial", [2.5])]),
    Family("dead_zone", [("dead_zone", [1.5, 0.6])]),
    Family("resynthesis", [("resynthesis", [1.2])]),
    Family("session", [("session", [0.5])]),
    Family("noisy_clock", [("bridge", [1.0]), ("clock", [0.05, 0.55])]),
    layered("layered", *LAYERS),
    layered("layered_session", *LAYERS[:-1], 0.4),
]


def fitted(
    family: Family, logs: Logs, error: float, delay: float | None, key: bytes
) -> Chain | None:
    """The family's strongest setting within both limits, or None if even its weakest is not.

    A few sessions' offsets can be much smaller than those that a shipped filter goes on to draw.
    So the error must be within its limit on many sessions, and then on these under this key.
    """
    files = list(logs.files.values())
    usual = tried = _stretches(files, 1)
    has_offsets = any(name == "session" and numbers[0] for name, numbers in family.stages)
    if has_offsets and len({log.session for log in files}) < MANY_SESSIONS:
        pieces = _stretches(files, math.ceil(MANY_SESSIONS / len(files)))
        usual = [replace(log, session=number) for number, log in enumerate(pieces)]

    def is_within(scale: float, clean: Sequence[Log]) -> bool:
        chain = family.at(scale, logs.rate)
        if delay is not None and chain.delay(logs.rate) > delay:
            return False
        cost = gaze_costs(clean, [log.filtered(chain, key) for log in clean])
        return cost["mean_error"] <= MARGIN * error

    scale = _largest(lambda scale: is_within(scale, usual))
    while scale and usual is not tried and not is_within(scale, tried):
        scale = WEAKER * scale if scale > SCALES[0] else None
    return family.at(scale, logs.rate) if scale else None


def _largest(holds: Callable[[float], bool]) -> float | None:
    (low, high), found = SCALES, None
    for _ in range(HALVINGS):
        if holds(middle := math.sqrt(low * high)):
            low = found = middle
        else:
            high = middle
    return found


def _stretches(logs: Sequence[Log], each: int) -> list[Log]:
    """An equal share of every file, as `each` evenly spaced stretches of at least two seconds."""
    share, stretches = TRIED_SAMPLES / sum(len(log.rows) for log in logs) / each, []
    for log in logs:
        count = max(round(share * len(log.rows)), round(2 * log.rate))
        spare = max(len(log.rows) - count, 0)
        for number in range(each):
            rows = log.rows[int(spare * (number + 0.5) / each) :][:count]
            stretches.append(replace(log, rows=rows, places=log.places[:0]))
    return stretches
