import os

from gazeleak.dag.checksums import fingerprint
from gazeleak.dag.code_hash import modules_used
from gazeleak.dag.stage import Stage
from gazeleak.stages.targets import make_plan


def test_an_edit_changes_a_fingerprint_and_a_touch_does_not(tmp_path):
    manifest, image = tmp_path / "frames.csv", tmp_path / "a.png"
    manifest.write_text("path,person\na.png,p\n")
    image.write_bytes(b"one")

    def current():
        return fingerprint([manifest, image], tmp_path / "cache.json")

    first = current()
    os.utime(image, (5, 5))
    assert current() == first
    image.write_bytes(b"two")
    assert current() != first
    image.unlink()
    assert current() != first
    image.write_bytes(b"one")
    assert current() == first


def test_a_stage_follows_its_settings_and_its_past_but_not_its_context():
    def last(noise, device):
        fields = {"settings": {"noise": noise}, "context": {"device": device}}
        first = Stage("out", "a", "simulate", {"made": ["a"]}, **fields)
        return Stage("out", "b", "attack", {}, inputs={"read": first["made"]}).fingerprint

    assert last(0.1, "cpu") == last(0.1, "cuda") != last(0.2, "cpu")


def test_jobs_hash_the_code_that_they_use_and_no_more(defaults):
    stages = {stage.name: stage for stage in make_plan(defaults).stages}
    attack, panel, training = (
        modules_used([stages[name].module, *stages[name].modules])
        for name in ("attack_crop", "lensless_panel_crop", "train_mae_gaze")
    )
    assert {"gazeleak.audit.attackers.mlp", "gazeleak.draws"} <= attack & panel
    assert "gazeleak.audit.attackers.adaptive" in panel - attack
    assert not [name for name in attack | panel if "report" in name or "intervals" in name]
    assert not [name for name in training if "audit" in name or "config.surfaces" in name]
