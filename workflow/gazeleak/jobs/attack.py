"""Attack one surface under each protocol, with each window, probe and seed."""

from dataclasses import replace

from gazeleak.audit.attack import attack_surface
from gazeleak.audit.pooling import read_for_probes
from gazeleak.audit.scores import attack_key, write_scores
from gazeleak.audit.views import join
from gazeleak.io.parquet import read_frame
from gazeleak.jobs.attacking import plan_of
from gazeleak.jobs.runner import Job, log, run


def main(job: Job) -> None:
    samples, about = read_frame(job.input("samples"))
    gallery = samples[samples["role"] == "gallery"]
    plan = plan_of(job)
    surface = join([read_for_probes(p, gallery["sample_id"]) for p in job.all_inputs("surface")])
    note = {"note": surface.metadata["note"]} if "note" in surface.metadata else {}
    attacks = [
        (scores, attack_key(job.settings["surface"], protocol, about) | {"window": window})
        for window in job.settings["windows"]
        for protocol, scores in attack_surface(
            surface, gallery, job.settings["protocols"], replace(plan, window=window)
        ).items()
    ]
    paths = job.all_outputs("scores")
    for stale in set(paths[0].parent.glob("[!.]*.parquet")) - set(paths):
        stale.unlink()
    for path, (scores, key) in zip(paths, attacks, strict=True):
        if scores.reason:
            log.info("%s skipped: %s", key["protocol"], scores.reason)
        write_scores(path, scores, {**key, **note, "variant": job.settings["variant"]})


if __name__ == "__main__":
    run(main)
