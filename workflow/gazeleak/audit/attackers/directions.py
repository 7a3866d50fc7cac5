"""Where, among the many values of a window, people differ in how those values vary."""

from collections.abc import Callable, Iterator

import numpy as np

from gazeleak.arrays import FloatArray, IntArray
from gazeleak.audit.attackers.known import Known, Seen, best_first, between_share
from gazeleak.audit.windowing import runs_of

MOST_COLUMNS = 256
LAGS = (0, 1, 2)
SHRINKAGE = 0.01

Channels = Callable[[Seen], FloatArray]  # windows as (n, window, channels), each centred on itself


def centred(windows: FloatArray) -> FloatArray:
    """A window's mean is the other attackers' matter, and often only its session's."""
    return np.asarray(windows - windows.mean(axis=1, keepdims=True))


def by_person(windows: FloatArray, people: IntArray) -> Iterator[FloatArray]:
    order = np.argsort(people, kind="stable")
    return (windows[order[run]] for run in runs_of(people[order]))


def telling_columns(known: Known) -> IntArray:
    """All columns; of a wide surface, those whose spread or smoothness differs most by person."""
    windows, people = known.enrolled.seen.features, known.enrolled.people
    if windows.shape[2] <= MOST_COLUMNS:
        return np.arange(windows.shape[2])
    spread = np.log(windows.var(axis=1) + 1e-6)
    roughness = np.log(np.square(np.diff(windows, axis=1)).mean(axis=1) + 1e-6) - spread
    merits = np.maximum(between_share(spread, people), between_share(roughness, people))
    return np.sort(best_first(merits, MOST_COLUMNS))


def telling_directions(known: Known) -> FloatArray:
    """Mixtures (columns, directions) of `telling_columns`, with the most telling first.

    They span the ways in which people's covariances, at each lag, depart from everyone's.
    """
    windows = centred(known.enrolled.seen.features[:, :, known.shared(telling_columns)])
    length, width = windows.shape[1:]

    def covariance(part: FloatArray, lag: int) -> FloatArray:
        late, early = (side.reshape(-1, width) for side in (part[:, lag:], part[:, : length - lag]))
        return np.asarray(late.T @ early / len(late))

    squares, axes = np.linalg.eigh(covariance(windows, 0).astype(np.float64))
    whiten = np.float32(axes / np.sqrt(squares.clip(min=0) + SHRINKAGE * squares.mean() + 1e-12))
    windows, departures = windows @ whiten, np.zeros((width, width))
    for lag in LAGS[:length]:
        usual = covariance(windows, lag)
        for own in by_person(windows, known.enrolled.people):
            departure = covariance(own, lag) - usual
            departures += len(own) * (departure @ departure.T + departure.T @ departure)
    return np.asarray(whiten @ np.linalg.eigh(departures)[1][:, ::-1], dtype=np.float32)


def few_channels(known: Known, count: int) -> Channels:
    """The columns themselves if there are at most `count`, and else the most telling directions."""
    if known.enrolled.seen.features.shape[2] <= count:
        return lambda seen: centred(seen.features)
    columns, axes = known.shared(telling_columns), known.shared(telling_directions)[:, :count]
    return lambda seen: centred(seen.features[:, :, columns] @ axes)


def telling_pairs(windows: FloatArray, people: IntArray, lags: int, count: int) -> IntArray:
    """The products of two channels whose mean over a window differs most by person.

    Each is a row (lag, later channel, earlier channel), ranked by its `between_share`.
    """
    length, width = windows.shape[1:]
    sums, squares, between = np.zeros((3, lags, width, width))
    for own in by_person(windows, people):
        for lag in range(lags):
            late, early = own[:, lag:], own[:, : length - lag]
            if length == 1:  # two products, in place of one for every sample
                total = late[:, 0].T @ early[:, 0]
                squares[lag] += np.square(late[:, 0].T) @ np.square(early[:, 0])
            else:
                products = late.transpose(0, 2, 1) @ early
                total = products.sum(axis=0)
                squares[lag] += np.einsum("nij,nij->ij", products, products)
            sums[lag] += total
            between[lag] += np.square(total) / len(own)
    usual = np.square(sums) / len(windows)
    shares = (between - usual) / (squares - usual + 1e-4 * usual + 1e-9)
    shares[0][np.tril_indices(width)] = -1  # at no lag, each pair stands twice
    shares[:, np.arange(width), np.arange(width)] = -1
    best = best_first(shares.ravel(), min(count, int(np.sum(shares >= 0))))
    return np.column_stack(np.unravel_index(best, shares.shape))
