import numpy as np
import pandas as pd
import pytest

from gazeleak.defences.choice import choice_table, halves
from gazeleak.defences.frontier import Measured
from gazeleak.report.defence_displays import choice_text
from planted import rate_of

PEOPLE = list(range(200))
CHOOSING, REPORTED = halves(PEOPLE, 0)
ROW = {
    **{
        "surface": "gaze",
        "window": 1,
        "protocol": "blocks_rotated",
        "attacker": "mlp",
        "chance": 0.005,
    },
    **{"utility_metric": "angular_error", "delay": 0, "setting": "so much", "reads": "gaze"},
    **{"shared_recording": "yes", "shared_session": "yes", "identity": "person", "synthetic": "no"},
}


def point(name, rate, error, on_others=None, enrolled_on="same", **changes):
    rates = pd.Series(rate, PEOPLE, float).mask(np.isin(PEOPLE, REPORTED), on_others or rate)
    row = {**ROW, "defence": name, "strength": float(name != "bare"), "enrolled_on": enrolled_on}
    utility = pd.DataFrame({"value": error, "baseline": 9.0, "weight": 1.0}, index=PEOPLE)
    attack = rate_of(rates, **row | changes)
    return Measured(attack.about, 1, [], [attack], utility)


def chosen(defaults, budget, *points):
    (row,) = choice_table(points, {"gaze": budget}, 0, defaults.statistics).to_dict("records")
    return row


def test_the_halves_share_nobody():
    assert sorted(CHOOSING + REPORTED) == PEOPLE
    assert len(CHOOSING) == 100


@pytest.mark.parametrize(
    ("budget", "defence", "outcome"),
    [
        (0.95, "none", "under"),
        (0.6, "cheap", "under"),
        (0.51, "dear", "under"),  # cheap's rate is under it, but not its interval
        (0.11, "dear", "undecided"),
        (0.05, None, "none"),
    ],
)
def test_the_cheapest_that_meets_the_budget_is_named(defaults, budget, defence, outcome):
    points = [point("bare", 0.8, 2), point("dear", 0.1, 5), point("cheap", 0.5, 1.9)]
    row = chosen(defaults, budget, *points)
    assert (row["defence"] if defence else None, row["outcome"]) == (defence, outcome)
    assert ("that meets" in choice_text(row)) == (outcome == "under")


def test_the_reported_people_have_no_say_in_the_choice(defaults):
    points = [point("bare", 0.8, 2), point("lucky", 0.1, 3, on_others=0.7)]
    row = chosen(defaults, 0.3, *points, point("unlucky", 0.7, 2.5, on_others=0.1))
    assert (row["defence"], row["outcome"]) == ("lucky", "over")
    assert (row["value"], row["utility"], row["undefended_utility"]) == pytest.approx((0.7, 3, 2))


def test_a_setting_must_stand_up_to_both_attackers_and_a_control_is_none(defaults):
    turned = point("turned", 0.01, 2, enrolled_on="clean"), point("turned", 0.8, 2)
    row = chosen(defaults, 0.3, point("bare", 0.8, 2), *turned, point("person_key_alone", 0, 1))
    assert row["outcome"] == "none"


def test_no_defence_is_judged_on_everyone(defaults):
    row = chosen(defaults, 0.3, point("bare", 0.1, 2, on_others=0.2), point("dear", 0.0, 5))
    assert (row["defence"], row["outcome"], row["n_reported"]) == ("none", "under", 200)
    assert row["value"] == pytest.approx(0.15)
    assert "On all 200 people" in choice_text(row)


def test_a_defence_passes_only_as_an_audit_would(defaults):
    row = chosen(defaults, 0.3, point("bare", 0.8, 2), point("dear", 0.0, 5, found=0.1))
    assert (row["defence"], row["outcome"]) == ("dear", "undecided")
    assert "no attacker found the planted signal" in choice_text(row)


def test_more_accuracy_is_cheaper(defaults):
    points = [(name, 0.1, accuracy) for name, accuracy in (("poor", 0.3), ("good", 0.8))]
    points = [point(*p, utility_metric="top1") for p in [("bare", 0.8, 0.9), *points]]
    assert chosen(defaults, 0.3, *points)["defence"] == "good"


def test_a_rotation_is_never_the_cure(defaults):
    row = chosen(defaults, 0.3, point("bare", 0.8, 2), point("rotation", 0.1, 2))
    assert row["outcome"] == "none"


@pytest.mark.parametrize(("name", "outcome"), [("erasure", "over"), ("person_key", "under")])
def test_no_defence_must_stand_up_to_what_an_attacker_can_apply(defaults, name, outcome):
    row = chosen(defaults, 0.3, point("bare", 0.1, 2), point(name, 0.6, 3))
    assert (row["defence"], row["strength"], row["outcome"]) == ("none", 0, outcome)
    assert row["reads"] == ("gaze after erasure" if outcome == "over" else "gaze")
