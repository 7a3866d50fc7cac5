import re
import shutil
from dataclasses import replace

import numpy as np
import pandas as pd
import pytest
import tifffile
from PIL import Image
from scipy import signal

from gazeleak.config.surfaces import LENSLESS
from gazeleak.io.surface_files import read_surface
from gazeleak.io.tensors import read_bundle
from gazeleak.lensless.optics.camera import Levels
from gazeleak.lensless.surfaces.gaze_split import centres
from gazeleak.report.catalogue import SECTIONS
from workflow_runs import copy_checkout

MORE_NOISE = {"lensless": {"optics": {"noise": 0.02}}}
PRESENTING = {
    *["draw_figure.ladder", "draw_figure.privacy_utility", "write_page.report"],
    *["measure_leakage.curves", "draw_figure.observed"],
    *(f"typeset_table.{name}" for name in SECTIONS["lensless"].typeset.split()),
}


@pytest.fixture
def project(built_in):
    return built_in


@pytest.fixture
def study(project):
    return project.results / "lensless"


def test_the_ladder_has_one_row_per_key(project):
    table = project.table("lensless", "leakage")
    key = ["surface", "variant", "enrolled_on", "attacker", "protocol", "window", "metric"]
    assert list(table.columns[:7]) == key
    assert not table.duplicated(key).any()
    assert list(table["surface"].unique()) == list(LENSLESS)
    highest = table.query("attacker == 'highest' and metric == 'top1' and window == 1")
    assert len(highest) == 12 * 6
    table = table.query("attacker in ('linear', 'mlp') and window == 1 and metric != 'linkage'")
    table = table[~table["protocol"].str.endswith("_rotated")]
    assert len(table) == 12 * 2 * 3 * 4
    assert not table.drop(columns=["chosen", "false_alarms"]).isna().any(axis=None)
    assert ((table["low"] <= table["value"]) & (table["value"] <= table["high"])).all()
    crop = table.query("surface == 'crop' and attacker == 'linear' and metric == 'top1'")
    crop = crop.set_index("protocol")
    assert crop.loc["blocks", ["n_people", "n_enrolled", "n_evaluated"]].tolist() == [6, 108, 36]
    assert crop["shared_session"].tolist() == ["yes", "no", "no"]
    assert crop.loc["blocks", "value"] > 0.8


def test_the_table_can_be_recomputed_from_the_stored_scores(project, study):
    scores = pd.read_parquet(study / "attacks" / "gspl" / "blocks.parquet")
    scores = scores.query("part == 'evaluation' and attacker == 'mlp'")
    rows = project.table("lensless", "leakage").query("attacker == 'mlp' and metric == 'top1'")
    row = rows.query("surface == 'gspl' and protocol == 'blocks'")
    assert row["value"].item() == pytest.approx(
        (scores["scores"].map(np.argmax) == scores["person"]).mean()
    )


def test_stored_surfaces_have_their_sizes_and_add_up(defaults, study):
    samples = pd.read_parquet(study / "samples.parquet")
    assert samples.groupby("person")["role"].nunique().max() == 1
    stored = {path.stem: read_surface(path) for path in (study / "surfaces").glob("*.parquet")}
    del stored["cues"], stored["reconstruction"]  # of the gallery alone
    values = {name: surface.take(samples["sample_id"]) for name, surface in stored.items()}
    assert {name: value.shape[1:] for name, value in values.items()} == {
        **dict.fromkeys(["crop", "lensless", "embedding"], (192,)),
        **dict.fromkeys(["gspl", "bottleneck"], (8,)),
        **dict.fromkeys(["residual", "gaze", "true_gaze"], (3,)),
        **dict.fromkeys(["token", "true_token"], ()),
    }
    centre = centres(defaults.lensless.gaze_split)[values["token"]]
    np.testing.assert_array_equal(centre + values["residual"], values["gaze"])


def test_each_stored_measurement_belongs_to_its_frame(study):
    frames, measurements = (
        np.concatenate([tifffile.imread(path) for path in sorted((study / kind).glob("*.tiff"))])
        for kind in ("frames", "measurements")
    )
    psf = read_bundle(study / "optics" / "psf.safetensors")[0]["psf"][1]
    for row in (0, len(frames) // 2, len(frames) - 1):
        scene = np.asarray(
            Image.fromarray(frames[row] / np.float32(255)).resize((96, 64), Image.BILINEAR)
        )
        expected = signal.fftconvolve(scene, psf, "same")
        stored = Levels.for_noise(0.01).decode(measurements[row])[1]
        noise = stored - expected * (stored.mean() / expected.mean())
        assert noise.std() == pytest.approx(0.01 * stored.max(), rel=0.15)


def test_the_fine_tuned_backbone_descends_from_the_pretrained_one(study):
    before, after = (
        read_bundle(study / "models" / f"mae_{phase}.safetensors")[0][
            "body.blocks.0.attn.qkv.weight"
        ]
        for phase in ("pretrain", "gaze")
    )
    assert 0.9 < np.corrcoef(before.ravel(), after.ravel())[0, 1] < 1 - 1e-6


def test_everything_shown_says_that_it_is_synthetic(project, study):
    for path in (study / "tables").glob("*.csv"):
        assert (pd.read_csv(path)["synthetic"] == "yes").all(), path
    for path in (study / "tables").glob("*.tex"):
        assert "Synthetic data" in path.read_text(), path
    pictures = list((study / "figures").glob("*.png"))
    assert len(pictures) == len(list((study / "figures").glob("*.pdf"))) == 18
    for path in pictures:
        with Image.open(path) as picture:
            assert (np.asarray(picture)[:60, :, :3] == (0x9A, 0x34, 0x12)).all(axis=2).any(), path
    for name, count in (("report", 7), ("controls", 11)):
        page = (project.results / f"{name}.html").read_text()
        assert page.count("data:image/png") == count
        text = re.sub('base64,[^"]*', "", page)
        assert not re.search(r"\b(private|safe|nan)\b|https?:", text, re.I)


def test_a_second_run_does_nothing(project):
    assert "Nothing to be done" in project.finish()


@pytest.mark.slow
def test_one_figure_is_one_job_and_comes_out_the_same(project, study):
    figure = study / "figures" / "ladder.pdf"
    before = figure.read_bytes()
    figure.unlink()
    assert "1 of 1 steps" in project.finish(str(figure))
    assert figure.read_bytes() == before
    project.finish("report")


def test_a_changed_setting_reruns_only_its_readers(project):
    draws = project.planned(changes={"statistics": {"draws": 1200}})
    assert draws == {"measure_leakage.leakage", "measure_equivalence"} | PRESENTING


def test_a_file_named_as_the_target_follows_the_config_too(project, study):
    figure = str(study / "figures" / "ladder.pdf")
    assert {"simulate.000", "draw_figure.ladder"} <= project.planned(figure, changes=MORE_NOISE)


@pytest.mark.slow
def test_stale_results_are_noticed_without_snakemakes_records(project):
    records = project.folder / ".snakemake"
    records.mkdir(exist_ok=True)
    aside = records.rename(project.folder / "aside")
    try:
        assert project.planned() <= {"write_page.report"}  # a figure may have been redrawn
        planned = project.planned(str(project.results / "report.html"), changes=MORE_NOISE)
    finally:
        shutil.rmtree(records)
        aside.rename(records)
    assert {
        "simulate.001",
        "train_encoder.mae_gaze",
        "fit_probes.lensless",
        "write_page.report",
    } <= planned
    assert not {"render_frames.000", "fit_probes.crop", "fit_probes.true_gaze"} & planned


def test_comments_in_a_fresh_checkout_rerun_nothing_and_an_edit_reruns_its_users(project, tmp_path):
    checkout = replace(project, library=copy_checkout(tmp_path))
    for path in checkout.library.rglob("*.py"):
        reworded = re.sub(r'^( *)"""(?=[A-Z])', r'\1"""Reworded. ', path.read_text(), flags=re.M)
        path.write_text(
            f"# A comment.\n{reworded}\n\ndef unused(): ...\n"
            if path.name == "errors.py"
            else f"# A comment.\n{reworded}"
        )
    assert checkout.planned() == set()
    path = checkout.library / "gazeleak" / "audit" / "statistics" / "intervals.py"
    path.write_text(path.read_text() + "\nprint('edited')\n")
    measuring = {"measure_leakage.leakage", "measure_equivalence", "measure_utility.utility"}
    measuring |= {"measure_recovery", "collect_training", "draw_figure.training"}
    assert checkout.planned() == measuring | PRESENTING
