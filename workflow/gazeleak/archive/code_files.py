"""gazeleak's own files, in a checkout or installed, and the commit that they come from."""

import json
import subprocess
from contextlib import suppress
from functools import cache
from importlib import metadata
from pathlib import Path

from gazeleak.config.home import HOME, PACKAGE

# By name, since users keep configs of their own beside ours.
PATTERNS = [
    *["Snakefile", "run", "pyproject.toml", "README.md", "LICENSE", "CITATION.cff"],
    *["config/config.yaml", "config/paper.yaml", "config/quick.yaml"],
    *["envs/requirements.txt", "envs/development.txt", "envs/environment.yaml"],
    "workflow/rules/*.smk",
    *[
        "resources/*.html",
        "resources/*.mplstyle",
        "resources/*.md",
        "resources/*.h",
        "resources/published/*",
    ],
]


@cache
def code_files() -> dict[str, Path]:
    """By their place in a checkout."""
    files = {path.relative_to(HOME): path for pattern in PATTERNS for path in HOME.glob(pattern)}
    for path in PACKAGE.rglob("*.py"):
        files[Path("workflow") / path.relative_to(PACKAGE.parent)] = path
    return {name.as_posix(): files[name] for name in sorted(files)}


@cache
def commit() -> str | None:
    """With `-dirty` after uncommitted changes. An installed copy knows it if it came from git."""
    with suppress(OSError, subprocess.SubprocessError):
        if (HOME / ".git").exists():
            command = ["git", "describe", "--always", "--dirty", "--abbrev=40", "--exclude=*"]
            described = subprocess.run(command, cwd=HOME, capture_output=True, check=True)
            return described.stdout.decode().strip()
    for installed in metadata.distributions(name="gazeleak", path=[str(PACKAGE.parent)]):
        origin = json.loads(installed.read_text("direct_url.json") or "{}")
        if "vcs_info" in origin:
            return str(origin["vcs_info"]["commit_id"])
    return None
