"""What a Snakemake user expects of the workflow, through real Snakemake."""

import os
import re
import shutil
import subprocess
import sys
import sysconfig
import time
import zipfile
from dataclasses import replace
from pathlib import Path

import pytest
import yaml

from gazeleak.config.home import HOME
from workflow_runs import Project, copy_checkout

SMALL = {
    "lensless": {"enabled": False},
    "streams": {
        "synthetic": {"people": 4, "sessions": 2, "segments": 2, "actions": 2},
        "audit": {"protocols": ["cross_session"], "seeds": [0]},
    },
    "budget": {"surfaces": {"raw": 0.9}},
}
TABLE = "results/mine/streams/tables/utility.csv"
OTHER_SEED = {"statistics": {"seed": 1}}
# Conda's stand-in. Its environments borrow this one's packages, but not gazeleak.
CONDA = f"""#!/bin/bash
case $1 in
    --version) echo conda 25.1.1 ;;
    info) echo '{{"conda_prefix": "'$(dirname $(dirname $0))'", "platform": "linux-64"}}' ;;
    config) echo '{{"get": {{"channel_priority": "strict"}}}}' ;;
    env) while [[ $1 != --prefix ]]; do shift; done
        {sys.executable} -m venv --without-pip "$2"
        cd "$2"/lib/*/site-packages
        echo {sysconfig.get_path("purelib")} >borrowed.pth
        echo 'import sys; print("in conda", file=sys.stderr)' >say.pth
esac
"""


@pytest.fixture(scope="module")
def built(tmp_path_factory):
    return Project(tmp_path_factory.mktemp("built"), SMALL).build()


@pytest.fixture
def project(built, tmp_path):
    """A copy of the results in which every file is newer than those that were made from it."""
    shutil.copytree(built.results, tmp_path / "results" / "mine")
    files = [path for path in tmp_path.rglob("*") if path.is_file()]
    for age, path in enumerate(sorted(files, key=lambda path: path.stat().st_mtime)):
        os.utime(path, (time.time() + 3600 - age,) * 2)  # and ahead of the clock
    return replace(built, folder=tmp_path)


def example(name):
    """The block of docs/developing.md whose first line is a comment that ends in this name."""
    page = (HOME / "docs" / "developing.md").read_text()
    (block,) = re.findall(rf"```\w+\n# [^\n]*{re.escape(name)}\n(.*?)```", page, re.DOTALL)
    return block


def test_a_touched_copy_reruns_nothing_even_after_a_dry_run_of_another_config(project):
    assert "train_actions.heatmap" in project.planned(changes={"streams": {"heatmap": {"size": 8}}})
    assert "Nothing to be done" in project.finish()


def test_a_change_is_seen_whatever_the_dates_and_whatever_profile_lies_here(project):
    profile = project.folder / "profiles" / "default"
    profile.mkdir(parents=True)
    (profile / "config.yaml").write_text("rerun-triggers: [input, params, code]\n")
    before = (project.folder / TABLE).read_text()
    assert "1 of 1 steps" in project.finish(TABLE, changes={"statistics": {"draws": 1001}})
    assert (project.folder / TABLE).read_text() != before
    assert project.planned(TABLE, changes={"statistics": {"draws": 1001}}) == set()


@pytest.mark.slow
def test_touch_leaves_nothing_pending(project):
    before = project.tables()
    assert "measure_leakage" in project.finish("--touch", changes=OTHER_SEED)
    assert project.planned(changes=OTHER_SEED) == set()
    assert project.tables() == before


def test_an_output_that_was_cut_short_or_edited_is_made_again(project, built):
    scores = project.results / "streams" / "attacks" / "raw" / "cross_session.parquet"
    scores.write_bytes(scores.read_bytes()[:100])
    table, dated = project.folder / TABLE, (project.folder / TABLE).stat().st_mtime_ns
    table.write_text(table.read_text().replace("raw", "war"))
    os.utime(table, ns=(dated, dated))
    assert "2 of 2 steps" in project.finish(TABLE, str(scores.relative_to(project.folder)))
    assert project.checksums().keys() >= {scores, table}
    assert table.read_bytes() == (built.folder / TABLE).read_bytes()
    assert scores.read_bytes() == (built.folder / scores.relative_to(project.folder)).read_bytes()


def test_a_job_runs_in_a_conda_environment_that_lacks_gazeleak(project, built):
    tools = project.folder / "conda" / "bin"
    tools.mkdir(parents=True)
    (tools / "conda").write_text(CONDA)
    (tools / "conda").chmod(0o755)
    (tools / "activate").write_text('export PATH="$1/bin:$PATH"\n')
    (project.folder / TABLE).unlink()
    path = {"PATH": f"{tools}:{os.environ['PATH']}"}
    assert "in conda" in project.finish(TABLE, "--sdm", "conda", "--verbose", env=path)
    assert (project.folder / TABLE).read_bytes() == (built.folder / TABLE).read_bytes()


def test_an_undecided_budget_is_a_verdict_and_no_crash(project):
    ran = project.run("budget")
    assert ran.returncode == 4
    assert "gazeleak: budget: raw: CANNOT TELL" in ran.stdout.splitlines()[-1]
    assert "Error" not in ran.stdout


def test_an_earlier_name_of_a_rule_gets_a_pointer(project):
    ran = project.run("--set-resources", "train_mae_gaze:runtime=600")
    assert ran.returncode == 2
    assert "belong to the rule train_encoder" in ran.stdout


def test_a_sites_memory_per_cpu_does_not_replace_ours(project):
    site = ["--default-resources", "mem_mb_per_cpu=10", "--forcerun", "train_actions"]
    lines = re.findall(r"resources: (.*mem_mb_per_cpu.*)", project.finish("-n", *site))
    asked = [dict(re.findall(r"(\w+)=(\d+)", line)) for line in lines if "runtime" in line]
    assert len(asked) >= 3
    for job in asked:
        total = int(job["mem_mb_per_cpu"]) * int(job["cpus_per_task"])
        assert total == pytest.approx(int(job["mem_mb"]), abs=8)


def test_the_rule_graph_is_small_and_is_the_one_in_the_docs(tmp_path):
    graph = Project(tmp_path, {}).finish("--rulegraph")
    assert graph.count(" -> ") <= 150
    drawn = re.findall(r">(\w+)</text>", (HOME / "docs" / "rules.svg").read_text())
    assert set(re.findall(r'label = "(\w+)"', graph)) == set(drawn)


@pytest.mark.slow
def test_the_docs_own_rule_adds_its_figure_to_the_report_and_the_archive(project):
    """It uses gazeleak as a module, in which a job that follows another must run too."""
    (project.folder / "gazeleak").symlink_to(HOME)
    (project.folder / "Snakefile").write_text(example("Snakefile"))
    settings = project.settings(yaml.safe_load(example("mine.yaml")))
    (project.folder / "mine.yaml").write_text(yaml.safe_dump(settings))
    (project.results / "streams" / "tables" / "leakage.csv").unlink()
    command = [sys.executable, "-m", "snakemake", "archive", "-c1", "--configfile", "mine.yaml"]
    for words in ("write_archive", "Nothing to be done"):
        ran = subprocess.run(command, cwd=project.folder, capture_output=True, text=True)
        assert (ran.returncode, words in ran.stderr + ran.stdout) == (0, True), ran.stderr[-3000:]
    with zipfile.ZipFile(project.results / "archive.zip") as archive:
        assert archive.read("own/1.png") == (project.results / "linear.png").read_bytes()
        pages = archive.read("report.html").decode(), (project.results / "report.html").read_text()
    assert all("The linear probe alone" in page for page in pages)


@pytest.mark.slow
def test_a_new_defence_attacker_reader_or_figure_is_one_file_and_one_line(tmp_path):
    package = copy_checkout(tmp_path / "checkout") / "gazeleak"

    def add(file, code, catalogue, before, line):
        (package / file).write_text(code)
        text = (package / catalogue).read_text()
        assert before in text
        (package / catalogue).write_text(text.replace(before, f"{line.strip()}\n{before}", 1))

    defence = "defences/clipping.py", example("clipping.py"), "config/defences.py"
    add(*defence, '"gaussian": _trace', example("config/defences.py"))
    add(
        "audit/attackers/twin.py",
        "from gazeleak.audit.attackers.cosine import fit_cosine",
        "config/attackers.py",
        '"cosine": Att',
        '"twin": AttackerInfo("twin matcher", samples="twin:fit_cosine"),',
    )
    add(
        "streams/readers/ours.py",
        "from gazeleak.streams.readers.synthetic import SyntheticStreams, generate\n"
        "def read(path, made: SyntheticStreams): return generate(made)",
        "config/readers.py",
        '"gear": Reader',
        '"ours": ReaderInfo("ours:read", ("*.txt",), "synthetic"),',
    )
    add(
        "report/figures/again.py",
        "from gazeleak.report.figures.ladder import draw",
        "report/catalogue.py",
        'Part("Model sizes"',
        'Part("Once more", "again", reads="leakage people"),',
    )
    streams = SMALL["streams"] | {"recordings": {"source": "ours", "path": "."}}
    none = {name: [] for name in ("gaussian", "laplace", "spatial", "temporal", "smoothing")}
    defences = {"window": 1, "streams": none | {"clipping": [1]}}
    project = Project(tmp_path, SMALL | {"streams": streams, "defences": defences})
    build = (
        "from pathlib import Path; from workflow_runs import Project; "
        f"Project(Path('.'), {project.config}).build('all', 'defences')"
    )
    paths = {"PYTHONPATH": f"{package.parent}:{Path(__file__).parents[1]}"}
    subprocess.run([sys.executable, "-c", build], cwd=tmp_path, env=os.environ | paths, check=True)
    assert set(project.table("streams", "people")["source"]) == {"ours"}
    assert "twin" in set(project.table("streams", "leakage")["attacker"])
    assert "a limit of 1 degrees" in set(project.table("streams", "defences")["setting"])
    assert "Once more" in (project.results / "report.html").read_text()


@pytest.mark.slow
def test_a_failure_shows_its_cause_and_its_log_and_verbose_brings_snakemake_back(project):
    (project.folder / "broken.py").write_text(
        "def describe(trace, rate):\n    import os\n    print('the cause', flush=True)\n    "
        "os._exit(9)\n"
    )
    own = {"streams": {"surfaces": {"ours": {"model": "broken:describe"}}}}
    surface = "results/mine/streams/surfaces/ours.parquet"
    brief, whole = (project.run(surface, *more, changes=own) for more in ([], ["--verbose"]))
    assert (brief.returncode, whole.returncode) == (1, 1)
    assert "Its log is results/mine/streams/logs/apply_own_model/ours.log" in brief.stdout
    assert "    the cause" in brief.stdout
    assert len(brief.stdout.splitlines()) < 12
    assert "Error in rule apply_own_model" in whole.stdout
