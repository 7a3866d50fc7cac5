"""A small benchmarks/calibration.py. Each bound allows for sampling at the 99.9% level."""

import pytest
from scipy import stats

from calibration import WORLDS, audits, coverage_cells

COUNT = 100


def at_most(rate, count=COUNT):
    return stats.binom.ppf(0.999, count, rate) / count


def test_intervals_cover_and_budgets_do_not_pass_wrongly():
    for cell in coverage_cells(COUNT):
        assert 1 - cell["covered"] <= at_most(0.10), cell
        assert cell["passed_wrongly"] <= at_most(0.05), cell


@pytest.mark.parametrize("world", WORLDS[5:7], ids=repr)
def test_the_whole_panel_raises_no_false_alarm(world):
    shares = audits(world, 6)
    assert list(shares.index) == [1, 16]
    assert shares["over"].max() <= at_most(0.05, 6)
    assert shares["significant"].max() <= at_most(0.08, 6)


@pytest.mark.parametrize("world", [world for world in WORLDS if world.leaks], ids=repr)
def test_what_was_planted_is_found(world):
    assert audits(world, 2).loc[1, ["over", "significant"]].min() == 1
