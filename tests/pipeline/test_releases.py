"""tests/releases/N.tar.xz is the recipe, scores and tables of an archive of format version N.

Each was written by the first code of its version, from a small run on built-in data.
"""

import tarfile
from pathlib import Path

import pandas as pd
import pytest

from gazeleak.archive.recipe import redraw
from gazeleak.io.versions import FORMAT_VERSION


@pytest.mark.parametrize("version", range(1, FORMAT_VERSION + 1))
def test_a_released_archive_redraws_to_its_own_tables(tmp_path, version):
    with tarfile.open(Path(__file__).parents[1] / "releases" / f"{version}.tar.xz") as packed:
        packed.extractall(tmp_path / "then", filter="data")
    made = redraw(tmp_path / "then", tmp_path / "now")
    assert {"report.html", "controls.html", "lensless/tables/leakage.csv"} <= set(made)
    for name in (name for name in made if name.endswith(".csv")):
        then, now = (pd.read_csv(tmp_path / side / name) for side in ("then", "now"))
        pd.testing.assert_frame_equal(now[then.columns], then, atol=1e-6, obj=name)
