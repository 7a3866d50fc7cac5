"""A pretrained backbone from a folder, repeated encoders and splits, and a comparison of PSFs."""

import numpy as np
import pytest
import timm
import torch

from gazeleak.io.errors import InputError
from gazeleak.io.tensors import read_bundle
from gazeleak.report.displays import ladder
from workflow_runs import EYES, Project, planned_jobs

ONE_PROTOCOL = {"protocols": ["cross_session"], "attackers": ["linear"], "seeds": [0]}


def project_in(folder, **lensless):
    config = {"lensless": {"synthetic": EYES, "audit": ONE_PROTOCOL, **lensless}}
    return Project(folder, config | {"streams": {"enabled": False}})


def make(project, *names, changes=None):
    with pytest.MonkeyPatch.context() as patch:
        patch.chdir(project.folder)
        nodes = list(project.jobs("all", "variants", changes=changes).values())
        paths = [f"results/mine/lensless/{name}" for name in names]
        for node in nodes[0].graph.needed_for(paths):
            if not node.is_current():
                node.job().finish()
    return project.results / "lensless"


@pytest.mark.parametrize("name", ["test_resnet", "test_vit"])
def test_fine_tuning_starts_from_a_pretrained_backbone(tmp_path, name):
    torch.manual_seed(0)
    model = timm.create_model(name)
    timm.models._hub.save_for_hf(model, tmp_path / "backbone", safe_serialization=True)
    gentle = {"epochs": 1, "learning_rate": 1e-9}
    project = project_in(
        tmp_path, mae={"pretrained": "backbone", "finetune": gentle}, tensors={"encoder_size": 32}
    )
    assert "train_encoder.mae_pretrain" not in project.jobs()
    study = make(project, "surfaces/embedding.parquet", "tables/training.csv")
    weights, _ = read_bundle(study / "models" / "mae_gaze.safetensors")
    first, given = next(pair for pair in model.named_parameters() if pair[1].ndim == 4)
    np.testing.assert_allclose(weights[f"body.{first}"], given.detach(), atol=1e-6)


def test_a_folder_without_a_backbone_is_named(tmp_path):
    (tmp_path / "empty").mkdir()
    with pytest.raises(InputError, match=r"lensless\.mae\.pretrained.*could not load 'empty'"):
        make(project_in(tmp_path, mae={"pretrained": "empty"}), "downloads/backbone.safetensors")


def test_a_small_training_set_is_gone_through_more_often(tmp_path):
    study = make(
        project_in(tmp_path, gspl={"train": {"epochs": "auto"}}), "models/gspl_gaze.safetensors"
    )
    (curve,) = read_bundle(study / "models" / "gspl_gaze.safetensors")[1]["curves"]
    assert len(curve["training"]) == 5 * 12


def test_a_repeat_of_the_encoders_shares_everything_before_them():
    jobs = planned_jobs({"lensless": {"repeats": {"encoders": 2}}})
    rules = {name.partition(".")[0] for name in jobs if name.endswith("@_encoders_1")}
    assert rules == {"train_encoder", "extract_features", "split_gaze", "run_panel"}


def test_splits_cannot_be_repeated_where_the_manifest_names_the_roles(tmp_path):
    (tmp_path / "frames.csv").write_text("path,person,role\na.png,a,gallery\nb.png,b,train\n")
    frames = {"source": "manifest", "path": str(tmp_path / "frames.csv")}
    with pytest.raises(InputError, match="names every person's role"):
        planned_jobs({"lensless": {"frames": frames, "repeats": {"splits": 2}}})


@pytest.mark.slow
def test_the_ladder_shows_the_spread_of_repeats_and_psfs_show_their_gaze_errors(tmp_path):
    variants = {"diffuser": {"optics": {"psf": "diffuser"}, "surfaces": ["lensless"]}}
    project = project_in(tmp_path, repeats={"encoders": 2, "splits": 2}, variants=variants)
    project.build("all", "variants", "archive")
    leakage = project.table("lensless", "leakage")
    top = leakage.query("attacker == 'highest' and metric == 'top1' and surface == 'gspl'")
    rates = top.query("protocol == 'cross_session_rotated'").set_index("variant")["value"]
    assert list(rates.index) == ["main", "encoders_1", "split_1"]
    assert rates.nunique() == 3
    (line,) = (line for line in ladder(leakage).groups[0][1] if "GSPL" in line[0])
    low, high = sorted(100 * rates[["main", "encoders_1"]])
    assert line[-2] == f"[{low:.1f}, {high:.1f}]"
    errors = project.table("lensless", "variants").groupby("variant")["gaze_error"].first()
    assert errors.notna().all()
    assert errors["main"] != errors["diffuser"]
