"""Privacy filters for gaze and head pose, made by gazeleak. This file needs nothing but Python.

    private = Filter(key, session=7, recording=0)   # key: 32 secret bytes, from os.urandom(32)
    time, yaw, pitch, head = private.step(time, yaw, pitch, head)

Time is in seconds and must rise. Angles are in degrees, right and up, and NaN where gaze is lost.
The head is a quaternion (x, y, z, w) with x right, y up and z forward, or None.

Whoever has the key can subtract the noise. Give each wearing of the device its own `session`
number, and never use one pair of `session` and `recording` twice with one key.
"""

from __future__ import annotations

import math
import struct
from collections import deque
from collections.abc import Callable, Sequence
from hashlib import blake2s
from typing import Any

# Each stage's name and parameters; the samples a second; and a number that differs between chains.
CHAIN: Sequence[tuple[str, Sequence[float]]] = ()
RATE = 0.0
SALT = 0

LONGEST_BLINK = 1.0  # seconds; a longer gap is released as a gap
REOPENING = 0.045  # seconds after a gap in which the lid still disturbs the tracker
MEMORY = 0.1  # seconds over which a bridge averages the input
SACCADE = 0.02  # seconds that every standard saccade takes
GAIN_PER_DEGREE = 0.1  # the deviation of a session's log gain, for each degree of its offset's
SLACK = 1e-6  # seconds or degrees, so that rounding decides no comparison

# A stage takes a time and the eye's two angles, or the head's three, or None where they are lost.
Stage = Callable[[float, Any], Any]


class Secret:
    """Random numbers that nobody can predict without the key: BLAKE2s of a counter."""

    def __init__(self, key: bytes, session: int, recording: int, stream: int, salt: int) -> None:
        self._start = key + struct.pack("<QQII", session, recording, stream, salt)
        self._count = 0
        self._words: list[int] = []

    def uniform(self) -> float:
        if not self._words:
            block = blake2s(self._start + struct.pack("<Q", self._count)).digest()
            self._count, self._words = self._count + 1, list(struct.unpack("<8I", block))
        return (self._words.pop() + 0.5) / 2**32

    def noisy(self, point: Sequence[float], size: float, is_gaussian: bool = True) -> list[float]:
        """The point, moved. Each two axes share a move in a random direction."""
        moved = list(point)
        for axis in range(0, len(moved), 2):
            if is_gaussian:
                length = size * math.sqrt(-2 * math.log(self.uniform()))
            else:  # planar Laplace, whose density falls as exp(-2 r / size)
                length = size * -math.log(self.uniform() * self.uniform()) / 2
            turn = math.tau * self.uniform()
            moved[axis] += length * math.cos(turn)
            if axis + 1 < len(moved):
                moved[axis + 1] += length * math.sin(turn)
        return moved


def gaussian(secret: Secret, deviation: float) -> Stage:
    return lambda _, point: point and secret.noisy(point, deviation)


def laplace(secret: Secret, mean_radius: float) -> Stage:
    return lambda _, point: point and secret.noisy(point, mean_radius, is_gaussian=False)


def spatial(_: Secret, cell: float) -> Stage:
    """The centre of a grid's cell. One cell is centred on straight ahead."""
    return lambda _, point: point and [round(angle / cell) * cell for angle in point]


def temporal(_: Secret, further: float) -> Stage:
    """One sample, or one gap, is held for so many further ones."""
    count, held = 0, None

    def step(_: float, point: Any) -> Any:
        nonlocal count, held
        held = held if count else point
        count = (count + 1) % (int(further) + 1)
        return held

    return step


def smoothing(_: Secret, earlier: float) -> Stage:
    """The mean of a sample and of those known among so many earlier ones. A gap stays a gap."""
    window: deque[Any] = deque()
    totals, known = [0.0, 0.0, 0.0], 0

    def step(_: float, point: Any) -> Any:
        nonlocal known
        if len(window) > earlier and (oldest := window.popleft()):
            known -= 1
            for axis, angle in enumerate(oldest):
                totals[axis] -= angle
        window.append(point)
        if not point:
            return None
        known += 1
        for axis, angle in enumerate(point):
            totals[axis] += angle
        return [total / known for total in totals[: len(point)]]

    return step


def dead_zone(secret: Secret, radius: float, deviation: float) -> Stage:
    """The output stands still until the input has left a zone. Each move has one draw of noise."""
    centre, shown = None, None

    def step(_: float, point: Any) -> Any:
        nonlocal centre, shown
        if point and (centre is None or math.dist(point, centre) > radius + SLACK):
            centre, shown = point, secret.noisy(point, deviation)
        return point and shown

    return step


def resynthesis(secret: Secret, radius: float, deviation: float, wait: float, lead: float) -> Stage:
    """Still fixations, joined by saccades of one form. The output rests through blinks.

    Once the input leaves its zone, the stage waits for the real saccade to pass. The next zone then
    lies where the input has come to, and `lead` radii beyond, since gaze tends to go on.
    """
    centre: Any = None
    origin: Any = None
    goal: Any = None
    seen = lost = begun = -math.inf
    due = math.inf

    def shown(time: float) -> Any:
        done = (time - begun) / SACCADE
        if done >= 1:
            return goal
        share = done * done * (3 - 2 * done)
        return [start + share * (goal[axis] - start) for axis, start in enumerate(origin)]

    def step(time: float, point: Any) -> Any:
        nonlocal centre, origin, goal, seen, lost, begun, due
        is_over = time - seen > LONGEST_BLINK + SLACK
        if not point:
            lost, due = time, math.inf
            return None if is_over else shown(time)
        if is_over:
            centre, goal, begun, due = point, secret.noisy(point, deviation), -math.inf, math.inf
        seen, distance = time, math.dist(point, centre)
        if distance <= radius + SLACK or time - lost < REOPENING - SLACK:
            due = math.inf
        elif time >= (due := min(due, time + wait)) - SLACK:
            ahead = lead * radius / distance
            centre = [angle + ahead * (angle - centre[axis]) for axis, angle in enumerate(point)]
            origin, goal, begun, due = shown(time), secret.noisy(centre, deviation), time, math.inf
        return shown(time)

    return step


def bridge(_: Secret, longest: float) -> Stage:
    """Through a gap of up to so many seconds, the output rests where the input had lately been.

    That place is a running mean, since the last samples before a blink follow the closing lid.
    """
    usual: Any = None
    seen = lost = -math.inf

    def step(time: float, point: Any) -> Any:
        nonlocal usual, seen, lost
        is_over = time - seen > longest + SLACK
        if not point:
            lost = time
            return None if is_over else usual
        if is_over:
            usual, lost = point, -math.inf
        if time - lost < REOPENING - SLACK:
            return usual
        share = min((time - seen) / MEMORY, 1.0)
        usual, seen = [old + share * (point[axis] - old) for axis, old in enumerate(usual)], time
        return point

    return step


def clock(secret: Secret, hertz: float, deviation: float) -> Stage:
    """The first sample after each tick of a steady clock is held, with one draw of noise.

    Noise that lasts a whole tick is harder to average away than noise on every sample.
    """
    tick, held = -1, None

    def step(time: float, point: Any) -> Any:
        nonlocal tick, held
        if (now := math.floor((time + SLACK) * hertz)) > tick:
            tick, held = now, point and secret.noisy(point, deviation)
        return held

    return step


def session(secret: Secret, deviation: float) -> Stage:
    """One offset and one gain for each axis, which last as long as the session."""
    offsets = secret.noisy([0.0] * 3, deviation)
    gains = [math.exp(log) for log in secret.noisy([0.0] * 3, GAIN_PER_DEGREE * deviation)]

    def step(_: float, point: Any) -> Any:
        if not point:
            return None
        if len(point) == 3:  # the head has no straight ahead to scale from
            return [angle + offsets[axis] for axis, angle in enumerate(point)]
        return [gains[axis] * angle + offsets[axis] for axis, angle in enumerate(point)]

    return step


STAGES: dict[str, Callable[..., Stage]] = {
    stage.__name__: stage
    for stage in (
        gaussian,
        laplace,
        spatial,
        temporal,
        smoothing,
        dead_zone,
        resynthesis,
        bridge,
        clock,
        session,
    )
}


class Filter:
    """A chain of stages for the eye, and another for the head's yaw, pitch and roll."""

    def __init__(
        self,
        key: bytes,
        session: int = 0,
        recording: int = 0,
        rate: float = RATE,
        chain: Sequence[tuple[str, Sequence[float]]] = CHAIN,
        salt: int = SALT,
    ) -> None:
        if len(key) != 32:
            raise ValueError("the key must have 32 bytes")

        def stage(number: int, part: int) -> Stage:
            name, parameters = chain[number]
            own = 0 if name == "session" else recording
            return STAGES[name](Secret(key, session, own, 2 * number + part, salt), *parameters)

        self.eye, self.head = ([stage(n, part) for n in range(len(chain))] for part in (0, 1))
        self._rate = rate if any(name == "clock" for name, _ in chain) else 0.0
        self._first: float | None = None
        self._slot = -1
        self._turns = [0.0, 0.0, 0.0]

    def step(
        self, time: float, yaw: float, pitch: float, head: Sequence[float] | None = None
    ) -> tuple[float, float, float, Sequence[float] | None]:
        """One sample in, and one out. With a clock in the chain, time stamps are made even too."""
        if self._first is None:
            self._first = time
        since = time - self._first
        if self._rate:
            nearest = math.floor(since * self._rate + 0.5)
            self._slot = max(nearest, min(self._slot + 1, nearest + 2))
            since = self._slot / self._rate
            time = self._first + since
        eye: Any = (yaw, pitch) if math.isfinite(yaw + pitch) else None
        for stage in self.eye:
            eye = stage(since, eye)
        turns: Any = None
        if head is not None and math.isfinite(sum(head)) and any(head):
            turns = self._to_turns(*head)
        for stage in self.head:
            turns = stage(since, turns)
        yaw, pitch = eye or (math.nan, math.nan)
        return time, yaw, pitch, turns and _to_quaternion(*turns)

    def _to_turns(self, x: float, y: float, z: float, w: float) -> list[float]:
        """About y, then x, then z, in degrees that run on past a full turn."""
        length = x * x + y * y + z * z + w * w
        turns = (
            math.atan2(2 * (x * z + w * y), w * w - x * x - y * y + z * z),
            math.asin(max(-1.0, min(1.0, 2 * (w * x - y * z) / length))),
            math.atan2(2 * (x * y + w * z), w * w - x * x + y * y - z * z),
        )
        for axis, turn in enumerate(map(math.degrees, turns)):
            self._turns[axis] = turn + 360 * round((self._turns[axis] - turn) / 360)
        return list(self._turns)


def _to_quaternion(*turns: float) -> tuple[float, float, float, float]:
    (cy, sy), (cx, sx), (cz, sz) = (
        (math.cos(half), math.sin(half)) for half in (math.radians(turn) / 2 for turn in turns)
    )
    return (
        cy * sx * cz + sy * cx * sz,
        sy * cx * cz - cy * sx * sz,
        cy * cx * sz - sy * sx * cz,
        cy * cx * cz + sy * sx * sz,
    )
