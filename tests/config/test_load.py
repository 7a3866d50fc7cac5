from collections import Counter

import pytest
import yaml

from gazeleak.config.home import HOME
from gazeleak.config.load import load_config
from gazeleak.io.errors import InputError
from gazeleak.lensless.roles import draw_roles
from gazeleak.lensless.synthetic.dataset import people_of


def test_a_user_file_changes_only_what_it_names(defaults):
    config = load_config({"lensless": {"optics": {"noise": 0.5}, "mae": None}}, ["runs/mine.yaml"])
    assert config.name == "mine"
    assert config.lensless.optics.noise == 0.5
    assert config.lensless.optics.psf == "contour"
    assert config.lensless.mae == defaults.lensless.mae
    assert load_config({"name": 2026}, ["mine.yaml"]).name == "2026"


@pytest.mark.parametrize(
    ("overrides", "wrong", "right"),
    [
        ({"lensles": {}}, "lensles", "lensless"),
        ({"lensless": {"optics": {"pfs": "x"}}}, "lensless.optics.pfs", "lensless.optics.psf"),
        ({"lensless": {"psf": "x"}}, "lensless.psf", "lensless.optics.psf"),
        ({"attackers": {"mlp": {"Hidden": 3}}}, "attackers.mlp.Hidden", "attackers.mlp.hidden"),
    ],
)
def test_a_misspelt_key_is_refused_with_the_nearest(overrides, wrong, right):
    with pytest.raises(InputError) as refusal:
        load_config(overrides, ["mine.yaml"])
    assert str(refusal.value) == (
        f"mine.yaml, key '{wrong}': there is no such key. The nearest is '{right}'."
    )


@pytest.mark.parametrize(
    ("overrides", "words"),
    [
        ({"lensless": {"shards": 0}}, "'lensless.shards'.*greater than or equal to 1"),
        ({"lensless": {"shards": True}}, "'lensless.shards'.*not true or false"),
        ({"lensless": {"split": {"gallery": "all"}}}, "'lensless.split.gallery'.*'auto'.*integer"),
        ({"lensless": {"frames": {"path": "f.csv"}}}, "'lensless.frames'.*name the source too"),
        ({"lensless": {"frames": {"source": "manifest"}}}, "needs a path"),
        ({"lensless": {"frames": "f.csv"}}, "'lensless.frames'.*section"),
        ({"lensless": {"mae": {"patch_size": 5}}}, "encoder_size.*patch_size"),
        ({"lensless": {"audit": {"seeds": [1, 1]}}}, "'lensless.audit.seeds'.*twice"),
        ({"lensless": {"optics": {"noise": float("nan")}}}, "'lensless.optics.noise'"),
        ({"name": "../elsewhere"}, "'name'.*slash"),
    ],
)
def test_a_bad_value_is_refused_by_key(overrides, words):
    with pytest.raises(InputError, match=words):
        load_config(overrides)


@pytest.mark.parametrize("path", sorted((HOME / "config").glob("*.yaml")), ids=lambda p: p.name)
def test_shipped_configs_are_valid(path):
    assert load_config(yaml.safe_load(path.read_text()), [path]).name in (path.stem, "demo")


def test_the_paper_config_has_the_papers_sizes():
    paper = load_config(yaml.safe_load((HOME / "config" / "paper.yaml").read_text())).lensless
    roles = draw_roles(people_of(paper.synthetic), (), paper.split, "")
    assert Counter(roles.values()) == {"train": 288, "validation": 36, "gallery": 36}
    assert (paper.tensors.encoder_size, paper.mae.patch_size, paper.mae.depth) == (224, 16, 12)
