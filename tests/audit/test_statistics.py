import numpy as np
import pytest
from scipy import stats
from sklearn.metrics import top_k_accuracy_score

from gazeleak.audit.statistics import intervals
from gazeleak.audit.statistics.equivalence import compare_attacks, tost
from gazeleak.audit.statistics.leakage import leakage_table
from gazeleak.audit.statistics.metrics import top_k_credit
from planted import scores_of


def test_a_hand_worked_table(defaults):
    people = [0, 0, 0, 0, 3, 3]
    scores = scores_of(people, [[0, 0, 0, 0, 0, 3], [0, 0, 3, 3, 0, 3]])
    table = leakage_table([scores], defaults.statistics).set_index("metric")
    assert list(table.index) == ["top1", "balanced", "bits"]  # top-5 of two people is no test
    top1, balanced = table.loc["top1"], table.loc["balanced"]
    assert top1["value"] == pytest.approx((5 / 6 + 3 / 6) / 2)
    assert top1["chance"] == pytest.approx(4 / 6)
    assert (top1["seed_low"], top1["seed_high"]) == pytest.approx((3 / 6, 5 / 6))
    assert top1["sd"] == pytest.approx(np.sqrt(2) / 6)
    assert (top1["n_people"], top1["n_evaluated"], top1["n_seeds"]) == (2, 6, 2)
    assert (balanced["value"], balanced["chance"]) == pytest.approx(((0.75 + 0.5) / 2, 0.5))


def test_top_k_is_scikit_learns_and_shares_ties():
    rng = np.random.default_rng(0)
    scores, labels = rng.random((200, 9)), rng.integers(9, size=200)
    for k in (1, 5):
        expected = top_k_accuracy_score(labels, scores, k=k)
        assert top_k_credit(scores, k)[np.arange(200), labels].mean() == pytest.approx(expected)
    assert top_k_credit(np.array([[3.0, 1, 1, 0]]), 2).tolist() == [[1, 0.5, 0.5, 0]]


def test_with_all_or_nothing_people_the_interval_is_clopper_pearsons(defaults):
    for identified in (0, 9, 36):
        rates = (np.arange(36) < identified).astype(float)
        expected = stats.binomtest(identified, 36).proportion_ci()
        assert intervals.over_people(rates, np.ones(36), defaults.statistics) == pytest.approx(
            expected, abs=0.006
        )


@pytest.mark.parametrize("people", [8, 36])
@pytest.mark.parametrize("rate", [0.05, 0.6, 0.99])
def test_the_interval_covers_the_population_mean(defaults, people, rate):
    rng, trials = np.random.default_rng(0), 300
    settings = defaults.statistics.model_copy(update={"draws": 1000})
    covered = 0
    for _ in range(trials):
        observed = rng.binomial(25, rng.beta(rate, 1 - rate, people)) / 25
        low, high = intervals.over_people(observed, np.ones(people), settings)
        covered += low <= rate <= high
    assert covered >= stats.binom.ppf(0.001, trials, 0.95)


def test_more_frames_of_the_same_people_do_not_narrow_the_interval(defaults):
    few, many = (
        leakage_table([scores_of([0, 1, 2] * n, [[0, 1, 0] * n])], defaults.statistics).iloc[0]
        for n in (2, 200)
    )
    columns = ["low", "high", "p_value"]
    assert few[columns].tolist() == pytest.approx(many[columns].tolist())


def test_p_values_permute_people_and_holm_corrects_across_surfaces(defaults):
    people = [0, 1, 2, 3] * 50
    attacks = [scores_of(people, [people], "perfect"), scores_of(people, [[0] * 200], "blind")]
    table = leakage_table(attacks, defaults.statistics).query("metric == 'top1'")
    assert table["p_value"].tolist() == pytest.approx([1 / 24, 1], abs=0.006)  # one of 4! orders
    assert table["p_holm"].tolist() == pytest.approx([2 / 24, 1], abs=0.012)


def test_the_error_interval_is_students_for_equal_counts():
    means = np.array([3.0, 4.5, 5.0, 7.0])
    expected = stats.ttest_1samp(means, 0).confidence_interval()
    assert intervals.mean_over_people(means, np.ones(4)) == pytest.approx(expected)


@pytest.mark.parametrize(("shift", "equivalent"), [(0.01, "yes"), (0.048, "no")])
def test_tost_is_two_one_sided_t_tests(shift, equivalent):
    reference = np.linspace(0.5, 0.9, 12)
    gaps = shift + 0.02 * np.sin(np.arange(12))
    above = stats.ttest_1samp(gaps, -0.05, alternative="greater").pvalue
    below = stats.ttest_1samp(gaps, 0.05, alternative="less").pvalue
    result = tost(reference, reference - gaps, 0.05)
    assert result["p_value"] == pytest.approx(max(above, below))
    expected = stats.ttest_1samp(gaps, 0).confidence_interval(0.9)
    assert (result["tost_low"], result["tost_high"]) == pytest.approx(expected)
    assert result["equivalent"] == equivalent


def test_the_difference_pairs_people_and_never_claims_certainty(defaults):
    people = [0, 0, 1, 1, 2, 2]
    perfect, worse = scores_of(people, [people], "crop"), scores_of(people, [[0, 0, 1, 0, 0, 0]])
    (row,) = compare_attacks(perfect, worse, "person", defaults.statistics)
    assert (row["reference"], row["value"]) == ("crop", pytest.approx((0 + 0.5 + 1) / 3))
    (same,) = compare_attacks(perfect, perfect, "person", defaults.statistics)
    assert same["low"] < -0.5 < 0.5 < same["high"]
    assert same["equivalent"] == "unknown"


def test_with_unequal_people_the_difference_is_that_of_the_rates_shown(defaults):
    people = [0] * 8 + [1, 2]
    perfect, worse = scores_of(people, [people], "crop"), scores_of(people, [[1] * 4 + people[4:]])
    (row,) = compare_attacks(perfect, worse, "person", defaults.statistics)
    assert row["value"] == pytest.approx(0.4)
    assert (row["tost_low"] + row["tost_high"]) / 2 == pytest.approx(0.4)
