from base64 import b64encode

import numpy as np
import pandas as pd
import pytest
from scipy import stats

from gazeleak.audit.statistics.highest import Rate, highest
from gazeleak.audit.statistics.intervals import over_people, permutation_p
from gazeleak.audit.verdict import judge, people_needed
from planted import rate_of


def outcome(defaults, *rates, budget=0.2):
    verdict = judge(rates, budget, defaults.statistics, "--")
    return verdict.outcome, verdict.doubt


def test_only_the_low_end_is_corrected_for_the_attacks_tried(defaults):
    """With people who are always or never named, both ends are Clopper and Pearson's."""
    rates = [rate_of([1] * hits + [0] * (40 - hits), attacker=str(hits)) for hits in range(7, 17)]
    top = highest(rates, defaults.statistics.model_copy(update={"draws": 100_000}))
    assert (top.best.name, top.tried) == ("16", 10)
    assert top.low == pytest.approx(stats.beta.ppf(0.025 / 10, 16, 25), abs=0.005)
    assert top.high == pytest.approx(stats.beta.ppf(0.975, 17, 24), abs=0.005)


def test_the_high_end_may_belong_to_an_attack_with_a_lower_rate(defaults):
    steady, uneven = rate_of([0.11] * 60), rate_of([1] * 6 + [0] * 54, attacker="knn")
    assert outcome(defaults, steady)[0] == "under"
    assert outcome(defaults, steady, uneven)[0] == "undecided"


def test_the_p_value_permutes_the_maximum(defaults):
    """Of the six orders of three people, the first attack fits one and the second another."""
    right, swapped = np.eye(3) / 3, np.eye(3)[[1, 0, 2]] / 3
    found = [permutation_p(c, defaults.statistics, False) for c in ([right], [right, swapped])]
    assert found == pytest.approx([1 / 6, 2 / 6], abs=0.015)


def test_a_paired_test_draws_every_way_to_swap_pairs_alike(defaults):
    """Four people can swap in pairs in ten ways, one of which is not to swap."""
    found = permutation_p([np.eye(4) / 4], defaults.statistics, paired=True)
    assert found == pytest.approx(1 / 10, abs=0.01)


def test_the_people_needed_would_settle_the_budget(defaults):
    rates, settings = np.array([0.02, 0.04, 0.06, 0.08]), defaults.statistics
    top = highest([rate_of(rates)], settings)
    needed = people_needed(top, 0.1, settings)

    def high(count):
        return over_people(np.resize(rates, count), np.ones(count), settings)[1]

    assert high(round(0.8 * needed)) > 0.1 > high(round(1.2 * needed))
    assert people_needed(top, 0.0501, settings) is None


def flags(covered, total):
    return b64encode(np.packbits(np.arange(total) < covered).tobytes()).decode()


@pytest.mark.parametrize(
    ("changes", "words"),
    [
        ({}, ""),
        ({"found": 0.1}, "planted signal"),
        ({"n_present": 53}, ""),
        ({"n_present": 54}, "14 of the 54 people"),
        ({"n_samples": 100, "covered_samples": flags(75, 100)}, ""),
        ({"n_samples": 100, "covered_samples": flags(74, 100), "window": 5}, "shorten --window"),
        ({"chance": 0.2}, "chance reaches the budget"),
    ],
)
def test_a_pass_needs_attacks_that_work_and_cover_the_data(defaults, changes, words):
    found, doubt = outcome(defaults, rate_of([0] * 40, **changes))
    assert (found, words in doubt) == ("undecided" if words else "under", True)


def test_a_single_split_can_withhold_a_pass_and_never_gives_over(defaults):
    found, doubt = outcome(defaults, rate_of([0] * 40), rate_of([1] * 40, protocol="blocks"))
    assert (found, "100.0% under the single split of blocks" in doubt) == ("undecided", True)


def test_a_few_people_with_many_samples_cannot_hide_the_others(defaults):
    people = pd.DataFrame({"value": [0] * 60 + [1] * 40, "weight": [100] * 60 + [1] * 40})
    found, doubt = outcome(defaults, Rate(rate_of([0] * 100).about, people))
    assert (found, "40.0% if every person counts alike" in doubt) == ("undecided", True)


@pytest.mark.parametrize("paired", [False, True])
def test_renumbering_people_changes_no_draw_even_where_they_tie(defaults, paired):
    rng = np.random.default_rng(0)
    for people in [5, 6, 9, 14] * 5:
        named = rng.permutation(people) if people % 2 else rng.integers(people, size=people)
        confusion, order = np.eye(people)[named] / people, rng.permutation(people)
        sides = confusion, confusion[np.ix_(order, order)]
        settings = defaults.statistics.model_copy(update={"draws": 1000})
        assert len({permutation_p([side], settings, paired) for side in sides}) == 1
        assert len({over_people(people * np.diag(s), s.sum(axis=1), settings) for s in sides}) == 1
