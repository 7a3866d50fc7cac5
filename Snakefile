# gazeleak's targets. Its stages are declared in workflow/gazeleak/stages, and each becomes a rule.

from snakemake.utils import min_version

min_version("9.27")


include: "workflow/rules/setup.smk"
include: "workflow/rules/stages.smk"


rule all:
    """The main tables and figures of every enabled study, and the report."""
    default_target: True
    input:
        target_files(PLAN, "all"),


rule lensless:
    """The lensless study's main tables and figures."""
    input:
        target_files(PLAN, "lensless"),


rule streams:
    """The streams study's tables and figures."""
    input:
        target_files(PLAN, "streams"),


rule report:
    """report.html."""
    input:
        target_files(PLAN, "report"),


rule controls:
    """The lensless paper's other experiments, your variants, and the published figures."""
    input:
        target_files(PLAN, "controls"),


rule variants:
    """Your variants beside the main run."""
    input:
        target_files(PLAN, "variants"),


rule defences:
    """Each defence at each strength, attacked again, and the cheapest that meets the budget."""
    input:
        target_files(PLAN, "defences"),


rule fetch:
    """Everything that needs the network."""
    input:
        target_files(PLAN, "fetch"),


rule archive:
    """archive.zip, for publishing. It holds the controls and defences too, once they have been made."""
    input:
        target_files(PLAN, "archive", workflow),


rule paper:
    """Both papers in full, and then the archive."""
    input:
        target_files(PLAN, "paper", workflow),


rule prune:
    """Delete measurements and tensors, after any other targets that are named with it."""
    input:
        other_targets(PLAN, workflow),
    log:
        f"{PLAN.folder}/logs/prune.log",
    localrule: True
    conda:
        ENVIRONMENT
    params:
        results=PLAN.folder,
    shell:
        "python -m gazeleak.jobs.prune {params.results:q} 2>&1 | tee {log:q}"


rule budget:
    """The verdict on each surface in budget.surfaces. It fails unless all are under theirs."""
    input:
        target_files(PLAN, "budget"),
    log:
        f"{PLAN.folder}/logs/budget.log",
    localrule: True
    conda:
        ENVIRONMENT
    params:
        tables=[file.path for file in PLAN.targets.get("budget", [])],
    shell:
        "python -m gazeleak.jobs.show_budget {params.tables:q} 2>&1 | tee {log:q}"
