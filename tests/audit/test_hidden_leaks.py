"""Tables that hide a person from simple attackers. Each must be over a budget of 20%."""

import numpy as np
import pytest
from scipy.signal import lfilter

from panels import rates, verdict
from planted import gallery

PEOPLE = 16
LEAKS = {}


def leak(attacker, window=1, tokens=0, frames=50):
    """`attacker` is the one that was made for it. A leak is given the people and their sessions."""

    def register(make):
        LEAKS[make.__name__] = make, attacker, window, tokens, frames

    return register


def noise(rng, who, width):
    return rng.standard_normal((len(who), width))


@leak("autoregressive", window=25, frames=100)
def rhythm(rng, who, _):
    rho = rng.uniform(-0.8, 0.8, (PEOPLE, 4))
    return np.vstack(
        [
            np.column_stack(
                [lfilter([(1 - r * r) ** 0.5], [1, -r], rng.normal(size=200)) for r in own]
            )
            for own in rho
        ]
    )


@leak("transitions", window=25, tokens=1, frames=100)
def order_of_tokens(rng, who, _):
    """Most tokens are the one before plus a step, which the person and an earlier token set."""
    tokens, steps = rng.integers(0, 4, len(who)), rng.integers(0, 4, (PEOPLE, 4))
    for row in np.flatnonzero(rng.random(len(who)) < 0.8):
        tokens[row] = (tokens[row - 1] + steps[who[row], tokens[row - 2]]) % 4
    return tokens[:, None]


@leak("sequence", window=25, frames=100)
def lag_between_columns(rng, who, _):
    values = noise(rng, who, 6)
    values[:, 1] = values[np.arange(len(who)) - 1 - who % 8, 2 + who // 8] + 0.3 * values[:, 1]
    return values / values.std(axis=0)


@leak("sequence", window=25)
def spread(rng, who, _):
    return noise(rng, who, 40) * rng.uniform(0.7, 1.4, (PEOPLE, 40))[who]


@leak("projected")
def wearing_drowns_the_person(rng, who, when):
    values = noise(rng, who, 24) + rng.normal(size=(PEOPLE, 24))[who]
    values[:, :3] += 12 * rng.normal(size=(PEOPLE, 2, 3))[who, when]
    return values @ np.linalg.qr(rng.normal(size=(24, 24)))[0]


@leak("adaptive")
def new_firmware(rng, who, when):
    own = noise(rng, who, 12) + rng.normal(size=(PEOPLE, 12))[who]
    return own * (1 + 4 * when[:, None]) + 40 * when[:, None]


@leak("screened", frames=16)
def two_of_many_columns(rng, who, _):
    values = noise(rng, who, 600)
    values[:, [7, 301]] += 8 * np.column_stack([who % 4, who // 4])
    return values


@leak("screened")
def strays_in_the_leaking_column(rng, who, _):
    values = noise(rng, who, 8)
    values[:, 0] = np.where(rng.random(len(who)) < 0.1, -9999, 60 + who + 0.1 * values[:, 0])
    return values


@leak("screened")
def only_the_strays_leak(rng, who, _):
    values = noise(rng, who, 8)
    values[:, 0] += (rng.random(len(who)) < 0.6) * 1e9 * (1 + who)
    return values


@leak("screened")
def length_of_the_vector(rng, who, _):
    values = noise(rng, who, 64)
    return values / np.linalg.norm(values, axis=1, keepdims=True) * (1 + who[:, None] / 100)


@leak("screened")
def ratio_of_two_columns(rng, who, _):
    values, turn = noise(rng, who, 40), np.pi * who / PEOPLE
    values[:, :2] = values[:, [0]] * np.column_stack([np.cos(turn), np.sin(turn)])
    return values


@leak("screened")
def last_digits(rng, who, _):
    values = noise(rng, who, 8)
    values[:, 0] = np.rint(5 * values[:, 0]) + who * 1e-6
    return values


@leak("screened", tokens=6, frames=100)
def secret_shared_by_two_tokens(rng, who, _):
    tokens = rng.integers(0, PEOPLE, (len(who), 6))
    tokens[:, 4] = (who - tokens[:, 1]) % PEOPLE
    return tokens


@leak("screened", window=25, frames=100)
def one_row_in_ten(rng, who, _):
    values = noise(rng, who, 8)
    values[:, 0] = np.where(rng.random(len(who)) < 0.1, 4 + who / 10, values[:, 0])
    return values


@pytest.mark.parametrize("name", LEAKS)
def test_a_hidden_leak_is_over_the_budget(name):
    make, attacker, window, tokens, frames = LEAKS[name]
    samples = gallery(PEOPLE, sessions=2, frames=frames)
    who, when = (samples[level].str[1:].astype(int).to_numpy() for level in ("person", "session"))
    values = make(np.random.default_rng(0), who, when)
    found = rates(samples, values, "cross_session_rotated", window, tokens)
    assert found[attacker].value > 0.45, {
        name: round(rate.value, 2) for name, rate in found.items()
    }
    assert verdict(found).outcome == "over"
