"""Real captures, a user's table and model, a joint surface, and budgets."""

import sys
from dataclasses import replace

import numpy as np
import pandas as pd
import pytest

from eyes import rendered
from gazeleak.io.errors import InputError
from gazeleak.io.surface_files import read_surface
from trees import save
from workflow_runs import Project

MODEL = "def brightness(images):\n    return images.mean(axis=(2, 3))\n"
SURFACES = {
    "low": {"table": "logged.csv", "columns": ["low"], "categorical": True},
    "high": {"table": "logged.csv", "columns": ["high"], "categorical": True},
    "both": {"join": ["low", "high"]},
    "ours": {"model": "their_model:brightness"},
}


@pytest.fixture(scope="module")
def project(tmp_path_factory):
    """Each capture is flat, as bright as its row number. Two tokens name a person only together."""
    folder = tmp_path_factory.mktemp("system")
    samples, frames = rendered({"gallery": 12}, sessions=1, frames=12, size=[48, 32])
    samples = samples.assign(path=[f"crops/{i}.png" for i in samples.index])
    samples["capture"] = samples["path"].str.replace("crops", "captures")
    for row, frame in enumerate(frames):
        save(folder / samples["path"][row], frame)
        save(folder / samples["capture"][row], np.full((40, 64), 400 * row, np.uint16))
    samples[["path", "capture", "person", "role"]].to_csv(folder / "frames.csv", index=False)
    number = samples["person"].str[1:].astype(int)
    logged = samples[["person", "path"]].assign(low=number % 4, high=number // 4)
    logged[::-1].to_csv(folder / "logged.csv", index=False)
    (folder / "their_model.py").write_text(MODEL)
    lensless = {"frames": {"source": "manifest", "path": "frames.csv"}, "surfaces": SURFACES}
    lensless["audit"] = {"attackers": ["linear", "whitened", "strongest"], "seeds": [0]}
    config = {"lensless": lensless, "budget": {"surfaces": {"high": 0.9, "both": 0.5}}}
    yield Project(folder, config | {"statistics": {"windows": [3]}}).build("all", "budget")
    sys.modules.pop("their_model")


def test_a_model_sees_the_real_captures_at_their_own_scale(project):
    study = project.results / "lensless"
    ids = pd.read_parquet(study / "samples.parquet")["sample_id"]
    brightness = read_surface(study / "surfaces" / "ours.parquet").take(ids)
    np.testing.assert_allclose(brightness[:, 1], 400 * np.arange(144) / 65535, atol=1e-4)
    page = (project.results / "report.html").read_text()
    assert "The measurements are real captures" in page
    assert "neither their PSF nor training people are given" in page
    assert '<th scope="row">both</th>' in page


def test_two_surfaces_together_leak_what_neither_does_alone(project):
    rows = project.table("lensless", "leakage").query(
        "attacker == 'strongest' and metric == 'top1'"
    )
    rates = rows.set_index(["window", "surface"])["value"]
    for window in (1, 3):
        assert rates[window][["low", "high", "both"]].tolist() == pytest.approx([1 / 3, 1 / 4, 1])


def test_the_target_budget_exits_as_the_command_does(project):
    verdicts = project.table("lensless", "budget").set_index("surface")["outcome"]
    assert verdicts.to_dict() == {"both": "over", "high": "under"}
    ran = project.run("budget")
    assert ran.returncode == 3
    assert "Error" not in ran.stdout
    assert (
        "both: OVER the budget of 50.0%. From one sample, tested on the same recording"
        in ran.stdout[-800:]
    )


def test_an_edited_model_reruns_only_its_surface(project):
    (project.folder / "their_model.py").write_text(MODEL + "# edited\n")
    planned = project.planned()
    (project.folder / "their_model.py").write_text(MODEL)
    assert {r for r in planned if r.startswith(("extract", "apply", "fit_", "run_"))} == {
        "run_panel.ours",
        "apply_own_model.ours",
        "fit_probes.ours",
    }


def test_a_variant_of_the_optics_is_simulated_rather_than_ignored(project):
    changes = {"lensless": {"variants": {"v": {"optics": {"psf": "diffuser"}}}}}
    jobs = project.jobs("variants", changes=changes)
    captured = [jobs[name].task.settings["captured"] for name in ("simulate.000", "simulate.000@v")]
    assert captured == [True, False]


@pytest.mark.slow
def test_frames_that_are_captures_leave_no_crop(project):
    lensless = {
        "frames": {"source": "folders", "path": "flat"},
        "optics": {"measurements": "captured"},
    }
    for row in range(32):
        save(
            project.folder / "flat" / f"p{row // 8}" / f"{row}.png",
            np.full((64, 64), row, np.uint8),
        )
    flat = replace(
        project, config={"lensless": lensless | {"split": {"gallery": 4}}, "results_dir": "r"}
    )
    flat.build("all", "controls")
    table = pd.read_csv(project.folder / "r" / "mine" / "lensless" / "tables" / "controls.csv")
    assert table[["surface", "variant"]].drop_duplicates().to_numpy().tolist() == [
        ["lensless", "main"]
    ]


@pytest.mark.parametrize(
    ("changes", "words"),
    [
        ({"lensless": {"surfaces": {"token": {"table": "t.csv"}}}}, "taken"),
        (
            {"lensless": {"surfaces": {"x": {"tabel": "t.csv"}}}},
            "nearest is 'lensless.surfaces.x.table'",
        ),
        ({"lensless": {"surfaces": {"x": {"join": ["low", "hihg"]}}}}, "nearest is 'high'"),
        (
            {"lensless": {"surfaces": {"x": {"model": "absent:f"}}}},
            "absent:f: it raised ModuleNotFound",
        ),
        ({"lensless": {"surfaces": {"x": {"table": "frames.csv", "columns": ["role"]}}}}, "'role'"),
        ({"budget": {"surfaces": {"tokn": 0.2}}}, "nearest is 'token'"),
    ],
)
def test_a_faulty_surface_is_refused(project, changes, words):
    with pytest.raises(InputError, match=words):
        project.build(changes=changes)
