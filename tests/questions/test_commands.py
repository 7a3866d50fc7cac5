"""compare, plan and the audit's further questions, on planted tables and logs."""

import numpy as np
import pandas as pd
import pytest
from typer.testing import CliRunner

from calibration_questions import planted_columns
from gazeleak import api
from gazeleak.cli import app
from gazeleak.io.errors import InputError
from gazeleak.questions.traits import read_trait
from gazeleak.table.data import from_arrays, prepare

PEOPLE, EACH = 24, 24
WHO = np.repeat(np.arange(PEOPLE), EACH)


def run(*words):
    result = CliRunner().invoke(app, list(map(str, words)), catch_exceptions=False)
    return result.exit_code, " ".join(result.output.split())


def table(leak, seed=0):
    rng = np.random.default_rng(seed)
    values = rng.normal(size=(len(WHO), 4)) + leak * rng.normal(size=(PEOPLE, 4))[WHO]
    return pd.DataFrame(values, columns=list("abcd")).assign(person=[f"p{n}" for n in WHO])


def saved(folder, **tables):
    for name, each in tables.items():
        each.to_csv(folder / f"{name}.csv", index=False)
    return [folder / f"{name}.csv" for name in tables]


def test_a_release_that_leaks_more_is_worse_and_the_reverse_is_not(tmp_path):
    old, new = saved(tmp_path, old=table(0.3).assign(z=0.5), new=table(1.5)[:-EACH])
    status, said = run(
        "compare", old, new, "--margin", 0.02, "--out", tmp_path / "o", "--exclude", "z"
    )
    assert status == 3
    assert "WORSE" in said
    assert "only one of the two are left out (1)" in said
    row = pd.read_csv(tmp_path / "o" / "comparison.csv").iloc[0]
    assert row["low"] < row["value"] == pytest.approx(row["new"] - row["old"])
    assert row["n_people"] == PEOPLE - 1
    assert api.compare(new, old, margin=0.02).outcome == "no worse"


def test_the_same_arrays_are_no_worse():
    values = table(1)[list("abcd")].to_numpy()
    result = api.compare(values, values, WHO, margin=0.02)
    assert (result.outcome, result.value) == ("no worse", 0)


def test_a_new_id_column_withholds_a_pass(tmp_path):
    old, new = saved(tmp_path, old=table(0.3), new=table(0.3).assign(device_id=WHO))
    result = api.compare(old, new, margin=0.05)
    assert result.outcome == "undecided"
    assert "--include" in result.table["doubt"][0]


def test_releases_of_other_people_are_refused(tmp_path):
    other = table(1).assign(person=lambda t: t["person"].str.upper())
    status, said = run(
        "compare", *saved(tmp_path, a=table(1), b=other), "--margin", 0.02, "--out", tmp_path / "o"
    )
    assert status == 2
    assert "differ only in case" in said


def test_three_planted_columns_come_first_and_their_removal_is_checked():
    values, who, planted = planted_columns(0, people=12, each=60)
    result = api.audit(values, who, explain=True)
    first = result.columns[:3]
    assert set(first["column"]) == {f"column {n}" for n in planted}
    assert set(result.columns.query("removed == 'yes'")["column"]) == set(first["column"])
    assert first["removed_value"][0] < 0.13 < 0.17 < result.verdict.value


def test_every_answer_reaches_the_files_the_page_and_the_terminal(tmp_path):
    rows = table(1).assign(
        gender=np.where(WHO % 2, "F", "m"), age=20 + WHO * 7 % 30, ipd=60 + WHO % 7
    )
    rows["a"] += 4 * (WHO % 2)
    (path,) = saved(tmp_path, rows=rows)
    asked = (
        "--attribute",
        "Gender",
        "--attribute",
        "age",
        "--group",
        "pair=b,c",
        "--population",
        500,
    )
    status, said = run("audit", path, "--out", tmp_path / "o", *asked)
    assert status == 0
    traits = (
        pd.read_csv(tmp_path / "o" / "attributes.csv")
        .query("attacker == 'highest'")
        .set_index("attribute")
    )
    assert traits["p_value"]["gender"] < 0.01 < 0.05 < traits["p_value"]["age"]
    assert traits.loc["gender", ["metric", "chance"]].tolist() == ["balanced", 0.5]
    assert set(pd.read_csv(tmp_path / "o" / "columns.csv")["column"]) == {"pair", "a", "d", "ipd"}
    curves = pd.read_csv(tmp_path / "o" / "curves.csv").set_index("x")
    assert curves.query("curve == 'projected'")["value"].is_monotonic_decreasing
    assert curves.query("curve == 'observed'").index.tolist() == [1, 2, 4]
    page = (tmp_path / "o" / "report.html").read_text()
    for words in (
        "Among 500 people",
        "by simulation only",
        "equal-error rate",
        "as an age is: «ipd»",
        "It can be inferred",
    ):
        assert words in said
        assert words in page
    assert page.count("<img") == 6


def test_a_population_beyond_fifty_galleries_is_refused_at_once():
    with pytest.raises(InputError, match="1,200, which is 50 times"):
        api.audit(np.zeros((len(WHO), 2)), WHO, population=1201)


def test_a_few_people_with_many_rows_bring_the_advice_to_use_attribute():
    labels = {"person": WHO % 2, "session": None, "recording": None, "frame": None}
    values = np.column_stack([table(1)["a"], np.arange(len(WHO)) == 3])
    (note,) = prepare(from_arrays(values, labels, False)).notes
    assert "the group with --attribute" in note


@pytest.mark.parametrize(
    ("cells", "expected"),
    [
        (["1", "2.0", "2"] * 4, {"1", "2"}),
        ([" F", "m", "f", "NA", "M", "x"] * 2, {"f", "m"}),
        ([f"{n},5" for n in range(12)], {n + 0.5 for n in range(12)}),
    ],
)
def test_a_trait_as_people_type_it(cells, expected):
    people = pd.Series(list("abcdefghijkl"))
    assert set(read_trait("t", pd.Series(cells, people), people, False).values) == expected


def test_a_trait_that_changes_within_a_person_is_refused():
    people = pd.Series(list("abcdefghijkl") * 2)
    with pytest.raises(InputError, match="differs between the rows of a"):
        read_trait("t", pd.Series(["x"] * 12 + ["y"] * 12, people), people, False)


def test_plan_prints_the_number_of_the_python_call():
    status, said = run("plan", "--budget", 0.2, "--expected", 0.1)
    assert status == 0
    assert said.startswith(f"Record {api.plan(0.2, 0.1).people} people.")
    assert run("plan", "--budget", 20, "--expected", 10)[0] == 2


@pytest.mark.slow
def test_logs_that_differ_only_in_their_blinks_are_explained_and_compared(tmp_path):
    rng, time, rows = np.random.default_rng(0), np.arange(600) / 60, []
    for person, day, release in np.ndindex(10, 2, 2):
        log = pd.DataFrame(rng.normal(0, 0.5, (600, 2)).cumsum(axis=0), columns=["yaw", "pitch"])
        log[(np.arange(600) % 30 <= person) & bool(release)] = np.nan
        log.assign(time=time).to_csv(tmp_path / f"{person}{day}{release}.csv", index=False)
        rows.append([f"{person}{day}{release}.csv", person, day, release, person > 4])
    listed = pd.DataFrame(rows, columns=["path", "person", "session", "release", "blinker"])
    old, new = saved(
        tmp_path, **{f"r{n}": part.drop(columns="release") for n, part in listed.groupby("release")}
    )
    options = {"seconds": 1, "protocol": "cross_session"}
    result = api.audit_recordings(new, explain=True, attributes="blinker", **options)
    assert result.columns.loc[0, ["column", "removed"]].tolist() == ["blinks", "yes"]
    assert result.columns["removed_value"][0] < 0.3 < 0.8 < result.verdict.value
    assert result.attributes["value"].iloc[-1] > 0.8
    assert api.compare(old, new, margin=0.1, **options).outcome == "worse"
