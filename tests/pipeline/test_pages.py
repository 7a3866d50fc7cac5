"""The pages in a real browser, the tables in LaTeX, and the archive's pseudonyms."""

import io
import json
import re
import shutil
import subprocess
import zipfile

import numpy as np
import pandas as pd
import pytest

from browser import faults_of
from gazeleak.audit.samples import person_codes


@pytest.mark.parametrize("width", [360, 1280])
def test_a_browser_finds_no_fault_in_a_page(built_in, tmp_path, width):
    for page in ("report", "controls"):
        assert faults_of(built_in.results / f"{page}.html", width, tmp_path) == []


def test_the_browser_would_find_a_fault(tmp_path):
    page = (
        '<a href="#gone">a</a><a href="gone.html">b</a><p style="width: 900px">c</p><img src="x">'
    )
    (tmp_path / "page.html").write_text(f"{page}<script>missing()</script>")
    found = " ".join(faults_of(tmp_path / "page.html", 360, tmp_path))
    assert all(word in found for word in ("overflow", "#gone", "gone.html", "picture", "missing"))


def test_the_pages_link_to_each_other_and_open_with_the_highest_rate(built_in):
    report, controls = (
        (built_in.results / f"{n}.html").read_text() for n in ("report", "controls")
    )
    assert ('href="controls.html"' in report, 'href="report.html"' in controls) == (True, True)
    assert 'href="defences.html"' not in report
    assert "Only the picture&#39;s position and brightness</th>" in controls
    rows = built_in.table("lensless", "leakage").query(
        "attacker == 'highest' and metric == 'top1' and window == 1 "
        "and protocol == 'cross_session_rotated' and surface in ['lensless', 'reconstruction']"
    )
    line = re.search(r"lensless sensor&#39;s blur</th>.*?<b>(.*?)%", report, re.DOTALL)
    assert float(line[1]) == pytest.approx(100 * rows["value"].max(), abs=0.051)


@pytest.mark.skipif(not shutil.which("pdflatex"), reason="it needs pdflatex")
def test_every_table_compiles(built_in, tmp_path):
    tables = sorted(built_in.results.glob("*/tables/*.tex"))
    body = "\n\\clearpage\n".join(path.read_text() for path in tables)
    start = r"\documentclass{article}\usepackage{booktabs,longtable}\begin{document}"
    (tmp_path / "all.tex").write_text(f"{start}\n{body}\n\\end{{document}}\n")
    command = ["pdflatex", "-interaction=nonstopmode", "-halt-on-error", "all.tex"]
    ran = subprocess.run(command, cwd=tmp_path, capture_output=True, text=True, errors="replace")
    assert (len(tables) > 15, ran.returncode) == (True, 0), ran.stdout[-2000:]


def test_a_figure_takes_its_font_and_width_from_the_config(built_in):
    figure = built_in.results / "lensless" / "figures" / "ladder.pdf"
    look = {"report": {"font": "STIXGeneral", "font_size": 7, "width": 3.4}}
    output = built_in.finish(str(figure), changes=look)
    drawn = figure.read_bytes()
    built_in.build("all", "controls")
    assert "1 of 1 steps" in output
    assert b"STIXGeneral" in drawn
    assert float(re.search(rb"/MediaBox \[ 0 0 (\S+)", drawn)[1]) == pytest.approx(3.4 * 72)


@pytest.mark.slow
def test_pseudonyms_follow_from_a_secret_and_change_no_table(built_in):
    gallery = pd.read_parquet(built_in.results / "lensless" / "samples.parquet")
    name, orders = "lensless/attacks/crop/blocks.parquet", []
    own = pd.read_parquet(built_in.results / name)
    assert set(own["person"]) == set(person_codes(gallery.query("role == 'gallery'")).values())

    def by_person(scores):
        return scores["scores"].map(np.max).groupby(scores["person"]).sum().round(2).tolist()

    for secret in ("one", "another"):
        (built_in.results / ".pseudonyms.key").write_text(f"{secret} secret")
        (built_in.results / "archive.zip").unlink(missing_ok=True)
        built_in.jobs("archive", "controls")["write_archive"].job().finish()
        with zipfile.ZipFile(built_in.results / "archive.zip") as archive:
            members = {each: archive.read(each) for each in archive.namelist()}
        orders.append(by_person(pd.read_parquet(io.BytesIO(members[name]))))
        assert not any(f"{secret} secret".encode() in data for data in members.values())
        for path in (built_in.results / "lensless" / "tables").glob("*.csv"):
            archived = pd.read_csv(io.BytesIO(members[f"lensless/tables/{path.name}"]))
            pd.testing.assert_frame_equal(archived, pd.read_csv(path), obj=path.name)
    assert len({tuple(order) for order in [*orders, by_person(own)]}) == 3
    assert sorted(orders[0]) == pytest.approx(sorted(by_person(own)), abs=0.011)
    assert json.loads(members[".zenodo.json"])["upload_type"] == "dataset"
