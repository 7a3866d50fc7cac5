"""`gazeleak check`, and the same checks at the start of a run."""

import re
from contextlib import chdir

import numpy as np
import pandas as pd
import pytest
import yaml
from typer.testing import CliRunner

from gazeleak.cli import app
from trees import save
from workflow_runs import Project

PEOPLE = {"$(touch ran)": 40, "../../out": 8, "{x}; touch ran": 8, "007": 8, "7": 2}
CONFIG = {
    "lensless": {
        "frames": {"source": "manifest", "path": "frames.csv"},
        "split": {"gallery": 4},
        "audit": {"attackers": ["linear"], "seeds": [0]},
    },
    "streams": {"recordings": {"source": "manifest", "path": "recordings.csv"}},
}


@pytest.fixture
def project(tmp_path):
    rng, folder = np.random.default_rng(0), tmp_path / "deep" / "project"
    people = [name for name, count in PEOPLE.items() for _ in range(count)]
    paths = [f"`touch ran` {i}.png" for i in range(len(people))]
    for path in paths:
        save(folder / path, rng.integers(0, 255, (8, 12), np.uint8))
    pd.DataFrame({"path": paths, "person": people}).to_csv(folder / "frames.csv", index=False)
    for name in "ab":
        yaw, pitch = np.cumsum(rng.normal(0, 0.5, (2, 900)), axis=1)
        stream = pd.DataFrame({"time": np.arange(900) / 60, "yaw": yaw, "pitch": pitch})
        stream.assign(valid=stream.index % 100 != 50).to_csv(folder / f"{name}.csv", index=False)
    (folder / "recordings.csv").write_text("path,person\na.csv,p\nb.csv,q\n")
    return Project(folder, CONFIG)


def check(project, changes=None):
    (project.folder / "mine.yaml").write_text(yaml.safe_dump(project.settings(changes)))
    with chdir(project.folder):
        ran = CliRunner().invoke(app, ["check", "mine.yaml"])
    assert not (project.folder / "results").exists()
    return ran.exit_code, " ".join(ran.stdout.split()), ran.stderr.splitlines()


def test_it_says_what_the_data_hold_and_what_a_run_would_do(project):
    status, said, _ = check(project)
    assert status == 0
    for words in [
        "5 people, sessions unknown, recordings unknown, 66 frames (2-40 a person)",
        "blocks: 4 of 4 people, 48 enrolled, 16 evaluated, chance 62.5%",
        "skipped: cross_session",
        "skipped: every encoder",
        "«007, 7» differ only",
        "2 files at 60 Hz, without head pose; 0.5 minutes are kept",
        "dropped of 1,800 rows: 18 invalid",
        "skipped: action recognition",
        "GB of disk",
    ]:
        assert words in said
    assert int(re.search(r"\(default\) (\d+)", said)[1]) == len(project.jobs())


def test_it_reports_every_error_at_once(project):
    frames = pd.read_csv(project.folder / "frames.csv").assign(yaw="1", pitch="2")
    frames.loc[3, "person"], frames.loc[10:21, "yaw"], frames.loc[30, "path"] = (
        "",
        "left",
        "gone.png",
    )
    frames.to_csv(project.folder / "frames.csv", index=False)
    (project.folder / "recordings.csv").write_text("path,person\na.csv,p\nb.csv,\nc.csv,r\n")
    (project.folder / "a.csv").write_text("time,yaw,pitch\n0,1,2\n33,1,2\n")
    status, _, errors = check(project, {"lensless": {"optics": {"psf": "psf.npy"}}})
    expected = [
        "frames.csv, row 5, column 'person'",
        *(f"frames.csv, row {row}, column 'yaw'" for row in range(12, 24)),
        "frames.csv, row 32: gone.png",
        "psf.npy",
        "recordings.csv, row 3, column 'person'",
        "recordings.csv, row 2: a.csv, column 'time'",
        "recordings.csv, row 4: c.csv",
    ]
    assert status == 2
    for error, start in zip(errors, expected, strict=True):
        assert error.startswith(f"gazeleak: error: {start}")


@pytest.mark.slow
def test_neither_study_starts_while_the_others_input_is_bad(project):
    (project.folder / "a.csv").unlink()
    errors = check(project)[2]
    ran = project.run("--keep-going")
    assert (ran.returncode, ran.stdout.splitlines()[-1:]) == (2, errors)
    assert not list(project.results.glob("lensless/logs/[!iap]*"))
    assert not list(project.results.glob("lensless/logs/preprocess*"))


@pytest.mark.slow
def test_names_reach_no_shell_and_chance_follows_the_balance(project, tmp_path):
    before = set(tmp_path.rglob("*"))
    project.finish("results/mine/lensless/surfaces/crop.parquet")
    project.build("lensless")
    made = {path.relative_to(project.folder).parts[0] for path in set(tmp_path.rglob("*")) - before}
    assert made == {".snakemake", "mine.yaml", "results"}
    chance = project.table("lensless", "leakage").groupby("metric")["chance"].max()
    assert (chance["top1"], chance["balanced"]) == (10 / 16, 1 / 4)
    assert project.table("lensless", "notes")["text"].str.contains("largest person's share").any()
