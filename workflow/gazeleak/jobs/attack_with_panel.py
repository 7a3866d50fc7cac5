"""Set the whole panel of attackers on one surface, under each protocol and at each window."""

from gazeleak.audit.background import attacked_samples
from gazeleak.audit.panel import Panel, Request
from gazeleak.audit.scores import attack_key, write_scores
from gazeleak.audit.target import read_target
from gazeleak.io.parquet import read_frame
from gazeleak.jobs.attacking import plan_of, remove_checkpoints
from gazeleak.jobs.runner import Job, log, run

PARTS = ["top1", "top5", "linkage"]


def main(job: Job) -> None:
    everyone, about = read_frame(job.input("samples"))
    samples, plan, settings = attacked_samples(everyone), plan_of(job), job.settings
    target = read_target(job.all_inputs("surface"), samples["sample_id"], plan.settings)
    request = Request(settings["protocols"], settings["windows"], settings["stored_apart"], PARTS)
    results = dict(Panel(target, samples, request, plan).attack(target))
    paths = job.all_outputs("scores")
    for stale in set(paths[0].parent.glob("[!.]*.parquet")) - set(paths):
        stale.unlink()
    for path in paths:
        if reason := results[path.stem].reason:
            log.info("%s skipped: %s", path.stem, reason)
        write_scores(path, results[path.stem], attack_key(settings["surface"], path.stem, about))
    remove_checkpoints(job)


if __name__ == "__main__":
    run(main)
