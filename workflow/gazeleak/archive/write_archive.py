"""Write archive.zip. Its tables and figures are made afresh, from nothing but what it holds."""

import json
import platform
import shutil
from collections.abc import Mapping, Sequence
from importlib import metadata
from itertools import product
from pathlib import Path
from typing import Any

import yaml

from gazeleak.archive.checksums import seal
from gazeleak.archive.code_files import code_files
from gazeleak.archive.pseudonyms import (
    draw_pseudonyms,
    publish_config,
    publish_samples,
    publish_summary,
)
from gazeleak.archive.recipe import SUMMARIES, redraw, write_recipe
from gazeleak.config.home import HOME
from gazeleak.config.schema.root import Config
from gazeleak.io.atomic import write_text
from gazeleak.io.checksums import UNREADABLE, checksums
from gazeleak.io.jobs import Job, log

SECRET = ".pseudonyms.key"  # beside the archive, and never in it


def write_archive(
    job: Job,
    config: Config,
    pages: list[str],
    steps: list[dict[str, Any]],
    inputs: dict[str, list[Path]],
    commit: str | None,
) -> None:
    """`steps` are the recipe's, and `inputs` the user's files, by kind."""
    archive = job.output("archive")
    staging = archive.with_name(".partial.archive")
    own = {each.path: f"own/{n}.png" for n, each in enumerate(config.report.figures.values(), 1)}

    def inside(path: str) -> str:
        return own.get(path) or Path(path).relative_to(job.folder).as_posix()

    for step, side in product(steps, ("inputs", "outputs")):
        step[side] = {key: list(map(inside, paths)) for key, paths in step[side].items()}
    shutil.rmtree(staging, ignore_errors=True)
    try:
        numbers: dict[str, str] = {}
        copies, stored = [], (p for p in job.all_inputs("sources") if p.suffix == ".parquet")
        pseudonyms = draw_pseudonyms(archive.with_name(SECRET), stored)
        for path in job.inputs["sources"]:
            if (name := inside(path)).endswith(".parquet"):
                publish_samples(Path(path), staging / name, numbers, pseudonyms)
            else:
                publish_summary(Path(path), staging / SUMMARIES / name)
                copies.append(name)
        write_recipe(staging, copies, steps)
        redraw(staging, staging)
        write_provenance(staging, config, commit, inputs)
        seal(staging, archive)
    finally:
        shutil.rmtree(staging, ignore_errors=True)
    log.info("%s holds %s", archive, " and ".join(f"{name}.html" for name in pages))


def write_provenance(
    folder: Path, config: Config, commit: str | None, inputs: Mapping[str, Sequence[Path]]
) -> None:
    """What made the archive: the config, the code, the packages and the input."""
    shutil.copyfile(HOME / "resources" / "archive.md", folder / "README.md")
    for name, path in code_files().items():
        (folder / "code" / name).parent.mkdir(parents=True, exist_ok=True)
        shutil.copyfile(path, folder / "code" / name)
    # The package needs this folder to install, but the profile itself may name a site's account.
    write_text(folder / "code" / "slurm" / "config.yaml", "executor: slurm\njobs: 100\n")
    _write_config(folder / "config.yaml", config.model_dump(mode="json"))
    for path in (folder / "code" / "config").iterdir():  # users edit these too
        _write_config(path, yaml.safe_load(path.read_bytes()))
    packages = {found.name: found.version for found in metadata.distributions()}
    about = {
        "commit": commit,
        "python": platform.python_version(),
        "machine": platform.machine(),
        "packages": dict(sorted(packages.items(), key=lambda item: item[0].casefold())),
    }
    write_text(folder / "provenance.json", json.dumps(about, indent=1) + "\n")
    write_text(folder / ".zenodo.json", json.dumps(_for_zenodo(config, commit), indent=1) + "\n")
    # File names often hold people's names, and so would their order.
    rows = [
        f"{kind},{checksum}\n"
        for kind, paths in inputs.items()
        for checksum in sorted(checksums(paths))
        if checksum != UNREADABLE
    ]
    write_text(folder / "inputs.csv", "".join(["input,sha256\n", *rows]))


def _for_zenodo(config: Config, commit: str | None) -> dict[str, Any]:
    """The fields of a Zenodo deposit. Those that only the user can give are left out if unset."""
    citation = yaml.safe_load((HOME / "CITATION.cff").read_bytes())
    made_by = f"gazeleak {citation['version']}" + (f" (commit {commit})" if commit else "")
    fields = {
        "title": config.archive.title or f"Identity leakage in eye tracking: {config.name}",
        "upload_type": "dataset",
        "description": f"Tables, figures and attackers' scores from {made_by}, which measures how "
        "much identity leaks at each boundary of an eye-tracking system. README.md says how to "
        "verify and redraw them.",
        "creators": [{"name": name} for name in config.archive.creators],
        "license": config.archive.license,
        "keywords": ["eye tracking", "privacy", "re-identification", "biometrics"],
        "related_identifiers": [
            {"identifier": paper["url"], "relation": "references"}
            for paper in citation["references"]
        ],
    }
    return {key: value for key, value in fields.items() if value}


def _write_config(path: Path, settings: Mapping[str, Any]) -> None:
    write_text(path, yaml.safe_dump(publish_config(settings), sort_keys=False, allow_unicode=True))
