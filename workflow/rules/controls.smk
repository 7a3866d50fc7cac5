# The tables of the further experiments and of variants.

from gazeleak.plan.tasks import controls


rule select_experiments:
    """Copy each experiment's rows of controls.csv into a table of its own."""
    input:
        table="<out>/lensless/tables/controls.csv",
    output:
        cues="<out>/lensless/tables/cues.csv",
        resnet="<out>/lensless/tables/resnet.csv",
        protocols="<out>/lensless/tables/protocols.csv",
        attackers="<out>/lensless/tables/attackers.csv",
        tiles="<out>/lensless/tables/tiles.csv",
    log:
        "<out>/lensless/logs/select_experiments.log",
    benchmark:
        "<out>/lensless/benchmarks/select_experiments.tsv"
    localrule: True
    params:
        job=controls.experiments,
    shell:
        RUN_JOB


rule compare_variants:
    """Set variants beside the main run: other optics, other trainings, or your own."""
    input:
        unpack(picked(controls.varied)),
    output:
        table="<out>/{study}/tables/{comparison}.csv",
    log:
        "<out>/{study}/logs/compare_variants/{comparison}.log",
    benchmark:
        "<out>/{study}/benchmarks/compare_variants/{comparison}.tsv"
    wildcard_constraints:
        comparison="optics|gspl_seeds|variants",
    localrule: True
    params:
        job=controls.comparison,
    shell:
        RUN_JOB


rule measure_verification:
    """Work out how well a claimed identity can be verified."""
    input:
        scores=picked(controls.templates),
    output:
        table="<out>/lensless/tables/verification.csv",
        curves="<out>/lensless/tables/det.csv",
    log:
        "<out>/lensless/logs/measure_verification.log",
    benchmark:
        "<out>/lensless/benchmarks/measure_verification.tsv"
    localrule: True
    params:
        job=controls.verification,
    shell:
        RUN_JOB


rule measure_tokens:
    """Describe how the gallery uses the gaze tokens."""
    input:
        samples=shared("samples.parquet"),
        surfaces=shared("surfaces/token.parquet", "surfaces/true_token.parquet"),
        errors=shared("errors/gaze.parquet"),
    output:
        table="<out>/lensless/tables/tokens.csv",
    log:
        "<out>/lensless/logs/measure_tokens.log",
    benchmark:
        "<out>/lensless/benchmarks/measure_tokens.tsv"
    localrule: True
    params:
        job=controls.tokens,
    shell:
        RUN_JOB


rule describe_threat:
    """Tabulate the threat model, and the boundary that each surface crosses."""
    input:
        tables=shared("tables/controls.csv", "tables/leakage.csv", "tables/people.csv"),
    output:
        threat="<out>/lensless/tables/threat_model.csv",
        surfaces="<out>/lensless/tables/surfaces.csv",
    log:
        "<out>/lensless/logs/describe_threat.log",
    benchmark:
        "<out>/lensless/benchmarks/describe_threat.tsv"
    localrule: True
    params:
        job=controls.threat,
    shell:
        RUN_JOB


rule compare_published:
    """Set a study's results beside its paper's published figures."""
    input:
        tables=picked(controls.beside_published),
    output:
        table="<out>/{study}/tables/published.csv",
    log:
        "<out>/{study}/logs/compare_published.log",
    benchmark:
        "<out>/{study}/benchmarks/compare_published.tsv"
    localrule: True
    params:
        job=controls.published,
    shell:
        RUN_JOB
