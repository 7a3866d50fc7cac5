"""The archive's recipe: the jobs that make its tables and figures from its predictions."""

import json
import shutil
from collections.abc import Mapping, Sequence
from pathlib import Path, PurePosixPath
from typing import Any

from gazeleak.archive.allowed import REDRAWING_JOBS
from gazeleak.io.atomic import write_text
from gazeleak.io.errors import bad_input
from gazeleak.io.jobs import Job
from gazeleak.io.progress import progress
from gazeleak.io.text import read_text
from gazeleak.io.versions import FORMAT_VERSION, VERSION_KEY, check_version

RECIPE = "recipe.json"
SECRET = "secret_pseudonyms"  # a recipe without this key had its draws made in the order of codes
SUMMARIES = "summaries"  # a copy of what cannot be worked out from the predictions


def write_recipe(folder: Path, copies: Sequence[str], steps: Sequence[Mapping[str, Any]]) -> None:
    """A step has a `job`, its `settings`, and its `inputs` and `outputs` within the archive."""
    recipe = {VERSION_KEY: FORMAT_VERSION, SECRET: True, "copies": copies, "steps": steps}
    write_text(folder / RECIPE, json.dumps(recipe, indent=1))


def redraw(archive: Path, out: Path) -> list[str]:
    """Make every table, figure and page of an unpacked archive under `out`, and list them."""
    copies, steps = _read_recipe(archive)
    for name in copies:
        (out / name).parent.mkdir(parents=True, exist_ok=True)
        shutil.copyfile(archive / SUMMARIES / name, out / name)
    made = list(copies)
    for step in progress(steps, "tables and figures"):
        inputs = {
            key: [str((out if name in made else archive) / name) for name in names]
            for key, names in step["inputs"].items()
        }
        outputs = {key: [str(out / n) for n in names] for key, names in step["outputs"].items()}
        Job(REDRAWING_JOBS[step["job"]], step["settings"], inputs, outputs).call()
        made += [name for names in step["outputs"].values() for name in names]
    return made


def _read_recipe(archive: Path) -> tuple[list[str], list[dict[str, Any]]]:
    """An archive may be anyone's, so its recipe can reach no other code and no other folder."""
    path, cure = archive / RECIPE, "Check the archive with `gazeleak verify`"
    if not path.is_file():
        raise bad_input(archive, f"it is not a folder with a {RECIPE}", "Unpack the archive first")
    try:
        recipe = json.loads(read_text(path))
        check_version(path, recipe)
        copies, steps = list(recipe["copies"]), list(recipe["steps"])
        for step in (step for step in steps if "statistics" in step["settings"]):
            step["settings"]["statistics"]["by_code"] = SECRET not in recipe
        read, written = (
            [name for step in steps for names in step[side].values() for name in names]
            for side in ("inputs", "outputs")
        )
        paths = [PurePosixPath(name) for name in [*copies, *read, *written]]
        is_confined = not any(p.is_absolute() or ".." in p.parts for p in paths)
        if not is_confined or not {step["job"] for step in steps} <= set(REDRAWING_JOBS):
            raise ValueError("it names a job or a path that an archive may not")
    except (ValueError, TypeError, KeyError, AttributeError) as error:
        raise bad_input(path, f"it is not a recipe ({error})", cure) from None
    needed = [*(f"{SUMMARIES}/{name}" for name in copies), *(set(read) - {*copies, *written})]
    if missing := next((name for name in needed if not (archive / name).is_file()), None):
        raise bad_input(archive / missing, "it is missing", cure)
    return copies, steps
