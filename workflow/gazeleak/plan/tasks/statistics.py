"""The studies' main tables, and the verdict on each budget."""

from typing import TYPE_CHECKING

from gazeleak.archive.code_files import commit
from gazeleak.config.protocols import both_forms
from gazeleak.config.surfaces import REPRESENTATIONS, derived_from
from gazeleak.config.variants import GENERATED_PSFS, repeats
from gazeleak.plan.graph import Files
from gazeleak.plan.runs import FramesRun, StreamsRun, Study, study_of
from gazeleak.plan.sweeps import judged_protocols
from gazeleak.plan.task import Task, pick
from gazeleak.plan.tasks import controls, encoders
from gazeleak.plan.tasks.attacks import attacked, budgets_of, scores

if TYPE_CHECKING:
    from gazeleak.plan.plan import Plan


def _per_representation(study: Study, pattern: str) -> list[str]:
    """A streams study's files for each representation, and each protocol if `pattern` has one."""
    protocols = study.settings.audit.protocols
    names = (pattern.format(name, protocol) for name in REPRESENTATIONS for protocol in protocols)
    return study.files(*dict.fromkeys(names))


def probe_scores(study: Study) -> list[str]:
    """The scores of the papers' own attackers."""
    supcon = _per_representation(study, "attacks/{}/supcon/{}.parquet")
    return [*supcon, *scores(study, attacked(study))]


def panel_scores(study: Study) -> list[str]:
    return scores(study, attacked(study), of_panel=True)


def measured(plan: "Plan", study: Study, table: str) -> Files:
    if table == "controls":
        return {"scores": [path for _, path in controls.labelled_scores(plan, study)]}
    if table == "curves":
        return {"panels": panel_scores(study)}
    again = {
        f"repeat:{run.variant.name}": scores(run, run.variant.surfaces, of_panel=True)
        for run in _repeats(plan, study)
    }
    return {"scores": probe_scores(study), "panels": panel_scores(study), **again}


def _repeats(plan: "Plan", study: Study) -> list[FramesRun]:
    if isinstance(study, StreamsRun):
        return []
    return plan.variants(*(variant.name for variant in repeats(study.settings)))


def leakage(plan: "Plan", study: Study, table: str) -> Task | None:
    settings = {**pick(study.config, "statistics"), "study": study_of(study)}
    if table == "curves":
        return Task("audit.jobs.measuring:measure_curves", settings)
    if table == "controls":
        if isinstance(study, StreamsRun):
            return None
        settings["variants"] = [variant for variant, _ in controls.labelled_scores(plan, study)]
    else:
        settings["repeats"] = [run.variant.name for run in _repeats(plan, study)]
    return Task("audit.jobs.measuring:measure_leakage", settings)


def compared(study: Study) -> Files:
    return {
        "reference": scores(study, ["crop"]),
        "other": scores(study, ["lensless"]),
        "action": _per_representation(study, "predictions/{}.parquet"),
        "identity": _per_representation(study, "attacks/{}/supcon/{}.parquet"),
    }


def equivalence(study: Study) -> Task:
    if isinstance(study, StreamsRun):
        return Task(
            "streams.jobs.comparing:compare_representations", pick(study.config, "statistics")
        )
    return Task("audit.statistics.equivalence:compare_surfaces", pick(study.config, "statistics"))


def useful(study: Study, table: str) -> Files:
    errors = study.files(f"errors/{'gaze' if table == 'utility' else table}.parquet")
    return {"errors": errors, "scores": _per_representation(study, "predictions/{}.parquet")}


def utility(study: Study, table: str) -> Task | None:
    if isinstance(study, FramesRun):
        return Task("audit.jobs.measuring:measure_gaze_error")
    task = Task("streams.jobs.comparing:measure_actions", pick(study.config, "statistics"))
    return task if table == "utility" else None


def provenance(study: Study) -> Task:
    """The table records the commit at the time of the last change to any score."""
    files = study.survey[0] if isinstance(study, StreamsRun) else study.survey.files
    data = f"{len(files.paths):,} files with the fingerprint {files.fingerprint}"
    return Task(
        "report.jobs.gathering:describe_provenance", context={"commit": commit(), "data": data}
    )


def models(study: Study) -> list[str]:
    if isinstance(study, FramesRun):
        return [path for surface in encoders.MODELS for path in encoders.weights(study, surface)]
    patterns = ["models/action_{}.safetensors", "models/identity_{}_{}.safetensors"]
    return [path for pattern in patterns for path in _per_representation(study, pattern)]


def training(study: Study) -> Task:
    """The recovery was measured earlier, so that its table needs no pruned file to come back."""
    is_lensless = isinstance(study, FramesRun)
    return Task(
        "report.jobs.gathering:collect_training",
        reads=["samples", "models", *["recovery"] * is_lensless],
        writes=["tables/training.csv", f"tables/{'recovery' if is_lensless else 'parameters'}.csv"],
    )


def described(plan: "Plan", study: Study, scope: str) -> Files:
    if scope:
        return controls.described(plan, study, scope)
    attacks = [*probe_scores(study), *panel_scores(study)]
    psf = study.files("optics/psf.safetensors")
    return {"samples": study.files("samples.parquet"), "scores": attacks, "psf": psf}


def description(study: Study, scope: str) -> Task | None:
    if scope:
        return controls.description(study, scope)
    if isinstance(study, StreamsRun):
        notes = [f"Head pose is {study.settings.cleaning.head_pose}."]
        return Task("audit.jobs.describing:describe_study", {"notes": notes})
    psf = study.settings.optics.psf
    psf = f"'{psf}'" if psf in GENERATED_PSFS else "measured"
    note = "The measurements are real captures." if study.captured else f"The PSF is {psf}."
    return Task("audit.jobs.describing:describe_study", {"notes": [note]})


def judged(study: Study) -> Files:
    """For each budget, every attack on its surface and on what can be worked out from it."""

    def attacks(name: str) -> list[str]:
        protocols = judged_protocols(study.config, study_of(study))
        supcon = study.files(*(f"attacks/{name}/supcon/{each}.parquet" for each in protocols))
        return [*scores(study, [name], of_panel=True), *scores(study, [name]), *supcon]

    return {
        f"scores:{name}": [p for read in derived_from(study_of(study), name) for p in attacks(read)]
        for name in budgets_of(study)
    }


def budget(study: Study) -> Task | None:
    config, budgets = study.config, budgets_of(study)
    settings = pick(config.budget, "window") | pick(config, "statistics") | {"budgets": budgets}
    settings["protocols"] = both_forms(judged_protocols(config, study_of(study)))
    return Task("audit.jobs.measuring:judge_budget", settings) if budgets else None
