"""The target `paper` on a tree in OpenEDS 2020's layout, and the archive that it ends with."""

import io
import json
import re
import shutil
import subprocess
import zipfile

import numpy as np
import pandas as pd
import pytest
import yaml
from PIL import Image
from typer.testing import CliRunner

from gazeleak.archive.checksums import sha256
from gazeleak.cli import app
from gazeleak.config.load import load_config
from gazeleak.report.wording import RECORDINGS
from trees import openeds2020, save
from workflow_runs import Project

EXAMPLES = ("forward_model", "gaze_split", "reconstruction", "psfs")


@pytest.fixture(scope="module")
def project(tmp_path_factory, resnet_file):
    folder = tmp_path_factory.mktemp("paper")
    openeds2020(folder / "hush place", clips=10, frames=8)
    spots = 255 * np.pad(np.random.default_rng(0).random((40, 40)) > 0.98, 10)
    save(folder / "hush psf.png", spots.astype(np.uint8))
    lensless = {
        "optics": {"psf": "hush psf.png"},
        "variants": {"redrawn": {"optics": {"noise": 0}, "surfaces": ["lensless"]}},
        "frames": {"source": "openeds2020", "path": str(folder / "hush place")},
        "audit": {"protocols": ["blocks"]},
        "controls": {"resnet_weights": str(resnet_file), "protocols": ["blocks"]},
    }
    config = {"results_dir": str(folder / "results"), "lensless": lensless}
    return Project(folder, config | {"cluster": {"account": "hush lab"}}).build("paper")


@pytest.fixture(scope="module")
def members(project):
    with zipfile.ZipFile(project.results / "archive.zip") as archive:
        return {name: archive.read(name) for name in archive.namelist()}


@pytest.fixture
def unpacked(project, tmp_path):
    shutil.unpack_archive(project.results / "archive.zip", tmp_path / "unpacked")
    return tmp_path / "unpacked"


def gazeleak(*arguments):
    return CliRunner().invoke(app, [str(argument) for argument in arguments])


def test_every_output_says_that_recordings_were_identified(project):
    study = project.results / "lensless"
    for path in (study / "tables").glob("*.csv"):
        assert (pd.read_csv(path)["identity"] == "recording").all(), path
    for path in [*(study / "tables").glob("*.tex"), *project.results.glob("*.html")]:
        assert RECORDINGS in path.read_text(), path
    for path in (study / "figures").glob("*.png"):
        with Image.open(path) as picture:
            assert (np.asarray(picture)[:60, :, :3] == (0x9A, 0x34, 0x12)).all(axis=2).any(), path
    clips = project.table("lensless", "clips")
    assert clips["role"].value_counts().to_dict() == {"gallery": 5, "train": 4, "validation": 1}
    assert project.table("lensless", "resnet")["dimension"].tolist().count(512) == 4


def test_the_archive_holds_the_runs_own_tables_and_figures(project, members):
    study = project.results / "lensless"
    for path in [*study.glob("tables/*"), *study.glob("figures/*")]:
        name = path.relative_to(project.results).as_posix()
        if path.stem in ("clips", *EXAMPLES):
            assert name not in members
        elif path.suffix == ".csv":
            archived = pd.read_csv(io.BytesIO(members[name]))
            pd.testing.assert_frame_equal(archived, pd.read_csv(path))
        else:
            assert name in members
    assert members["report.html"].count(b"data:image/png") == 4
    assert members["controls.html"].count(b"data:image/png") == 10


def test_the_archive_holds_no_eye_no_weights_no_name_and_no_path(project, members):
    samples = pd.read_parquet(project.results / "lensless" / "samples.parquet")
    secrets = ["hush", str(project.folder.parent), *samples["person"], *samples["sample_id"]]
    for name, data in members.items():
        assert not name.endswith((".tiff", ".npy", ".safetensors", ".log"))
        assert name.startswith("code/") or not {"surfaces", "examples", "models"} & set(
            name.split("/")
        )
        if name.endswith(".parquet"):
            table = pd.read_parquet(io.BytesIO(data))
            assert "/panel/" in name or table["sample_id"].map(str.isdecimal).all()
            assert "value" not in table
            data += table.filter(regex="^(?!scores)").to_csv().encode()
        assert not [secret for secret in secrets if secret.encode() in data], name
    scores = pd.read_parquet(io.BytesIO(members["lensless/attacks/crop/blocks.parquet"]))
    first = scores.query("attacker == 'mlp' and seed == 0 and part == 'evaluation'")
    assert first["person"].is_monotonic_increasing  # and so not in the order of the names


def test_the_archive_says_what_made_it(project, members):
    config = load_config(yaml.safe_load(members["config.yaml"]))
    assert (config.lensless.frames.path, config.lensless.mae.depth) == ("withheld", 1)
    assert json.loads(members["provenance.json"])["packages"]["pandas"] == pd.__version__
    files = [path for path in (project.folder / "hush place").rglob("*") if path.is_file()]
    listed = pd.read_csv(io.BytesIO(members["inputs.csv"]))["sha256"]
    assert sorted(listed) == sorted(map(sha256, [*files, project.folder / "hush psf.png"]))
    assert {"code/Snakefile", "code/workflow/gazeleak/cli.py", "code/LICENSE"} <= set(members)


def test_verify_names_every_altered_file(project, members, unpacked, tmp_path):
    assert gazeleak("verify", project.results / "archive.zip").exit_code == 0
    assert gazeleak("verify", unpacked).exit_code == 0
    if shutil.which("sha256sum"):
        subprocess.run(["sha256sum", "--quiet", "-c", "SHA256SUMS"], cwd=unpacked, check=True)
    (unpacked / "lensless" / "tables" / "leakage.csv").write_text("better")
    (unpacked / "config.yaml").rename(unpacked / "other.yaml")
    for changed in (unpacked, shutil.make_archive(tmp_path / "again", "zip", unpacked)):
        result = gazeleak("verify", changed)
        assert result.exit_code == 1
        assert set(result.output.splitlines()) == {
            "altered: lensless/tables/leakage.csv",
            "added: other.yaml",
            "missing: config.yaml",
        }


def test_verify_finds_a_flipped_bit_and_refuses_half_a_file(project, members, tmp_path):
    data, name = (
        bytearray((project.results / "archive.zip").read_bytes()),
        "lensless/figures/ladder.png",
    )
    data[data.index(members[name]) + 999] ^= 1
    (tmp_path / "a.zip").write_bytes(data)
    assert gazeleak("verify", tmp_path / "a.zip").output == f"altered: {name}\n"
    (tmp_path / "a.zip").write_bytes(data[:9999])
    assert gazeleak("verify", tmp_path / "a.zip").exit_code == 2


def test_the_unpacked_archive_alone_redraws_everything(members, unpacked):
    results = [name for name in members if name.endswith(".html") and "/" not in name]
    results += [n for n in members if n.startswith(("lensless/tables/", "lensless/figures/"))]
    for name in results:
        (unpacked / name).unlink()
    assert gazeleak("redraw", unpacked).exit_code == 0
    assert [n for n in results if (unpacked / "redrawn" / n).read_bytes() != members[n]] == []


@pytest.mark.parametrize(
    ("old", "new", "words"),
    [
        ('"measure_leakage"', '"prune"', "an archive may not"),
        ('"report.html"', '"../report.html"', "an archive may not"),
        ('"format_version": 2', '"format_version": 99', "Upgrade gazeleak"),
    ],
)
def test_a_recipe_that_reaches_too_far_is_refused(unpacked, old, new, words):
    recipe = unpacked / "recipe.json"
    recipe.write_text(recipe.read_text().replace(old, new))
    result = gazeleak("redraw", unpacked)
    assert (result.exit_code, words in result.output) == (2, True)
    assert not (unpacked / "redrawn").exists()


def test_once_the_paper_is_made_neither_target_has_more_to_do(project):
    assert project.planned("archive", "paper") == set()


def test_the_archive_waits_for_controls_that_are_asked_for_with_it(project):
    planned = project.planned("controls", "archive", changes={"statistics": {"seed": 1}})
    assert {"write_archive", "measure_leakage.controls", "write_page.controls"} <= planned


def test_snakemakes_report_keeps_to_the_allow_list(project):
    project.finish("paper", "--report", "snakemake.zip")
    with zipfile.ZipFile(project.folder / "snakemake.zip") as report:
        names = [name.rpartition("/")[2] for name in report.namelist()]
        page = report.read("snakemake/report.html").decode()
    assert {"ladder.png", "leakage.csv", "det.png"} <= set(names)
    assert not {"notes.csv", "clips.csv", *(f"{name}.png" for name in EXAMPLES)} & set(names)
    assert not re.findall(r".{80}hush.{1,3}(?:place|psf|lab).{80}", page)
    assert project.folder.parent.name not in page
