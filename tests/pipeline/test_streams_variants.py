"""A user's own surfaces and variants in the streams study."""

import pandas as pd
import pytest

from gazeleak.io.errors import InputError
from workflow_runs import Project, planned_jobs

MODELS = """
import numpy as np

def place(trace, rate):
    return np.nanmean(trace[:, :2], axis=0)

def eye(trace, rate):
    return 1000 * trace[:, :2]
"""
SURFACES = {
    "place": {"model": "ownstreams:place"},
    "eye": {"model": "ownstreams:eye"},
    "both": {"join": ["place", "eye"]},
}


def test_a_variant_adds_only_what_it_changes():
    variants = {"fine": {"heatmap": {"size": 8}, "surfaces": "raw"}}
    jobs = planned_jobs({"streams": {"variants": variants}}, "variants")
    assert {name for name in jobs if "@" in name} == {
        f"{rule}.heatmap@fine" for rule in ("represent", "fit_probes", "run_panel")
    }


def test_a_surfaces_name_belongs_to_one_study():
    own = {"surfaces": {"mine": {"table": "mine.csv"}}}
    with pytest.raises(InputError, match=r"streams\.surfaces\.mine.*taken"):
        planned_jobs({"lensless": own, "streams": own})


@pytest.mark.slow
def test_two_rates_and_own_surfaces_in_one_run(tmp_path):
    (tmp_path / "ownstreams.py").write_text(MODELS)
    people = {"people": 8, "sessions": 1, "segments": 8, "person": 3, "actions": 2}
    variants = {"slow": {"cleaning": {"rate": 5}, "surfaces": ["raw"]}}
    streams = {"synthetic": people, "surfaces": SURFACES, "variants": variants}
    project = Project(tmp_path, {"lensless": {"enabled": False}, "streams": streams})
    project.build("all", "variants", "archive")
    samples = pd.read_parquet(project.results / "streams" / "samples.parquet")
    samples[["person", "session", "recording", "frame"]].assign(
        code=samples["person"].str[1:].astype(int) + 0.5
    ).to_csv(tmp_path / "codes.csv", index=False)
    project.build(changes={"streams": {"surfaces": {"codes": {"table": "codes.csv"}}}})

    top = "metric == 'top1' and protocol == 'segments_rotated'"
    rates = (
        project.table("streams", "leakage").query(top).set_index(["surface", "attacker"])["value"]
    )
    assert rates["codes", "highest"] == 1
    assert min(rates["place", "highest"], rates["eye", "dynamics"], rates["both", "dynamics"]) > 0.4
    compared = (
        project.table("streams", "variants")
        .query(f"{top} and surface == 'raw'")
        .set_index("variant")
    )
    assert compared["changes"]["slow"] == "cleaning.rate: 5"
    assert compared["difference"]["slow"] == pytest.approx(
        compared["value"]["slow"] - compared["value"]["main"]
    )
    assert "your variants" in (project.results / "variants.html").read_text()
