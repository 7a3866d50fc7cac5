"""Write archive.zip. Its tables and figures are made afresh, from nothing but what it holds."""

import shutil
from pathlib import Path
from typing import Any

from gazeleak.archive.checksums import seal
from gazeleak.archive.provenance import write_provenance
from gazeleak.archive.pseudonyms import publish_samples, publish_summary
from gazeleak.archive.recipe import SUMMARIES, redraw, write_recipe
from gazeleak.config.schema.root import Config
from gazeleak.dag.stage import Stage
from gazeleak.jobs.runner import Job, log, run
from gazeleak.stages.archive import contents
from gazeleak.stages.targets import ARCHIVES, plan_results


def main(job: Job) -> None:
    plan, pages = plan_results(job.section("config", Config))
    packed = contents(plan, {name: pages[name] for name in job.settings["pages"]})
    results, archive = Path(plan.folder), job.output("archive")
    staging = archive.with_name(".partial.archive")

    def inside(path: str) -> str:
        return Path(path).relative_to(results).as_posix()

    def step(stage: Stage) -> dict[str, Any]:
        described = stage.describe(None, 1)
        del described["outputs"]["stamp"]
        files = {
            side: {key: list(map(inside, paths)) for key, paths in described[side].items()}
            for side in ("inputs", "outputs")
        }
        return {"job": stage.job, "settings": described["settings"], **files}

    shutil.rmtree(staging, ignore_errors=True)
    try:
        numbers: dict[str, str] = {}
        copies = []
        for name in (inside(file.path) for file in packed.sources):
            if name.endswith(".parquet"):
                publish_samples(results / name, staging / name, numbers)
            else:
                publish_summary(results / name, staging / SUMMARIES / name)
                copies.append(name)
        write_recipe(staging, copies, [step(stage) for stage in packed.steps])
        redraw(staging, staging)
        write_provenance(staging, plan.config, job.settings["commit"], plan.inputs)
        for name in ARCHIVES.values():  # all write this file, so no stamp still vouches for it
            job.stamp.with_name(name).unlink(missing_ok=True)
        seal(staging, archive)
    finally:
        shutil.rmtree(staging, ignore_errors=True)
    log.info("%s holds %s", archive, " and ".join(f"{name}.html" for name in job.settings["pages"]))


if __name__ == "__main__":
    run(main)
