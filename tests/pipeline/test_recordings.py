import zipfile
from contextlib import chdir

import numpy as np
import pandas as pd
import pytest

from gazeleak.plan.prune import prune
from recordings import wandering
from workflow_runs import Project

STREAMS = {
    "audit": {"protocols": ["segments", "cross_recording"]},
    "recordings": {"source": "manifest", "path": "recordings.csv"},
}


def write_recordings(folder, labelled):
    rows = [
        {"path": f"{p}{r}.csv", "person": p, "action": f"do {r}"}
        for p in "abcdef"
        for r in range(2)
    ]
    for seed, row in enumerate(rows):
        stream = wandering(seed)
        table = pd.DataFrame(stream.gaze.values, columns=["gaze_x", "gaze_y", "gaze_z"])
        if labelled:
            table[["head_qx", "head_qy", "head_qz", "head_qw"]] = stream.head.values
        table.assign(time=stream.gaze.time, valid=row["path"] != "f1.csv").to_csv(
            folder / row["path"]
        )
    pd.DataFrame(rows).drop(columns=[] if labelled else "action").to_csv(folder / "recordings.csv")


@pytest.fixture(scope="module")
def project(tmp_path_factory):
    project = Project(tmp_path_factory.mktemp("recordings"), {"streams": STREAMS})
    write_recordings(project.folder, labelled=True)
    return project.build("all", "controls")


def test_real_recordings_turn_the_synthetic_study_off(project):
    assert {path.name for path in project.results.glob("[a-z]*")} - {"logs", "benchmarks"} == {
        "streams",
        "report.html",
        "controls.html",
    }
    ran = project.run("lensless")
    assert ran.returncode == 2
    assert "Set lensless.enabled to true" in ran.stdout


def test_every_representation_and_embedding_is_attacked(project):
    table = project.table("streams", "leakage")
    found = (
        table.query("metric not in ('bits', 'linkage') and attacker in ('supcon', 'linear')")
        .query("protocol in ('segments', 'cross_recording') and surface != 'logged'")
        .groupby(["surface", "attacker", "protocol"])["metric"]
        .agg(set)
        .to_dict()
    )
    expected = {}
    for name in ("raw", "engineered", "heatmap"):
        expected[name, "supcon", "segments"] = {"top1", "top5", "balanced"}  # one test segment each
        expected[name, "supcon", "cross_recording"] = {
            "top1",
            "balanced",
            "map_at_r",
        }  # five people
        expected[f"{name}_embedding", "linear", "segments"] = {"top1", "top5", "balanced"}
        expected[name, "linear", "segments"] = {"top1", "top5", "balanced"}
        expected[name, "linear", "cross_recording"] = {"top1", "balanced"}
    assert found == expected
    rotated = table.query("protocol == 'segments_rotated'").groupby("attacker")["surface"].agg(set)
    assert rotated["dynamics"] == rotated["from_engineered"] == {"logged", "raw"}
    assert rotated["highest"] >= {"logged", "raw", "engineered", "heatmap"}
    shared = table.query("surface == 'raw' and attacker == 'supcon'").set_index(
        ["protocol", "metric"]
    )["shared_recording"]
    assert shared["segments", "top1"] == shared["cross_recording", "map_at_r"] == "yes"
    assert shared["cross_recording", "top1"] == "no"


def test_an_embedding_is_probed_on_the_split_that_trained_it(project):
    study = project.results / "streams"
    held_out = [
        set(
            pd.read_parquet(study / path).query("part == 'evaluation' and seed == @seed")[
                "sample_id"
            ]
        )
        for path in (
            "predictions/raw.parquet",
            "attacks/raw_embedding/segments.parquet",
            "attacks/raw/segments.parquet",
            "attacks/raw/supcon/segments.parquet",
        )
        for seed in (55, 777)
    ]
    assert all(ids == held_out[0] for ids in held_out)
    assert len(held_out[0]) == 6


def test_the_gaps_to_raw_follow_from_the_rates(project):
    action = (
        project.table("streams", "utility").query("metric == 'top1'").set_index("surface")["value"]
    )
    person = (
        project.table("streams", "ladder")
        .query("protocol == 'segments'")
        .set_index("surface")["value"]
    )
    gaps = (
        project.table("streams", "equivalence")
        .query("protocol == 'segments'")
        .set_index(["task", "surface"])
    )
    for task, rates in (("action", action), ("identity", person)):
        expected = rates["raw"] - rates[["engineered", "heatmap"]]
        np.testing.assert_allclose(gaps.loc[[task], "value"], expected, atol=1e-9)


def test_the_report_names_what_was_left_out(project):
    page = (project.results / "report.html").read_text()
    assert "its gaze is missing or invalid: «f1.csv»" in page
    assert "1 of 6 gallery people" in page
    assert page.count("data:image/png") == 6
    assert (
        project.table("streams", "cleaning").set_index("path").loc["f1.csv", "samples_invalid"]
        == 1000
    )
    assert len(project.table("streams", "parameters")) == 9


def test_a_changed_representation_retrains_only_its_own_encoders(project):
    assert project.planned() == set()
    planned = project.planned(changes={"streams": {"heatmap": {"size": 8}}})
    assert {rule for rule in planned if rule.startswith(("index", "represent", "train"))} == {
        "represent.heatmap",
        "train_actions.heatmap",
        "train_identity.heatmap_segments",
        "train_identity.heatmap_cross_recording",
    }


@pytest.mark.slow
def test_files_without_head_pose_or_actions_give_privacy_alone(tmp_path):
    project = Project(tmp_path, {"streams": STREAMS})
    write_recordings(tmp_path, labelled=False)
    project.build(changes={"streams": {"audit": {"protocols": ["segments"]}}})
    assert set(project.table("streams", "leakage")["surface"]) == {
        "logged",
        "raw",
        "engineered",
        "heatmap",
    }
    assert project.table("streams", "utility").empty
    page = (project.results / "report.html").read_text()
    assert "no head pose" in page
    assert "no action labels" in page


def test_the_archive_names_no_file_and_no_person(project):
    project.build("archive")
    with zipfile.ZipFile(project.results / "archive.zip") as archive:
        results = [name for name in archive.namelist() if not name.startswith("code/")]
        assert not [name for name in results if b"f1.csv" in archive.read(name)]
        assert not [name for name in results if "representations" in name]
        account = pd.read_csv(archive.open("streams/tables/cleaning.csv"))
        assert b"invalid: (names withheld)" in archive.read("report.html")
        for name in ("leakage", "utility", "equivalence", "published"):
            archived = pd.read_csv(archive.open(f"streams/tables/{name}.csv"))
            pd.testing.assert_frame_equal(archived, project.table("streams", name))
    assert len(account) == 12
    assert not {"path", "person", "session", "recording"} & set(account)


@pytest.mark.slow
def test_reading_in_shards_changes_nothing_and_tells_each_fault_once(tmp_path):
    write_recordings(tmp_path, labelled=True)
    project, stored = Project(tmp_path, {"streams": STREAMS}), []
    folder = project.results / "streams"
    for shards in (1, 5):
        nodes = project.jobs(changes={"streams": {"shards": shards}})
        checks = [node for node in nodes.values() if node.task.is_check]
        assert len(checks) == (1 if shards == 1 else 6)
        with chdir(tmp_path):
            for node in checks:
                node.job().finish()
        names = [
            "samples.parquet",
            "clean.parquet",
            "surfaces/logged.parquet",
            "tables/cleaning.csv",
        ]
        stored.append([(folder / name).read_bytes() for name in names])
    assert stored[0] == stored[1]
    assert prune(project.results) > 0
    assert not list((folder / "cleaned").iterdir())

    for name in ("a0.csv", "e1.csv"):
        pd.read_csv(tmp_path / name).assign(valid=2).to_csv(tmp_path / name)
    ran = project.run("streams", changes={"streams": {"shards": 2}})
    assert ran.returncode == 2
    assert ran.stdout.count("neither true nor false") == 1
    assert "The cure for a0.csv applies to e1.csv too." in ran.stdout
