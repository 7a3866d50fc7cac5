"""What the jobs that attack share: the plan that their settings describe."""

from gazeleak.audit.plan import Plan
from gazeleak.audit.views import Step
from gazeleak.config.schema.audit import Attackers
from gazeleak.jobs.runner import Job
from gazeleak.training.device import choose_device
from gazeleak.training.resume import Checkpoint


def plan_of(job: Job) -> Plan:
    return Plan(
        attackers=job.settings["attackers"],
        seeds=job.settings["seeds"],
        settings=job.section("probes", Attackers),
        view=[Step(name, tuple(arguments)) for name, *arguments in job.settings["view"]],
        device=choose_device(job.settings["device"], job.threads),
        split_seed=job.settings.get("split_seed"),
        checked=job.settings.get("checked", True),
        precision=job.settings["precision"],
        checkpoint=lambda name: checkpoint(job, name),
    )


def checkpoint(job: Job, *names: object) -> Checkpoint:
    name = ".".join(map(str, [".resume", job.name, *names]))
    return Checkpoint(job.stamp.parents[1] / "attacks" / name, job.fingerprint)


def remove_checkpoints(job: Job) -> None:
    for path in (job.stamp.parents[1] / "attacks").glob(f".resume.{job.name}.*"):
        path.unlink()
