import shutil
from dataclasses import replace

import numpy as np
import pandas as pd
import pytest

from gazeleak.audit.statistics.leakage import KEY
from gazeleak.io.surface_files import read_surface
from workflow_runs import Project


def top1(table, **wanted):
    rows = table[(table[list(wanted)] == pd.Series(wanted)).all(axis=1)]
    return rows.loc[rows["metric"] == "top1", "value"].item()


def test_the_controls_hold_the_ladder_and_one_row_per_key(built_in):
    controls, ladder = (built_in.table("lensless", name) for name in ("controls", "leakage"))
    assert not controls.duplicated(KEY).any()
    ladder = ladder.query("attacker in ('linear', 'mlp') and metric != 'linkage' and window == 1")
    ladder = ladder[~ladder["protocol"].str.endswith("_rotated")]
    assert len(ladder.merge(controls, on=[*KEY, "value", "low", "high"])) == len(ladder)
    assert set(controls["protocol"]) >= {"random", "max_gap", "leave_block_out", "tiles"}
    assert set(controls["window"]) == {1, 4}  # 24 frames hold no tile of 25
    assert "tiles(T=25)" in set(built_in.table("lensless", "controls_notes")["protocols"])
    assert len(built_in.table("lensless", "attackers")) == 12 * 3 * 2


def test_a_variant_measures_the_gallery_just_as_the_whole_run_does(built_in, tmp_path):
    job = built_in.jobs("controls")["extract_pixels.lensless@resimulated"].job()
    outputs = {"surface": [str(tmp_path / "s.parquet")]}
    replace(job, settings={**job.settings, "noise_seed": 0}, outputs=outputs).call()
    alone = read_surface(tmp_path / "s.parquet")
    stored = read_surface(built_in.results / "lensless" / "surfaces" / "lensless.parquet")
    samples = pd.read_parquet(built_in.results / "lensless" / "samples.parquet")
    assert set(alone.ids) > set(samples.query("role == 'gallery'")["sample_id"])  # and background
    np.testing.assert_array_equal(alone.values, stored.take(alone.ids))


def test_each_optical_condition_changes_the_measurements_as_it_says(built_in):
    study = built_in.results / "lensless"

    def values(variant):
        return read_surface(study / "variants" / variant / "surfaces" / "lensless.parquet")

    again = values("resimulated")
    stored = read_surface(study / "surfaces" / "lensless.parquet").take(again.ids)
    noise = (again.values - stored).std() / np.sqrt(2)
    assert (values("more_noise").values - stored).std() == pytest.approx(
        np.sqrt(3) * noise, rel=0.05
    )
    for variant in ("other_psf", "shifted_psf"):
        assert (values(variant).values - again.values).std() > 3 * noise
    table = built_in.table("lensless", "optics")
    assert (set(table["attacker"]), table["variant"].nunique()) == ({"linear"}, 5)


def test_the_mean_of_gspl_trainings_is_their_mean(built_in):
    rows = built_in.table("lensless", "gspl_seeds").query(
        "protocol == 'blocks' and attacker == 'mlp'"
    )
    assert rows["variant"].tolist() == ["main", "gspl_seed_1", "gspl_seed_2", "gspl_seed_mean"]
    assert rows["gaze_error"].nunique() == 4
    for column in ("value", "gaze_error"):
        assert rows[column].iloc[3] == pytest.approx(rows[column][:3].mean())


def test_a_users_variants_stand_beside_the_main_run(built_in):
    rows = built_in.table("lensless", "variants").set_index(["variant", "surface"]).sort_index()
    assert (rows.loc[("diffuser", "crop"), "difference"] == 0).all()
    assert rows.loc[("diffuser", "lensless"), "difference"].notna().all()
    assert rows.loc[("other-people", "crop"), "difference"].isna().all()
    assert set(rows.loc["diffuser", "changes"]) == {"optics.psf: diffuser"}
    highest = rows.query("attacker == 'highest' and protocol == 'cross_session_rotated'")["value"]
    gap = highest["diffuser", "lensless"] - highest["main", "lensless"]
    judged = rows.query("attacker == 'highest' and protocol == 'cross_session_rotated'")
    assert abs(judged.loc[("diffuser", "lensless"), "difference"]) == pytest.approx(abs(gap))


def test_published_figures_stand_beside_the_right_rows(built_in):
    published = built_in.table("lensless", "published").set_index("quantity")
    controls, errors = (built_in.table("lensless", name) for name in ("controls", "utility"))
    usual = {"variant": "main", "attacker": "mlp", "protocol": "blocks", "window": 1}
    for quantity, figure, row in [
        ("L4 token", 0.381, {"surface": "token"}),
        ("L1, max gap", 0.915, {"surface": "lensless", "protocol": "max_gap"}),
        ("L5, 5 neighbours", 0.813, {"surface": "residual", "attacker": "knn"}),
        ("GSPL, training 2", 0.754, {"surface": "gspl", "variant": "gspl_seed_1"}),
    ]:
        assert published.loc[quantity, ["published", "value"]].tolist() == [
            figure,
            top1(controls, **usual | row),
        ]
    error = errors.query("protocol == 'all'").set_index("surface")["value"]
    added = published.loc["error that the token adds", "value"]
    assert added == pytest.approx(error["token"] - error["gaze"])
    missing = published.index[published["value"].isna()]
    if published.loc["occupied bins", "value"] == 1:  # so small a model may use one token alone
        missing = missing.drop("between over within people")
    assert all("ResNet" in name or "T = 25" in name for name in missing)
    assert (
        "data: synthetic here, openeds2020 in the paper; gallery people: 6"
        in published["differs"].iloc[0]
    )


@pytest.mark.slow
def test_after_prune_all_is_rebuilt_without_training(built_in, tmp_path):
    shutil.copytree(built_in.results, tmp_path / "results" / "mine")
    project = Project(tmp_path, built_in.config | {"results_dir": "results"})
    study, before = project.results / "lensless", project.tables()
    assert "Freed" in project.finish("prune")
    assert not [path for kind in ("tiff", "npy") for path in study.rglob(f"*.{kind}")]
    for kind in ("tables", "figures"):
        shutil.rmtree(study / kind)
    planned = project.planned("all", "controls")
    assert {
        "measure_leakage.leakage",
        "draw_figure.forward_model",
        "measure_leakage.controls",
    } <= planned
    assert not [
        rule for rule in planned if rule.startswith(("train", "fit_", "run_", "sim", "pre", "ren"))
    ]
    table = "results/mine/lensless/tables/leakage.csv"
    project.finish(table)
    assert (tmp_path / table).read_text() == before["lensless/tables/leakage.csv"]

    # What needs the measurements brings them back, and that retrains nothing else.
    planned = project.planned(changes={"lensless": {"gspl": {"seed": 5}}})
    assert {"simulate.000", "preprocess.encoder.001"} <= planned
    assert {rule for rule in planned if rule.startswith(("train", "fit_"))} == {
        "train_encoder.gspl_gaze",
        "fit_probes.gspl",
    }
