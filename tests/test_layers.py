import subprocess
import sys

import pytest

from gazeleak.config.home import PACKAGE
from gazeleak.dag.code_hash import imports_of

BASE = {"angles", "arrays", "draws", "config", "io"}
STUDY = BASE | {"training", "audit", "defences"}
MAY_IMPORT = {
    **dict.fromkeys(BASE, BASE),
    "dag": BASE,
    "report": BASE,
    "training": BASE,
    "audit": BASE | {"training"},
    "defences": STUDY,
    "lensless": STUDY,
    "streams": STUDY,
    "archive": BASE | {"dag", "jobs"},  # of the jobs, only their runner
    "stages": BASE | {"dag", "archive"},
    "jobs": STUDY | {"lensless", "streams", "report", "archive", "dag", "stages", "table"},
    "table": STUDY | {"report", "dag"},
    "api": STUDY | {"table"},
    "check": STUDY | {"lensless", "streams", "report", "dag", "stages", "jobs"},
    "cli": BASE | {"dag", "archive", "table", "check"},
    "__main__": {"cli"},
}
FILES = [path for path in PACKAGE.rglob("*.py") if path.name != "__init__.py"]


@pytest.mark.parametrize("layer", sorted(MAY_IMPORT))
def test_imports_point_down(layer):
    modules = [".".join(path.relative_to(PACKAGE.parent).with_suffix("").parts) for path in FILES]
    assert {module.split(".")[1] for module in modules} <= set(MAY_IMPORT)
    for module in modules:
        if module.split(".")[1] == layer:
            used = {name.split(".")[1] for name in imports_of(module)}
            assert used <= MAY_IMPORT[layer] | {layer}, module


def test_code_hashes_can_see_all_code():
    """They follow absolute imports of modules, and skip packages' own files."""
    for path in FILES:
        assert "\nfrom ." not in path.read_text(), path
    for path in PACKAGE.rglob("__init__.py"):
        assert len(path.read_text().splitlines()) == 1, path


def test_the_library_never_imports_snakemake():
    for path in FILES:
        assert "import snakemake" not in path.read_text()
        assert "from snakemake" not in path.read_text()


def test_parsing_the_workflow_imports_nothing_heavy():
    names = [f"gazeleak.dag.{path.stem}" for path in (PACKAGE / "dag").glob("[a-z]*.py")]
    names += ["gazeleak.stages.targets", "gazeleak.cli"]
    heavy = {"numpy", "pandas", "torch", "matplotlib", "pyarrow", "scipy"}
    code = f"import sys, {', '.join(names)}; print({heavy} & set(sys.modules))"
    ran = subprocess.run(
        [sys.executable, "-c", code], cwd=PACKAGE.parent, capture_output=True, text=True
    )
    assert ran.stdout.strip() == "set()", ran.stderr
