"""A manifest with only paths and people, and a measured PSF."""

from contextlib import chdir

import numpy as np
import pytest
from PIL import Image

from eyes import rendered
from gazeleak.io.errors import InputError
from workflow_runs import Project


@pytest.fixture(scope="module")
def project(tmp_path_factory):
    folder = tmp_path_factory.mktemp("own")
    (folder / "data").mkdir()
    samples, frames = rendered({"gallery": 8}, sessions=1, frames=16, size=[48, 32])
    samples["path"] = [f"{row.person}_{row.frame}.png" for row in samples.itertuples()]
    for name, frame in zip(samples["path"], frames, strict=True):
        Image.fromarray(frame).save(folder / "data" / name)
    samples[["path", "person"]].to_csv(folder / "data" / "frames.csv", index=False)
    spots = np.pad(200 * (np.random.default_rng(0).random((40, 40)) > 0.98), 10) + 5
    Image.fromarray(spots.astype(np.uint8)).save(folder / "data" / "psf.png")
    source = {"source": "manifest", "path": "data/frames.csv"}
    narrow = {"narrow": {"gspl": {"width": 2}, "surfaces": ["gspl"]}}
    lensless = {"frames": source, "optics": {"psf": "data/psf.png"}, "variants": narrow}
    project = Project(folder, {"lensless": lensless})
    return project.build("all", "controls")


def test_what_the_data_cannot_support_is_left_out_with_its_reason(project):
    leakage = project.table("lensless", "leakage")
    assert set(leakage["surface"]) == {"crop", "lensless", "reconstruction", "embedding", "pca"}
    caveats = ["protocol", "shared_recording", "shared_session", "synthetic"]
    assert leakage[caveats].drop_duplicates().values.tolist() == [
        [protocol, "unknown", "unknown", "no"] for protocol in ("blocks", "blocks_rotated")
    ]
    assert project.table("lensless", "utility").empty
    page = (project.results / "report.html").read_text()
    for reason in ("no gaze labels", "two known sessions", "pretrained but not fine-tuned"):
        assert reason in page
    assert "Synthetic data" not in page
    for name in ("tokens", "calibration", "tiles", "gspl_seeds", "verification"):
        assert project.table("lensless", name).empty
    notes = project.table("lensless", "controls_notes").set_index("text")["surfaces"]
    assert "calibration" in notes["The frames have no gaze labels."]
    further = (project.results / "controls.html").read_text()
    assert "Variant narrow: The frames have no gaze labels." in further


def blacken(path):
    Image.new("L", (60, 60)).save(path)


def keep_first_rows(path):
    path.write_text("".join(path.read_text().splitlines(keepends=True)[:20]))


@pytest.mark.parametrize(
    ("name", "damage", "changes", "words"),
    [
        (
            "p3_4.png",
            lambda path: path.unlink(),
            {},
            "row 54: data/p3_4.png: there is no such file",
        ),
        (
            "p3_4.png",
            lambda path: path.write_bytes(path.read_bytes()[:200]),
            {},
            "p3_4.png: the image is truncated",
        ),
        ("psf.png", blacken, {"audit": {"seeds": [5]}}, "data/psf.png: the PSF is all black"),
        ("psf.png", blacken, {"split": {"seed": 1}}, "data/psf.png: the PSF is all black"),
        ("frames.csv", keep_first_rows, {}, "data/frames.csv: too few frames"),
        ("psf.png", lambda _: None, {"optcs": {}}, "The nearest is 'lensless.optics'"),
    ],
    ids=["missing", "truncated", "black", "black and resplit", "few", "misspelt"],
)
def test_bad_input_stops_the_run_and_earlier_results_stay_whole(
    project, name, damage, changes, words
):
    path, before = project.folder / "data" / name, project.checksums()
    whole = path.read_bytes()
    damage(path)
    ran = project.run(changes={"lensless": changes})
    path.write_bytes(whole)
    assert ran.returncode == 2
    assert words in ran.stdout.strip().splitlines()[-1]
    assert "Traceback" not in ran.stdout
    assert project.checksums() == before


def test_once_the_input_is_put_right_there_is_nothing_to_redo(project):
    assert project.planned() == set()


@pytest.mark.slow
def test_no_attack_reads_the_samples_of_another_config(project):
    project.finish(
        "results/mine/lensless/samples.parquet", changes={"lensless": {"split": {"seed": 1}}}
    )
    assert project.planned() == {"assign_roles"}
    more = project.planned(changes={"lensless": {"audit": {"pca_components": 2}}})
    assert {
        "assign_roles",
        "fit_probes.pca",
        "measure_leakage.leakage",
        "write_page.report",
    } <= more
    assert "train_encoder.mae_pretrain" not in more
    attack = project.jobs()["fit_probes.crop"]
    with chdir(project.folder), pytest.raises(InputError, match="from other settings"):
        attack.job().finish()
