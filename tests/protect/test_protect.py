"""`gazeleak protect` on logs in which people differ only by a small tremor."""

from types import SimpleNamespace

import numpy as np
import pandas as pd
import pytest
from typer.testing import CliRunner

from gazeleak import api
from gazeleak.audit.statistics.highest import Rate, highest
from gazeleak.cli import app
from gazeleak.config.filters import Chain, parse_chain
from gazeleak.config.load import load_config
from gazeleak.io.errors import InputError
from gazeleak.protect import families, learning, protecting
from gazeleak.protect.choosing import Setting, choose
from gazeleak.protect.costs import gaze_costs
from gazeleak.protect.logs import read_logs
from logs import QUICK, write_logs

# With gaze spread by 5 degrees, session:S moves each axis by S sqrt(1 + (0.1 x 5)^2), and the mean
# length of such a move is sqrt(pi / 2) times that, or 1.40 S. The search aims at 0.98 of its limit.
OFFSET_OF_ONE_DEGREE = pytest.approx(0.98 / 1.40, abs=0.09)


def offset_of(chain):
    return dict(chain.stages)["session"][0]


@pytest.fixture(scope="module", autouse=True)
def seeded_keys():
    """A filter's noise follows its key. Each drawn key is new, but every run draws alike."""
    rng = np.random.default_rng(0)
    seeded = SimpleNamespace(token_hex=lambda count: rng.bytes(count).hex())
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr("gazeleak.io.keys.secrets", seeded)
        yield


@pytest.fixture(scope="module")
def manifest(tmp_path_factory):
    folder = tmp_path_factory.mktemp("logs")
    (folder / "quick.yaml").write_text(QUICK)
    return write_logs(folder, range(16))


def protect(manifest, out, *words):
    usual = (
        "--seconds",
        1,
        "--protocol",
        "cross_session",
        "--configfile",
        manifest.parent / "quick.yaml",
    )
    return CliRunner().invoke(app, ["protect", *map(str, [manifest, "--out", out, *usual, *words])])


@pytest.fixture(scope="module")
def shipped(manifest, tmp_path_factory):
    out = tmp_path_factory.mktemp("shipped") / "out"
    result = protect(manifest, out, "--filter", "dead_zone:1.5", "--budget", 0.45)
    assert result.exit_code == 0, result.output
    return out


def test_the_filter_hides_the_tremor_and_keeps_every_row(manifest, shipped):
    verdict = pd.read_csv(shipped / "verdict.csv").iloc[0]
    assert verdict["unfiltered"] > 0.5 > 0.25 > verdict["value"]
    given, listed = pd.read_csv(manifest), pd.read_csv(shipped / "recordings.csv")
    pd.testing.assert_frame_equal(listed[["person", "session"]], given[["person", "session"]])
    errors = []
    for old, new in zip(given["path"], listed["path"], strict=True):
        before, after = pd.read_csv(manifest.parent / old), pd.read_csv(shipped / new)
        np.testing.assert_allclose(after["time"], before["time"], atol=1e-7)
        errors.append(np.hypot(after["yaw"] - before["yaw"], after["pitch"] - before["pitch"]))
    assert verdict["mean_error"] == pytest.approx(np.nanmean(errors), rel=0.01)
    attackers = set(pd.read_csv(shipped / "leakage.csv")["attacker"])
    assert {"dynamics", "from_denoised", "from_clean_logged", "from_heatmap"} <= attackers


@pytest.mark.slow
def test_the_key_stays_outside_and_a_second_run_resumes_with_it(manifest, shipped, monkeypatch):
    key = shipped.with_name("out.private") / "key"
    files = {path: path.read_bytes() for path in shipped.rglob("*") if path.is_file()}
    assert key.stat().st_mode & 0o077 == 0
    assert not any(key.read_bytes().strip() in contents for contents in files.values())
    monkeypatch.delattr("gazeleak.protect.attacking.Panel")
    with monkeypatch.context() as patch:
        patch.setattr("gazeleak.table.outputs.render_page", lambda *_: 1 / 0)
        protect(manifest, shipped, "--filter", "dead_zone:1.5", "--budget", 0.45)
    assert not {"verdict.csv", "report.html"} & {path.name for path in shipped.iterdir()}
    assert protect(manifest, shipped, "--filter", "dead_zone:1.5", "--budget", 0.45).exit_code == 0
    assert all(path.read_bytes() == contents for path, contents in files.items())


@pytest.mark.slow
def test_a_filter_that_falls_short_is_written_and_says_so(manifest, tmp_path):
    result = protect(manifest, tmp_path / "out", "--filter", "session:0.01", "--budget", 0.2)
    assert result.exit_code == 3
    assert "FALLS SHORT" in result.output
    assert "GL_SESSION, {0.01}" in (tmp_path / "out" / "filter.h").read_text()


def test_still_output_is_attacked_and_not_cleaned_away(manifest):
    logs = read_logs(manifest, load_config({}), 1)
    held = logs.filtered(parse_chain("temporal:999"), bytes(32)).index
    assert len(held.logged) == len(logs.index.logged)
    assert not np.isnan(np.concatenate(held.segments)[:, :3]).any()


def test_shuffled_rows_are_filtered_in_time_order_and_written_in_their_own(tmp_path):
    manifest, chain = write_logs(tmp_path, range(2)), parse_chain("smoothing:3")

    def table():
        return (
            read_logs(manifest, load_config({}), 1)
            .files["0monday.csv"]
            .filtered(chain, bytes(32))
            .table()
        )

    ordered, order = table(), np.random.default_rng(0).permutation(360)
    pd.read_csv(tmp_path / "0monday.csv").iloc[order].to_csv(tmp_path / "0monday.csv", index=False)
    np.testing.assert_allclose(table(), ordered.iloc[order], atol=1e-6)


@pytest.mark.slow
def test_the_search_ships_a_setting_within_the_limits(manifest, tmp_path, monkeypatch):
    monkeypatch.setattr(
        protecting,
        "FAMILIES",
        [f for f in families.FAMILIES if f.name in ("session", "smoothing", "dead_zone")],
    )
    monkeypatch.setattr(learning, "ROUNDS", 1)
    others = write_logs(tmp_path, [3, *range(20, 26)])
    result = api.protect(
        manifest,
        tmp_path / "out",
        budget=0.5,
        seconds=1,
        max_error=1,
        max_delay=0.03,
        protocol="cross_session",
        background=others,
        configfile=manifest.parent / "quick.yaml",
    )
    frontier = result.frontier
    assert set(frontier["family"]) == {"none", "session", "smoothing", "dead_zone", "learned"}
    assert frontier["mean_error"].max() <= 1
    assert frontier["delay"].max() <= 0.03
    offsets = frontier.query("family == 'session'")["filter"].map(parse_chain).map(offset_of)
    assert offsets.max() == OFFSET_OF_ONE_DEGREE
    assert result.verdict.outcome == "under"
    assert frontier.query("shipped == 'yes'")["family"].item() in ("dead_zone", "learned")
    assert result.after.notes["text"].str.contains("loses 1 of its people").any()


def test_an_offset_is_scaled_for_the_sessions_to_come_and_not_for_the_few_at_hand(tmp_path):
    logs = read_logs(write_logs(tmp_path, range(4)), load_config({}), 1)
    family = next(each for each in families.FAMILIES if each.name == "session")
    rng = np.random.default_rng(0)
    for key in (rng.bytes(32) for _ in range(5)):
        chain = families.fitted(family, logs, 1, None, key)
        assert offset_of(chain) == OFFSET_OF_ONE_DEGREE
        filtered = logs.filtered(chain, key)
        assert gaze_costs([*logs.files.values()], [*filtered.files.values()])["mean_error"] <= 1


def setting(error, values):
    people = pd.DataFrame({"value": values, "weight": 1 / len(values)})
    rates = [Rate({"protocol": "cross_session_rotated", "attacker": "dynamics"}, people)]
    return Setting("any", Chain(), {"mean_error": error, "delay": 0}, rates, rates)


def test_the_cheapest_that_passes_on_both_halves_needs_no_correction(defaults):
    cheap, enough, dear = (setting(e, np.full(100, v)) for e, v in [(0, 0.5), (1, 0.1), (2, 0)])
    choice = choose([cheap, dear, enough], 0.25, defaults.statistics)
    assert (choice.setting, choice.chosen_from) == (enough, 1)
    assert choose([cheap, enough], 0.05, defaults.statistics).setting is enough


def test_choosing_the_luckiest_of_twenty_settings_does_not_pass_a_budget_at_their_true_rate(
    defaults,
):
    rng, quick = np.random.default_rng(0), defaults.statistics.model_copy(update={"draws": 2000})
    flattered, honest = [], []
    for _ in range(100):
        choice = choose([setting(e, rng.random(60) < 0.3) for e in range(20)], 0.3, quick)
        flattered.append(highest(choice.setting.rates, quick).high < 0.3)
        honest.append(highest(choice.setting.rates, quick, choice.chosen_from).high < 0.3)
    assert np.mean(honest) <= 0.08 < 0.15 < np.mean(flattered)


@pytest.mark.parametrize(
    ("options", "words"),
    [
        ({}, "nothing says which filter"),
        ({"filter": "learned:1"}, "no --background people"),
        ({"budget": 0.3, "max_delay": 70}, "Write 70 ms as 0.07"),
        ({"filter": "gaussian:1", "key": "out/key"}, "among the files to share"),
        ({"filter": "gaussian:1", "key": __file__}, "does not hold a key"),
    ],
)
def test_bad_options_are_named(manifest, tmp_path, monkeypatch, options, words):
    monkeypatch.chdir(tmp_path)
    with pytest.raises(InputError, match=words):
        api.protect(manifest, "out", seconds=1, **options)


def test_the_recordings_own_folder_is_refused(manifest):
    with pytest.raises(InputError, match="only filtered recordings"):
        api.protect(manifest, manifest.parent, filter="gaussian:1", seconds=1)
