# gazeleak's targets. The rules that make their files are in workflow/rules.

from snakemake.utils import min_version

min_version("9.27")


include: "workflow/rules/setup.smk"
include: "workflow/rules/frames.smk"
include: "workflow/rules/encoders.smk"
include: "workflow/rules/surfaces.smk"
include: "workflow/rules/streams.smk"
include: "workflow/rules/attacks.smk"
include: "workflow/rules/statistics.smk"
include: "workflow/rules/controls.smk"
include: "workflow/rules/defences.smk"
include: "workflow/rules/figures.smk"
include: "workflow/rules/archive.smk"


rule all:
    """The main tables and figures of every enabled study, and the report."""
    default_target: True
    input:
        target(PLAN, "all"),


rule lensless:
    """The lensless study's main tables and figures."""
    input:
        target(PLAN, "lensless"),


rule streams:
    """The streams study's tables and figures."""
    input:
        target(PLAN, "streams"),


rule report:
    """report.html."""
    input:
        target(PLAN, "report"),


rule controls:
    """The lensless paper's other experiments, your variants, and the published figures."""
    input:
        target(PLAN, "controls"),


rule variants:
    """Your variants beside the main run, and variants.html."""
    input:
        target(PLAN, "variants"),


rule defences:
    """Each defence at each strength, attacked again, and the cheapest that meets the budget."""
    input:
        target(PLAN, "defences"),


rule fetch:
    """Everything that needs the network."""
    input:
        target(PLAN, "fetch"),


rule archive:
    """archive.zip, for publishing. It holds the controls, variants and defences too, once made."""
    input:
        target(PLAN, "archive"),


rule paper:
    """Both papers in full, and then the archive."""
    input:
        target(PLAN, "paper"),


rule prune:
    """Delete measurements and tensors, after any other targets that are named with it."""
    input:
        lambda wildcards: SESSION.reruns.requested(but=rules.prune.rule),
    log:
        "<out>/logs/prune.log",
    localrule: True
    conda:
        ENVIRONMENT
    params:
        results=PLAN.folder,
    shell:
        f"{LAUNCH} gazeleak.plan.prune {{params.results:q}} {TO_LOG}"


rule budget:
    """The verdict on each surface in budget.surfaces. The exit status is 0 only if all are under."""
    input:
        target(PLAN, "budget"),
    log:
        "<out>/logs/budget.log",
    localrule: True
    conda:
        ENVIRONMENT
    params:
        tables=lambda wildcards: files_of(PLAN, "budget"),
        status="--no-fail" if SESSION.is_main else "",
    shell:
        f"{LAUNCH} gazeleak.report.jobs.show_budget {{params.status}} {{params.tables:q}} {TO_LOG}"


SESSION.take_over(rules)
