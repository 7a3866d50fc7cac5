import sys

import numpy as np
import pandas as pd
import pytest
from typer.testing import CliRunner

from gazeleak.api import InputError, audit
from gazeleak.cli import app
from gazeleak.io.results import read_csv, write_csv
from gazeleak.table import auditing
from gazeleak.table.auditing import Options, audit_data
from gazeleak.table.background import with_background
from gazeleak.table.columns import Choice, read_data
from gazeleak.table.data import from_arrays
from panels import CONFIG
from planted import clusters, gallery

EVIL = "=1+<script>"
DIGITS = """
def fit(windows, people):
    own = [windows[people == person, 0, -1][0] % 100 for person in range(people.max() + 1)]
    return lambda windows: windows[:, 0, -1:] % 100 == own
"""


@pytest.fixture(autouse=True)
def small_probes(monkeypatch):
    """The command takes no config, and its full-size MLP and forest would take most of the time."""
    monkeypatch.setattr(auditing, "load_config", lambda _: CONFIG)


def command(tmp_path, samples, values, *options, name="mine", charset="utf-8"):
    table = samples.drop(columns="sample_id").join(pd.DataFrame(values).add_prefix("e"))
    table.to_csv(path := tmp_path / f"{name}.csv", index=False)
    arguments = ["audit", str(path), "--out", str(tmp_path / "out"), *options]
    return CliRunner(charset=charset).invoke(app, arguments)


def test_a_signal_in_sessions_alone_is_over_under_blocks_and_at_chance_across_them(tmp_path):
    samples = gallery(10, sessions=2, frames=24).replace({"person": {"p0": EVIL}})
    values = clusters(samples, ["person", "session"], 8, 3.0)
    result = command(tmp_path, samples, values, "--budget", "0.3", "--window", "3", name=EVIL)
    said = " ".join(result.output.split())
    assert result.exit_code == 3
    assert "numbers: e0, e1" in said
    assert "OVER the budget of 30.0%. From 3 samples, tested on the same recording" in said
    assert ("one of 10 people" in said, "Guessing gives 10.0%" in said) == (True, True)
    page = (tmp_path / "out" / "report.html").read_text()
    assert "Recordings were told apart" in page
    assert "<script>" not in page
    rows = pd.read_csv(tmp_path / "out" / "leakage.csv").query("attacker == 'strongest'")
    rows = rows.query("metric == 'top1' and window == 1").set_index("protocol")
    assert rows.loc["blocks", "value"] > 0.9
    assert rows.loc["cross_session", "p_value"] > 0.05
    assert set(rows["surface"]) == {f"'{EVIL}"}
    assert f"'{EVIL}" in set(pd.read_csv(tmp_path / "out" / "curves.csv")["person"])


@pytest.mark.parametrize(
    ("people", "status", "words"), [(30, 0, "UNDER the budget"), (6, 4, "people like these")]
)
def test_noise_is_under_a_budget_only_with_enough_people(tmp_path, people, status, words):
    samples = gallery(people, frames=16)
    result = command(tmp_path, samples, clusters(samples, "person", 3, 0.0), "--budget", "0.35")
    assert (result.exit_code, words in " ".join(result.output.split())) == (status, True)


@pytest.mark.parametrize("name", ["time", "saccade_path"])
def test_a_pass_does_not_rest_on_a_column_that_was_dropped_unasked(tmp_path, name):
    samples = gallery(20, frames=8)
    values = clusters(samples, "person", 2, 0.0)
    samples[name] = 6000 + 7 * samples["person"].str[1:].astype(int)
    result = command(tmp_path, samples, values, "--budget", "0.4")
    said = " ".join(result.output.split())
    assert (result.exit_code, f"clocks ({name}); name those" in said) == (4, True)
    for option, outcome in (("include", "over"), ("exclude", "under")):
        data = read_data(tmp_path / "mine.csv", Choice(**{option: [name]}))
        assert audit_data(data, "", Options(0.4), "").verdict.outcome == outcome


def test_a_leak_in_the_middle_recordings_is_found_and_strays_get_a_note():
    samples = gallery(12, recordings=4, frames=8)
    values = clusters(samples, "person", 6, 9.0)
    is_outer = samples["recording"].isin(["r0", "r3"])
    values[is_outer] = clusters(samples, "person", 6, 0.0)[is_outer]
    values[5, 2] = 3.4e38
    result = audit(values, samples["person"], recording=samples["recording"], budget=0.2)
    assert result.verdict.outcome == "over"
    assert result.notes["text"].str.contains("Stray values.*column 2").any()


@pytest.mark.parametrize("scale", [1e-300, 1e300])
def test_the_unit_of_the_values_changes_nothing(scale):
    samples = gallery(6, frames=12)
    values = clusters(samples, "person", 4, 9.0).astype(float)
    assert audit(scale * values, samples["person"]).verdict.value == 1


def test_a_background_and_an_attacker_of_ones_own_join_the_audit(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    (tmp_path / "digits.py").write_text(DIGITS)
    samples = gallery(14, frames=8)
    who = samples["person"].str[1:].astype(int)
    table = samples.drop(columns="sample_id").assign(aoi=np.where(who < 10, "door", "wall"))
    table["x"] = np.random.default_rng(0).integers(0, 10**6, len(who)) * 100 + who
    table[who < 10].to_csv("mine.csv", index=False)
    others = table[who >= 9].replace({"person": {"p9": "P9"}})
    others[others.columns[::-1]].to_csv("others.csv", index=False, sep=";")
    arguments = ["audit", "mine.csv", "--out", "out", "--background", "others.csv"]
    result = CliRunner().invoke(app, [*arguments, "--attacker", "digits:fit", "--budget", "0.3"])
    sys.modules.pop("digits")
    said = " ".join(result.output.split())
    assert (result.exit_code, "That attack is the attacker digits:fit" in said) == (3, True)
    assert "since the gallery has them too: «P9»" in said
    rows = read_csv(tmp_path / "out" / "leakage.csv").query("attacker == 'background'")
    assert set(rows["n_people"]) == {10}
    others.drop(columns="x").to_csv("others.csv", index=False)
    assert "lacks the audited columns x" in CliRunner().invoke(app, arguments).output


def test_a_backgrounds_tokens_mean_what_the_gallerys_do():
    labels = dict.fromkeys(["session", "recording", "frame"])
    ours = from_arrays(["b", "d"], {"person": ["p", "q"], **labels}, True)
    theirs = from_arrays(["d", "a", "b"], {"person": ["r", "r", "s"], **labels}, True)
    assert with_background(ours, theirs).values.ravel().tolist() == [0, 1, 1, 2, 0]


def test_a_terminal_without_the_letters_of_a_name_still_gets_the_verdict(tmp_path):
    samples = gallery(6, frames=12).replace({"person": {"p0": "Zoë", "p1": "zoë"}})
    values = clusters(samples, "person", 3, 9.0)
    result = command(tmp_path, samples, values, "--budget", "0.3", charset="ascii")
    assert (result.exit_code, "Zo\\xeb" in result.output) == (3, True)


@pytest.mark.parametrize(
    ("options", "words"),
    [
        (["--budget", "0.25"], "not between chance, which is 0.25"),
        (["--budget", "10"], "not between chance"),
        (["--protocol", "cross_sesion"], "nearest is 'cross_session'"),
        (["--protocol", "cross_session"], "two known sessions"),
        (["--window", "9"], "fewer than 9 evaluation samples"),
        (["--attacker", "knn"], "module:function"),
        (["--attacker", "absent:fit"], "ModuleNotFound"),
        (["--categorical", "nothing"], "matches 'nothing'"),
    ],
)
def test_what_cannot_be_judged_is_refused(tmp_path, options, words):
    samples = gallery(4, frames=8)
    (tmp_path / "out").mkdir()
    (tmp_path / "out" / "report.html").write_text("an earlier verdict")
    result = command(tmp_path, samples, clusters(samples, "person", 2, 9.0), *options)
    assert (result.exit_code, words in result.output) == (2, True)
    assert not (tmp_path / "out" / "report.html").exists()


def test_the_call_on_arrays_is_the_command_and_tokens_have_no_size(tmp_path):
    samples = gallery(6, frames=24)
    rng = np.random.default_rng(0)
    tokens = 6 * rng.integers(0, 2, 144) + samples["person"].str[1].astype(int).to_numpy()
    assert command(tmp_path, samples, 1000 * tokens, "--categorical").exit_code == 0
    labels = {level: samples[level] for level in ("session", "recording", "frame")}
    result = audit(1000 * tokens, samples["person"], categorical=True, name="mine", **labels)
    stored = read_csv(tmp_path / "out" / "leakage.csv")
    np.testing.assert_allclose(result.leakage["value"], stored["value"], atol=1e-9)
    assert stored.query("attacker == 'linear' and metric == 'top1'")["value"].tolist() == [1, 1]


def test_a_protocol_with_too_few_people_does_not_hide_a_leak():
    samples = gallery(12, sessions=2, frames=8).query("session == 's0' or person in ['p0', 'p1']")
    values = clusters(samples, "person", 6, 9.0)
    verdict = audit(values, samples["person"], session=samples["session"], budget=0.2).verdict
    assert (verdict.outcome, verdict.protocol) == ("over", "blocks_rotated")


def test_gaps_that_identify_are_found_and_chance_follows_the_counts():
    samples = gallery(4, frames=64).query("person == 'p0' or frame < 16")
    values = clusters(samples, "person", 4, 0.0)
    values[np.arange(len(values)), samples["person"].str[1].astype(int)] = np.nan
    verdict = audit(values, samples["person"]).verdict
    assert (verdict.value, verdict.chance) == pytest.approx((1, 16 / 28))
    with pytest.raises(InputError, match=r"chance, which is 0\.5714"):
        audit(values, samples["person"], budget=0.5)


@pytest.mark.parametrize(
    ("values", "person", "words"),
    [
        ([1.0, 2.0], ["a"], "values has 2 rows"),
        (["x"], ["a"], "categorical=True"),
        ([1], [None], "missing"),
        ([[1], [1, 2]], "ab", "differ in length"),
        (np.ones((1, 20001)), ["a"], "limits"),
    ],
)
def test_bad_arrays_are_refused(values, person, words):
    with pytest.raises(InputError, match=words):
        audit(values, person)


def test_names_that_look_like_formulas_are_stored_as_text_and_read_back(tmp_path):
    table = pd.DataFrame({"surface": ["=A1", "'=A1", "-x", "007"], "value": [-1.5, 2, 3, 4]})
    write_csv(tmp_path / "t.csv", table)
    assert (tmp_path / "t.csv").read_text().split()[1:4] == ["'=A1,-1.5", "''=A1,2", "'-x,3"]
    pd.testing.assert_frame_equal(read_csv(tmp_path / "t.csv"), table)
