import sys
import zipfile
from contextlib import chdir

import numpy as np
import pandas as pd
import pytest

from gazeleak.audit.attack_plan import AttackPlan
from gazeleak.audit.statistics import leakage
from gazeleak.config.load import load_config
from gazeleak.config.schema.defences import LenslessDefences, TraceDefences
from gazeleak.defences.attacks import choose_protocols
from gazeleak.io.errors import InputError
from gazeleak.io.surface_files import read_surface
from gazeleak.io.tensors import read_bundle
from gazeleak.lensless.defences.defended_optics import Bench, measure
from gazeleak.lensless.optics.inverse_training import TrainingEyes, read_inverse
from gazeleak.plan.plan import Plan
from workflow_runs import EYES, Project, planned_jobs

OWN = {
    "blank": {"surface": "gaze", "function": "their_defence:blank", "strengths": [1], "delay": 2},
    "idle": {"surface": "lensless", "function": "their_defence:idle", "strengths": [1]},
    "narrow": {"surface": "gspl", "variants": {0.5: {"gspl": {"width": 2}}}},
    "still": {"surface": "raw", "function": "their_defence:blank", "strengths": [1]},
}
SWEPT = {"person_key": [1], "frame_key": [0.1, 1], "sensor_binning": [6], "bottleneck": [7]}
SWEPT |= {"rotation": [90], "token_grid": [5], "gaussian": [20], "smoothing": [4]}
CONFIG = {
    # People sit alike in every session, so that there is something to hide across them.
    "lensless": {
        "synthetic": EYES | {"people": 20, "frames": 26, "session": 0, "anatomy": 2},
        "audit": {"protocols": ["cross_session"], "attackers": ["linear"]},
    },
    "streams": {
        "synthetic": {"people": 6, "segments": 4, "actions": 2},
        "audit": {"protocols": ["cross_session"]},
    },
    "budget": {"surfaces": {"gaze": 0.8}},
    "defences": {
        "further_attackers": ["whitened"],
        "lensless": dict.fromkeys(LenslessDefences.model_fields) | SWEPT,
        "streams": dict.fromkeys(TraceDefences.model_fields) | {"temporal": [6]},
        "own": OWN,
    },
}


@pytest.fixture(scope="module")
def project(tmp_path_factory):
    folder = tmp_path_factory.mktemp("defences")
    (folder / "their_defence.py").write_text(
        "blank = lambda x, strength, rng: 0 * x\nidle = lambda x, strength, rng: x\n"
    )
    yield Project(folder, CONFIG).build("all").build("defences", "all")
    sys.modules.pop("their_defence")


def rates(project, study="lensless", window=1):
    rows = project.table(study, "defences").query("strength > 0 and window == @window")
    return rows.groupby(["defence", "enrolled_on"])["value"].max()


@pytest.mark.parametrize("study", ["lensless", "streams"])
def test_strength_zero_is_the_undefended_result(project, study):
    table = project.table(study, "defences")
    assert list(table)[: len(leakage.COLUMNS) + 5] == [
        *["defence", "strength", *leakage.COLUMNS, "utility", "utility_metric", "delay"]
    ]
    bare = table.query("strength == 0 and window == 1")
    assert set(bare["defence"]) == set(table["defence"])
    main = project.table(study, "leakage").query("metric == 'top1'")
    main = main.set_index(["surface", "attacker", "protocol"])
    figures = ["value", "low", "high", "sd", "chance", "p_value", "n_enrolled", "n_evaluated"]
    # The control has no reconstruction, so its highest attack is not the ladder's.
    bare = bare.query("defence != 'person_key_alone' or attacker != 'highest'")
    read = bare["reads"].mask(bare["attacker"] == "highest", bare["surface"])
    keys = pd.MultiIndex.from_arrays([read, bare["attacker"], bare["protocol"]])
    judged = (bare["attacker"] != "highest") | bare["protocol"].str.endswith("_rotated")
    np.testing.assert_allclose(bare[figures][judged], main.loc[keys[judged], figures], atol=1e-6)
    assert "highest" in set(bare["attacker"][judged])

    bare = bare.query("protocol == 'cross_session'")
    protocol = "cross_session" if study == "lensless" else "segments"
    utility = project.table(study, "utility").query(f"protocol == '{protocol}'")
    utility = utility[utility["metric"] == bare["utility_metric"].iloc[0]].set_index("surface")
    expected = utility.loc[bare["surface"], ["value", "high", "baseline"]]
    np.testing.assert_allclose(
        bare[["utility", "utility_high", "utility_baseline"]], expected, 1e-6
    )


def test_the_optics_at_strength_zero_make_the_main_runs_measurements(project):
    study, settings = project.results / "lensless", project.checked.lensless
    samples = pd.read_parquet(study / "samples.parquet").query("role == 'gallery'")[:20]
    arrays, details = read_bundle(study / "optics" / "psf.safetensors")
    sizes = settings.tensors.probe_size, settings.tensors, settings.reconstruction
    learned = read_inverse([study / "optics" / "inverse.safetensors"]), TrainingEyes.rendered()
    optics = arrays["psf"], details["sensor"], settings.optics.noise
    bench = Bench(study, *optics, 0, *sizes, 0, *learned)
    for defence in ("mask", "sensor_noise", "sensor_binning", "frame_key"):
        made = measure(samples, bench, defence, 0)
        for name, values in zip(("lensless", "reconstruction"), made, strict=True):
            stored = read_surface(study / "surfaces" / f"{name}.parquet").take(samples["sample_id"])
            np.testing.assert_array_equal(values, stored)


def test_a_rotation_fools_the_first_attacker_and_not_the_second(project):
    rows = project.table("lensless", "defences").query("defence == 'rotation' and window == 1")
    bare = rows.query("strength == 0")["value"].max()
    assert bare > 0.8
    assert rates(project)["rotation", "clean"] < 0.3
    assert rates(project)["rotation", "same"] == pytest.approx(bare, abs=0.05)
    assert rows.query("strength > 0 and headline == 'yes'")["enrolled_on"].tolist() == ["same"] * 2


def test_a_key_of_ones_own_identifies_and_a_known_one_hides_nothing(project):
    found = rates(project)
    assert found["person_key_alone", "same"] > 0.9
    assert found["person_key_known", "same"] >= found["person_key", "same"]
    whole = project.table("lensless", "defences").query("strength == 1 and window == 1")
    whole = whole.groupby("defence")["value"].max()
    assert whole["frame_key_known"] > whole["frame_key"] + 0.1


@pytest.mark.parametrize(("name", "strength"), [("idle", 1), ("frame_key", 0.1)])
def test_what_barely_changes_a_measurement_is_still_reconstructed(project, name, strength):
    rows = project.table("lensless", "defences").query("defence == @name and window == 1")
    found = rows.query("reads == 'reconstruction'").groupby("strength")["value"].max()
    assert found[strength] == pytest.approx(found[0], abs=0.15)


def test_a_surface_with_a_budget_is_swept_under_the_protocols_that_judge_it():
    config = {"budget": {"surfaces": {"gaze": 0.3, "heatmap": 0.2}}}
    config |= {"lensless": {"frames": {"source": "synthetic"}}}
    config |= {"streams": {"recordings": {"source": "synthetic"}}}
    jobs = {name: job.task.settings for name, job in planned_jobs(config, "defences").items()}
    assert "blocks" in jobs["sweep_surface.noise"]["spare"]
    assert "blocks" in jobs["sweep_surface.gaussian"]["protocols"]
    assert (
        jobs["sweep_surface.gaussian"]["spare"]
        == jobs["streams:sweep_streams.spatial"]["spare"]
        == []
    )
    assert jobs["streams:measure_defences"]["budgets"] == {"raw": 0.2}


def test_sessions_of_a_few_people_do_not_speak_for_the_gallery(project, defaults):
    samples = pd.read_parquet(project.results / "lensless" / "samples.parquet")
    gallery = samples.query("role == 'gallery'")
    is_kept = gallery["person"].isin(gallery["person"].unique()[:3])
    few = gallery[is_kept | (gallery["session"] == gallery["session"].iloc[0])]
    plan, names = AttackPlan(["linear"], [0], defaults.attackers, []), ["cross_session", "blocks"]
    for people, expected in ((gallery, names[:1]), (few, names)):
        assert choose_protocols(names, names, people, plan) == expected


@pytest.mark.parametrize("name", ["blank", "token_grid"])
def test_a_defence_that_leaves_nothing_gives_chance_and_a_blind_guess(project, name):
    rows = project.table("lensless", "defences").query("defence == @name and strength > 0")
    np.testing.assert_allclose(rows["value"], rows["chance"], atol=1e-9)
    np.testing.assert_allclose(rows["utility"], rows["utility_baseline"], rtol=0.15)


@pytest.mark.parametrize(("study", "window"), [("lensless", 25), ("streams", 8)])
def test_every_point_is_attacked_both_ways_at_both_windows(project, study, window):
    table = project.table(study, "defences")
    assert set(table["protocol"]) == {"cross_session", "cross_session_rotated"}
    for _, point in table.groupby(["defence", "strength", "protocol"]):
        assert set(zip(point["enrolled_on"], point["window"], strict=True)) == {
            (way, size) for way in ("clean", "same") for size in (1, window)
        }
        heads = point.query("headline == 'yes'").set_index("window")["value"]
        assert heads.to_dict() == point.groupby("window")["value"].max().to_dict()


def test_a_window_undoes_noise(project):
    assert rates(project, window=25)["gaussian", "same"] > rates(project)["gaussian", "same"]


def test_delays_are_given_in_their_units(project):
    tables = pd.concat(project.table(study, "defences") for study in ("lensless", "streams"))
    delayed = tables.query("delay > 0").drop_duplicates("defence")
    assert delayed[["defence", "delay", "delay_unit"]].to_numpy().tolist() == [
        ["smoothing", 2, "frames"],
        ["blank", 2, "frames"],
        ["temporal", 0.1, "seconds"],
    ]


def test_the_page_names_a_choice_for_the_users_budget(project):
    choices = project.table("lensless", "defences_choice").set_index(["surface", "window"])
    assert choices["budget"][[("gaze", 1), ("embedding", 25)]].tolist() == [0.8, 0.4]
    assert choices.loc[("embedding", 1), ["n_choosing", "n_reported"]].tolist() == [5, 5]
    page = (project.results / "defences.html").read_text()
    assert "the budget of 80.0%" in page
    assert "the window is 8, from any of their recordings" in page
    assert "Only cross_session was swept" in page
    assert page.count("Synthetic data") > 2


def test_the_ladder_the_budget_and_the_defences_give_one_answer(project):
    project.build("budget")
    key = "surface == 'gaze' and window == 1 and protocol == 'cross_session_rotated'"
    figures = ["value", "low", "high", "chance"]
    answers = [
        project.table("lensless", name).query(f"{key} {more}")[figures].drop_duplicates()
        for name, more in {
            "budget": "and outcome == 'under'",
            "defences_choice": "and outcome == 'under' and defence == 'none'",
            "leakage": "and attacker == 'highest' and metric == 'top1'",
            "defences": "and strength == 0 and headline == 'yes'",
            "ladder": "",
        }.items()
    ]
    for answer in answers:
        np.testing.assert_allclose(answer.to_numpy().ravel(), answers[0].iloc[0], atol=1e-9)


def test_nothing_of_the_main_run_is_made_again(project):
    further = set(project.jobs("defences")) - set(project.jobs())
    assert {name for name in further if "train" in name} == {"train_encoder.gspl_gaze@_narrow_0p5"}
    assert project.planned("defences") == set()
    changes = {"defences": {"budget": 0.2, "lensless": {"gaussian": [5]}}}
    rerun = project.planned("defences", changes=changes)
    assert {name for name in rerun if "sweep" in name} == {"sweep_surface.gaussian"}


def test_the_archive_takes_them_in_without_the_users_code(project):
    with zipfile.ZipFile(project.build("archive").results / "archive.zip") as archive:
        assert {"defences.html", "streams/figures/frontier.pdf"} <= set(archive.namelist())
        table = "lensless/tables/defences.csv"
        assert archive.read(table).decode() == project.tables()[table]
        assert b"their_defence" not in archive.read("config.yaml")


def test_data_without_gaze_sessions_or_training_people_get_what_they_can(project, tmp_path):
    study = project.results / "lensless"
    frames = pd.read_parquet(study / "samples.parquet").query("role == 'gallery' and frame < 12")
    frames = frames[frames["session"] == frames["session"].iloc[0]]
    frames = frames.assign(path=[str(study / path) for path in frames["path"]])
    frames[["path", "page", "person", "role"]].to_csv(tmp_path / "frames.csv", index=False)
    swept = dict.fromkeys(LenslessDefences.model_fields) | {"mask": [3], "session_key": [1]}
    config = {
        "lensless": {"frames": {"source": "manifest", "path": "frames.csv"}},
        "defences": {"lensless": swept | {"noise": [1], "gaussian": [1]}, "further_attackers": []},
    }
    bare = Project(tmp_path, config).build("defences")
    table = bare.table("lensless", "defences")
    assert (set(table["defence"]), set(table["protocol"])) == (
        {"mask"},
        {"blocks", "blocks_rotated"},
    )
    assert table["utility"].isna().all()
    notes = " ".join(bare.table("lensless", "defences_notes")["text"])
    assert all(words in notes for words in ("no sessions", "role 'train'", "two known sessions"))


@pytest.mark.slow
def test_a_sweep_over_several_folds_never_scores_what_it_enrolled(tmp_path):
    """Nobody differs, so only a sample that was both enrolled and scored could be named."""
    rows = [{"path": f"{i}.csv", "person": f"p{i}"} for i in range(8)]
    for seed, row in enumerate(rows):
        yaw, pitch = np.random.default_rng(seed).normal(0, 3, (2, 1800))
        stream = {"time": np.arange(1800) / 30, "yaw": yaw, "pitch": pitch}
        pd.DataFrame(stream).to_csv(tmp_path / row["path"], index=False)
    pd.DataFrame(rows).to_csv(tmp_path / "recordings.csv", index=False)
    config = {
        "streams": {
            "recordings": {"source": "manifest", "path": "recordings.csv"},
            "format": {"gaze": ["yaw", "pitch"]},
        },
        "budget": {"surfaces": {"raw": 0.7}, "protocol": "leave_block_out"},
        "defences": {
            "window": 1,
            "streams": dict.fromkeys(TraceDefences.model_fields) | {"gaussian": [1]},
        },
    }
    swept = Project(tmp_path, config).build("defences", without=["draw_figure", "write_page"])
    rows = swept.table("streams", "defences").query("protocol == 'leave_block_out' and window == 1")
    assert set(zip(rows["strength"], rows["enrolled_on"], strict=True)) >= {
        (1, "clean"),
        (1, "same"),
    }
    assert (rows["n_evaluated"] == 8 * 12).all()
    assert rows["value"].max() < 0.3


@pytest.mark.parametrize(
    ("own", "words"),
    [
        ({"x": {"surface": "gaze"}}, "either a function and its strengths, or variants"),
        ({"x": {**OWN["blank"], "surface": "pca"}}, "no surface 'pca' to defend"),
        ({"x": {**OWN["blank"], "strenghts": [1]}}, "nearest is 'defences.own.x.strengths'"),
        ({"noise": OWN["blank"]}, "name is taken"),
        ({"../x": OWN["blank"]}, "becomes a folder"),
        ({"x": {"surface": "gaze", "variants": {1: {"split": {"seed": 1}}}}}, "cannot change"),
    ],
)
def test_a_bad_defence_of_ones_own_is_refused(tmp_path, own, words):
    with chdir(tmp_path), pytest.raises(InputError, match=words):
        Plan(load_config({"defences": {"own": own}}))
