import importlib
import subprocess
import sys

import pytest

from gazeleak.config.home import PACKAGE
from gazeleak.plan.code_hash import imports_of

BASE = {"angles", "arrays", "draws", "config", "io"}
STUDY = BASE | {"training", "audit", "defences"}
MAY_IMPORT = {
    **dict.fromkeys([*BASE, "launch"], BASE),
    "report": BASE,
    "training": BASE,
    "archive": BASE,
    "plan": BASE | {"archive", "report", "training"},  # for their lists, and the check of a GPU
    "audit": BASE | {"training"},
    "defences": STUDY,
    "lensless": STUDY | {"table"},
    "streams": STUDY | {"table"},
    "table": STUDY | {"report", "archive", "streams"},
    "questions": STUDY | {"table", "streams"},
    "protect": STUDY | {"table", "streams", "questions"},
    "api": STUDY | {"table", "streams", "questions", "protect"},
    "commands": STUDY | {"lensless", "streams", "report", "plan", "table", "questions", "protect"},
    "cli": BASE | {"archive", "table", "questions", "commands", "api"},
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


def test_no_job_imports_snakemake():
    for path in (path for path in FILES if path.parent.name != "plan"):
        assert "import snakemake" not in path.read_text()
        assert "from snakemake" not in path.read_text()


def test_parsing_the_workflow_imports_nothing_heavy():
    names = ["gazeleak.plan.disk", "gazeleak.plan.tasks.statistics", "gazeleak.cli"]
    heavy = {"numpy", "pandas", "torch", "matplotlib", "pyarrow", "scipy"}
    code = f"import sys, {', '.join(names)}; print({heavy} & set(sys.modules))"
    ran = subprocess.run(
        [sys.executable, "-c", code], cwd=PACKAGE.parent, capture_output=True, text=True
    )
    assert ran.stdout.strip() == "set()", ran.stderr


def test_every_public_name_can_be_imported():
    api = importlib.import_module("gazeleak.api")
    assert {"Audit", "InputError", "Verdict", "audit", "convert"} <= set(api.__all__)
    assert [name for name in api.__all__ if not hasattr(api, name)] == []
