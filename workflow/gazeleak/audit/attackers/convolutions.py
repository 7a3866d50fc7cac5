"""Features of movement from random convolutions, after MiniRocket (Dempster et al., 2021).

A feature is the share of one kernel's outputs that lie beyond one threshold. Kernels and thresholds
are drawn once and for all, so a segment's features depend on no other segment, and no fold can
learn from another through them.
"""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import cycle

import numpy as np

from gazeleak import draws
from gazeleak.arrays import FloatArray, IntArray
from gazeleak.audit.windowing import runs_of

PER_BANK = 4  # kernels that share their taps
RUNGS = 6  # thresholds on each side of zero, evenly spaced in their logarithm
LENGTHS = (3, 4, 5, 7)
LONGEST_STEP = 0.05  # seconds between two taps on velocity
SLOW_STEP = 0.25  # the same on position and on gaps
STEPS_AT_ONCE = 2**15
# Velocities are compressed beyond a knee, in degrees a second, or saccades would drown all else.
KNEES = {"fine": 5.0, "coarse": 30.0}
# signal: the lowest and the highest threshold
LADDERS = {"fine": (1, 28), "coarse": (1, 110), "position": (0.5, 30), "gaps": (0.1, 2)}
SIGNALS = ("fine", "coarse", "fine", "coarse", "position")


@dataclass(frozen=True)
class Movement:
    """What the channels of a trace (steps, channels) are. Angles are in degrees."""

    rate: float  # steps a second
    groups: Sequence[Sequence[int]]  # channels that move together, such as one eye's two angles
    timing: int | None = None  # a channel with the seconds since the step before


@dataclass(frozen=True)
class Bank:
    signal: str
    channels: Sequence[int]
    offsets: IntArray  # of the taps
    weights: FloatArray  # (kernels, taps * channels)
    thresholds: FloatArray  # (2 * RUNGS, kernels): a feature counts outputs farther from zero


def draw_banks(movement: Movement, kernels: int, signals: Sequence[str] = SIGNALS) -> list[Bank]:
    rng, groups = draws.generator("convolutions"), movement.groups
    banks = []
    for signal, length, _ in zip(cycle(signals), cycle(LENGTHS), range(-(-kernels // PER_BANK))):
        chosen = rng.integers(len(groups), size=1 + (rng.random() < 0.5))
        channels = sorted({channel for group in chosen for channel in groups[group]})
        if rng.random() < 0.25:
            channels = [int(rng.choice(channels))]
        banks.append(_bank(rng, movement, signal, channels, length))
    if "position" in signals:
        banks += [_bank(rng, movement, "gaps", groups[0][:1], length) for length in (1, *LENGTHS)]
    if movement.timing is not None:
        banks += [_bank(rng, movement, "position", [movement.timing], n) for n in (1, *LENGTHS)]
    return banks


def _bank(
    rng: np.random.Generator, movement: Movement, signal: str, channels: Sequence[int], length: int
) -> Bank:
    reach = movement.rate * (LONGEST_STEP if signal in KNEES else SLOW_STEP)
    dilation = int(np.exp(rng.uniform(0, np.log(max(reach, 2)))))
    weights = rng.standard_normal((PER_BANK, length, len(channels)))
    if length > 1:  # a kernel that sums to zero sees changes alone
        weights[0] -= weights[0].mean(axis=0)
    weights = weights.reshape(PER_BANK, -1)
    weights /= np.linalg.norm(weights, axis=1, keepdims=True)
    low, high = LADDERS[signal]
    rungs = (np.arange(RUNGS)[:, None] + rng.random((2, 1, PER_BANK))) / RUNGS
    thresholds = (low * (high / low) ** rungs * [[[1]], [[-1]]]).reshape(-1, PER_BANK)
    return Bank(
        signal,
        channels,
        dilation * np.arange(length),
        weights.astype(np.float32),
        thresholds.astype(np.float32),
    )


def transform(
    traces: Sequence[FloatArray], movement: Movement, banks: Sequence[Bank]
) -> FloatArray:
    """(traces, features). An output that touches a missing step is not counted."""
    features = np.empty((len(traces), len(banks), 2 * RUNGS, PER_BANK), np.float32)
    margin = 1 + max(int(bank.offsets[-1]) for bank in banks)
    for rows, starts, signals in _blocks(traces, movement, margin):
        steps = signals["gaps"].shape[1] - margin
        for number, bank in enumerate(banks):
            source = signals[bank.signal]
            taps = [source[c, o : o + steps] for o in bank.offsets for c in bank.channels]
            outputs = bank.weights @ np.stack(taps)
            flags = np.empty((2 * RUNGS + 1, *outputs.shape), bool)
            np.greater(outputs, bank.thresholds[:RUNGS, :, None], out=flags[:RUNGS])
            np.less(outputs, bank.thresholds[RUNGS:, :, None], out=flags[RUNGS:-1])
            np.equal(outputs, outputs, out=flags[-1])
            words = np.bitwise_count(np.packbits(flags, axis=2).view(np.uint64))
            counts = np.add.reduceat(words, starts // 64, axis=2, dtype=np.int32)
            features[rows, number] = (counts[:-1] / counts[-1].clip(min=1)).transpose(2, 0, 1)
    # The root gives rare events, such as large saccades, as steady a spread as common ones.
    return np.asarray(np.sqrt(features.reshape(len(traces), -1) + 0.01))


def _blocks(
    traces: Sequence[FloatArray], movement: Movement, margin: int
) -> Iterator[tuple[IntArray, IntArray, dict[str, FloatArray]]]:
    """Traces end to end, with NaN between them: their rows, their starts, and each signal.

    A trace starts at a multiple of 64 steps, so that its flags can be counted a word at a time.
    """
    sizes = np.array([-(-(len(trace) + margin) // 64) * 64 for trace in traces])
    blocks = (np.cumsum(sizes) - sizes) // STEPS_AT_ONCE
    for rows in runs_of(blocks):
        starts = np.cumsum(sizes[rows]) - sizes[rows]
        position = np.full((traces[0].shape[1], sizes[rows].sum() + margin), np.nan, np.float32)
        gaps = position.copy()
        for row, start in zip(rows, starts, strict=True):
            own = slice(start, start + len(traces[row]))
            position[:, own], gaps[:, own] = traces[row].T, np.isnan(traces[row].T)
        velocity = np.diff(position, append=np.float32("nan")) * np.float32(movement.rate)
        if movement.timing is not None:  # in hundredths of a usual step, early or late
            position[movement.timing] = 100 * (position[movement.timing] * movement.rate - 1)
        compressed = {name: knee * np.arcsinh(velocity / knee) for name, knee in KNEES.items()}
        yield rows, starts, {**compressed, "position": position, "gaps": gaps}
