"""What a config plans, without running any of it."""

from pathlib import Path

import numpy as np
import pytest
import yaml
from snakemake.iocontainers import InputFiles

from gazeleak.config.home import HOME
from gazeleak.config.load import load_config, merge
from gazeleak.io.errors import InputError
from gazeleak.plan.disk import bytes_of
from gazeleak.plan.plan import Plan
from trees import openeds2020
from workflow_runs import planned_jobs

PAPER = yaml.safe_load((HOME / "config" / "paper.yaml").read_text())
FITTING = ("train_", "fit_probes", "simulate", "index_", "represent", "extract_pixels.lensless@")


@pytest.fixture(autouse=True)
def in_scratch(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


@pytest.fixture(scope="module")
def default_jobs():
    return planned_jobs({})


def refitted(before, after):
    """The costly jobs that the second plan would run after the first."""
    done = {(name, job.fingerprint) for name, job in before.items()}
    new = [name for name, job in after.items() if (name, job.fingerprint) not in done]
    return {name for each in new if (name := each.removeprefix("streams:")).startswith(FITTING)}


@pytest.mark.parametrize(
    ("changes", "expected"),
    [
        ({"statistics": {"draws": 2000}}, set()),
        ({"device": "cpu", "cluster": {"account": "lab", "max_cpus": 3}}, set()),
        ({"attackers": {"knn": {"neighbours": 3}}}, set()),
        ({"lensless": {"variants": {"v": {"optics": {"noise": 0}}}}}, set()),
        ({"lensless": {"audit": {"pca_components": 4}}}, {"fit_probes.pca"}),
        ({"lensless": {"gspl": {"seed": 1}}}, {"train_encoder.gspl_gaze", "fit_probes.gspl"}),
        (
            {"lensless": {"gaze_split": {"rows": 4}}},
            {f"fit_probes.{s}" for s in ("token", "residual", "gaze", "true_gaze", "true_token")},
        ),
        (
            {"lensless": {"tensors": {"probe_size": 16}}},
            {"fit_probes.crop", "fit_probes.lensless", "fit_probes.reconstruction"},
        ),
    ],
)
def test_a_setting_refits_only_what_reads_it(default_jobs, changes, expected):
    assert refitted(default_jobs, planned_jobs(changes)) == expected


def test_a_new_attacker_retrains_no_encoder():
    more = {"audit": {"attackers": ["linear", "mlp", "knn"]}}
    before, after = (planned_jobs(c, "paper") for c in ({}, {"lensless": more, "streams": more}))
    assert {name.partition(".")[0] for name in refitted(before, after)} == {"fit_probes"}


def test_a_variant_adds_only_the_stages_that_it_changes(tmp_path):
    openeds2020(tmp_path / "eds", clips=6, frames=8)
    real = {"frames": {"source": "openeds2020", "path": "eds"}}
    variants = {
        "same": {"optics": {"noise": 0.01}},
        "narrow": {"gspl": {"width": 2}},
        "mask": {"optics": {"psf": "diffuser"}, "surfaces": ["crop", "lensless"]},
        "people": {"split": {"seed": 1}, "surfaces": ["lensless", "gspl"]},
    }
    after = planned_jobs({"lensless": real | {"variants": variants}}, "variants")
    assert refitted(planned_jobs({"lensless": real}), after) == {
        *["train_encoder.gspl_gaze@narrow", "fit_probes.gspl@narrow"],
        *(f"simulate.00{shard}@mask" for shard in range(4)),
        *["extract_pixels.lensless@mask", "fit_probes.lensless@mask"],
        *["train_encoder.gspl_gaze@people", "fit_probes.gspl@people", "fit_probes.lensless@people"],
        *["fit_probes.reconstruction@mask", "fit_probes.reconstruction@people"],
    }


def test_a_variant_shares_with_an_earlier_one():
    noisy = {"optics": {"noise": 0.1}}
    variants = {"a": noisy, "b": noisy | {"gspl": {"seed": 1}}}
    jobs = planned_jobs({"lensless": {"variants": variants}}, "variants")
    assert {name for name in refitted({}, jobs) if name.endswith("@b")} == {
        "train_encoder.gspl_gaze@b",
        "fit_probes.gspl@b",
    }


def test_a_variants_measurement_is_attacked_through_its_reconstruction_too():
    config = {"lensless": {"variants": {"v": {"optics": {"noise": 0}, "surfaces": "lensless"}}}}
    jobs = planned_jobs(config, "variants")
    panels = {name for name in jobs if name.startswith("run_panel") and name.endswith("@v")}
    assert panels == {"run_panel.lensless@v", "run_panel.reconstruction@v"}


def test_the_archive_holds_variants_that_are_asked_for_with_it():
    config = {"lensless": {"variants": {"v": {"optics": {"noise": 0}, "surfaces": "lensless"}}}}
    steps = planned_jobs(config, "variants", "archive")["write_archive"].job().settings["steps"]
    made = {
        Path(path).name for step in steps for paths in step["outputs"].values() for path in paths
    }
    assert {"variants.csv", "variants.pdf", "variants.html"} <= made
    assert "controls.html" not in made


def test_an_edited_or_renamed_frame_is_noticed_and_a_moved_folder_is_not(tmp_path):
    openeds2020(tmp_path / "a", clips=4, frames=8)

    def plan(path):
        return planned_jobs({"lensless": {"frames": {"source": "openeds2020", "path": path}}})

    first = plan("a")
    clip = (tmp_path / "a").rename(tmp_path / "b") / "train" / "sequences" / "7301"
    assert refitted(first, plan("b")) == set()
    (clip / "010.png").rename(clip / "011.png")
    renamed = plan("b")
    assert "train_encoder.mae_gaze" in refitted(first, renamed)
    (clip / "011.png").write_bytes((clip / "003.png").read_bytes())
    assert "train_encoder.mae_gaze" in refitted(renamed, plan("b"))


@pytest.mark.parametrize(
    ("variants", "words"),
    [
        ({"v": {"optcs": {}}}, "variant 'v', key 'optcs'.*nearest is 'optics'"),
        ({"v": {"optics": {"noise": -1}}}, "variant 'v', key 'optics.noise'"),
        ({"v": {"surfaces": ["lenless"]}}, "nearest is 'lensless'"),
        ({"v": {"variants": {}}}, "cannot change 'variants'"),
        ({"../v": {}}, "becomes a folder"),
        ({"main": {}}, "taken"),
        ({"v": {}, "V": {}}, "taken"),
    ],
)
def test_a_faulty_variant_is_refused(variants, words):
    with pytest.raises(InputError, match=words):
        Plan(load_config({"lensless": {"variants": variants}}))


def test_the_papers_size_is_a_few_hundred_jobs_and_its_disk_is_counted():
    jobs = planned_jobs(PAPER, "paper")
    assert sum(not job.rule.ruleinfo.localrule for job in jobs.values()) < 250
    measurements, tensors = 36_000 * 640 * 400 * 6, 36_000 * 3 * 224 * 224 * 4
    assert 1 < bytes_of(jobs.values()) / (measurements + tensors) < 1.25
    small = jobs["train_encoder.mae_gaze@calibration"].task
    assert small.settings["architecture"]["backbone"] == "vit_small"


def asked(job, attempt=1):
    resources = job.rule.expand_resources(job.wildcards, InputFiles(), attempt)
    return dict(resources.items())


def test_resources_follow_the_data_and_grow_on_retry_up_to_the_limits(default_jobs):
    def sizes(jobs, attempt=1):
        given = asked(jobs["train_encoder.mae_gaze"], attempt)
        return np.array([given[key] for key in ("mem_mb", "runtime", "cpus_per_task")])

    assert (sizes(planned_jobs(PAPER)) > sizes(default_jobs)).all()
    assert sizes(default_jobs, 2) / sizes(default_jobs) == pytest.approx([2, 2, 2], abs=0.1)
    limits = {"cluster": {"max_hours": 2, "max_memory_gb": 4, "max_cpus": 3}}
    assert sizes(planned_jobs(merge(PAPER, limits)), 3).tolist() == [4000, 120, 3]


def test_only_jobs_that_compute_on_the_device_ask_for_a_gpu(default_jobs):
    cluster = {"account": "lab", "partition": "cpu", "gpu_partition": "gpu"}
    jobs = planned_jobs({"device": "cuda", "cluster": cluster})
    training, resizing = (
        asked(jobs["streams:train_actions.raw"]),
        asked(jobs["preprocess.crop.000"]),
    )
    assert [training[key] for key in ("gpu", "slurm_partition", "slurm_account")] == [
        1,
        "gpu",
        "lab",
    ]
    assert asked(jobs["simulate.000"])["gpu"] == 1
    assert ("gpu" in resizing, resizing["slurm_partition"]) == (False, "cpu")
    assert "gpu" not in asked(default_jobs["streams:train_actions.raw"])


def test_the_download_stays_on_the_login_node():
    jobs = planned_jobs({}, "fetch").items()
    assert [(name, job.rule.ruleinfo.localrule) for name, job in jobs] == [("fetch_resnet", True)]


def test_the_rules_are_few_and_each_says_what_it_does(default_jobs):
    graph = default_jobs["index_frames"].graph
    rules = list(graph.rules[0].workflow.rules)
    assert len(rules) <= 64
    assert all(rule.docstring for rule in rules)
    assert all(rule.log and rule.benchmark and rule.output for rule in graph.rules)


def test_the_conda_environment_has_the_pinned_packages():
    pinned = (HOME / "envs" / "requirements.txt").read_text().splitlines()[1:]
    environment = yaml.safe_load((HOME / "envs" / "environment.yaml").read_text())
    assert environment["dependencies"][-1] == {"pip": pinned}
