"""What a config plans, without running any of it."""

import pytest
import yaml

from gazeleak.config.home import HOME
from gazeleak.config.load import load_config, merge
from gazeleak.dag import rules
from gazeleak.dag.disk import bytes_of
from gazeleak.dag.stage import in_order
from gazeleak.io.errors import InputError
from gazeleak.stages.targets import make_plan
from trees import openeds2020

PAPER = yaml.safe_load((HOME / "config" / "paper.yaml").read_text())
FITTING = ("train_", "attack_", "simulate", "index_", "represent_", "extract_lensless__")


@pytest.fixture(autouse=True)
def in_scratch(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


def plan_of(changes):
    return make_plan(load_config(changes))


def stages_of(plan, target):
    return in_order([file.stage for file in plan.targets[target]])


def refitted(before, after, target="all"):
    """The costly stages of a target that the second plan would run after the first."""
    done = {(stage.name, stage.fingerprint) for stage in before.stages}
    new = [s.name for s in stages_of(after, target) if (s.name, s.fingerprint) not in done]
    return {name for name in new if name.startswith(FITTING)}


@pytest.mark.parametrize(
    ("changes", "expected"),
    [
        ({"statistics": {"draws": 2000}}, set()),
        ({"device": "cpu", "cluster": {"account": "lab", "max_cpus": 3}}, set()),
        ({"attackers": {"knn": {"neighbours": 3}}}, set()),
        ({"lensless": {"variants": {"v": {"optics": {"noise": 0}}}}}, set()),
        ({"lensless": {"audit": {"pca_components": 4}}}, {"attack_pca"}),
        ({"lensless": {"gspl": {"seed": 1}}}, {"train_gspl_gaze", "attack_gspl"}),
        (
            {"lensless": {"gaze_split": {"rows": 4}}},
            {f"attack_{s}" for s in ("token", "residual", "gaze", "true_gaze", "true_token")},
        ),
        (
            {"lensless": {"tensors": {"probe_size": 16}}},
            {"attack_crop", "attack_lensless", "attack_reconstruction"},
        ),
    ],
)
def test_a_setting_refits_only_what_reads_it(changes, expected):
    assert refitted(plan_of({}), plan_of(changes)) == expected


def test_a_new_attacker_retrains_no_encoder():
    more = {"audit": {"attackers": ["linear", "mlp", "knn"]}}
    changed = refitted(plan_of({}), plan_of({"lensless": more, "streams": more}), "paper")
    assert {name.partition("_")[0] for name in changed} == {"attack"}


def test_a_variant_adds_only_the_stages_that_it_changes(tmp_path):
    openeds2020(tmp_path / "eds", clips=6, frames=8)
    real = {"frames": {"source": "openeds2020", "path": "eds"}}
    variants = {
        "same": {"optics": {"noise": 0.01}},
        "narrow": {"gspl": {"width": 2}},
        "mask": {"optics": {"psf": "diffuser"}, "surfaces": ["crop", "lensless"]},
        "people": {"split": {"seed": 1}, "surfaces": ["lensless", "gspl"]},
    }
    before, after = (plan_of({"lensless": real | {"variants": v}}) for v in ({}, variants))
    assert refitted(before, after, "variants") == {
        *["train_gspl_gaze__narrow", "attack_gspl__narrow"],
        *["extract_lensless__mask", "attack_lensless__mask"],
        *["train_gspl_gaze__people", "attack_gspl__people", "attack_lensless__people"],
    }


def test_a_file_has_the_same_stamp_under_any_config():
    """Or one config's stamp could vouch for what another has since written."""
    stamps = {}
    for surfaces in (["lensless"], ["lensless", "embedding"]):
        variants = {"v": {"optics": {"noise": 1}, "surfaces": surfaces}}
        plan = plan_of({"lensless": {"variants": variants}})
        for stage in set(plan.stages) - set(plan.archives):
            for file in stage.made:
                assert stamps.setdefault(file.path, stage.stamp.path) == stage.stamp.path


def test_an_edited_or_renamed_frame_is_noticed_and_a_moved_folder_is_not(tmp_path):
    openeds2020(tmp_path / "a", clips=4, frames=8)

    def plan(path):
        return plan_of({"lensless": {"frames": {"source": "openeds2020", "path": path}}})

    first = plan("a")
    clip = (tmp_path / "a").rename(tmp_path / "b") / "train" / "sequences" / "7301"
    assert refitted(first, plan("b")) == set()
    (clip / "010.png").rename(clip / "011.png")
    renamed = plan("b")
    assert "train_mae_gaze" in refitted(first, renamed)
    (clip / "011.png").write_bytes((clip / "003.png").read_bytes())
    assert "train_mae_gaze" in refitted(renamed, plan("b"))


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
        plan_of({"lensless": {"variants": variants}})


def test_the_papers_size_is_a_few_hundred_jobs_and_its_disk_is_counted():
    plan = plan_of(PAPER)
    stages = stages_of(plan, "paper")
    assert plan.amounts[0] == "36,000 frames"
    assert sum(max(len(stage.shards), 1) for stage in stages if not stage.cost.local) < 250
    measurements, tensors = 36_000 * 640 * 400 * 6, 36_000 * 3 * 224 * 224 * 4
    assert 1 < bytes_of(stages) / (measurements + tensors) < 1.25
    (small,) = (stage for stage in stages if stage.name == "train_mae_gaze__calibration")
    assert small.settings["architecture"]["backbone"] == "vit_small"


def asked(changes, name, attempt=1):
    plan = plan_of(changes)
    (stage,) = (stage for stage in plan.stages if stage.name == name)
    resources = rules.resources(stage, plan.config).items()
    return {key: value(None, attempt) if callable(value) else value for key, value in resources}


def test_resources_follow_the_data_and_grow_on_retry_up_to_the_limits():
    small, large = (asked(config, "train_mae_gaze") for config in ({}, PAPER))
    assert all(large[key] > small[key] for key in ("mem_mb", "runtime", "cpus_per_task"))
    again = asked({}, "train_mae_gaze", attempt=2)
    assert [again[key] / small[key] for key in again] == pytest.approx([2, 2, 2], abs=0.1)
    limits = {"cluster": {"max_hours": 2, "max_memory_gb": 4, "max_cpus": 3}}
    assert list(asked(merge(PAPER, limits), "train_mae_gaze", 3).values()) == [4000, 120, 3]


def test_only_jobs_that_compute_on_the_device_ask_for_a_gpu():
    config = {
        "device": "cuda",
        "cluster": {"account": "lab", "partition": "cpu", "gpu_partition": "gpu"},
    }
    training, resizing = (asked(config, name) for name in ("train_action_raw", "preprocess_crop"))
    assert (training["gpu"], training["slurm_partition"], training["slurm_account"]) == (
        1,
        "gpu",
        "lab",
    )
    assert asked(config, "simulate")["gpu"] == 1
    assert ("gpu" in resizing, resizing["slurm_partition"]) == (False, "cpu")
    assert "gpu" not in asked({}, "train_action_raw")


def test_the_download_stays_on_the_login_node():
    assert [(s.name, s.cost.local) for s in stages_of(plan_of({}), "fetch")] == [
        ("fetch_resnet", True)
    ]


def test_the_conda_environment_has_the_pinned_packages():
    pinned = (HOME / "envs" / "requirements.txt").read_text().splitlines()[1:]
    environment = yaml.safe_load((HOME / "envs" / "environment.yaml").read_text())
    assert environment["dependencies"][-1] == {"pip": pinned}
