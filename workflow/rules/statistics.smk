# The main tables, from stored scores.

from gazeleak.plan.tasks import statistics


rule measure_leakage:
    """Work out identification rates and their intervals, for the ladder, its curves or the controls."""
    input:
        unpack(picked(statistics.measured)),
    output:
        table="<out>/{study}/tables/{table}.csv",
    log:
        "<out>/{study}/logs/measure_leakage/{table}.log",
    benchmark:
        "<out>/{study}/benchmarks/measure_leakage/{table}.tsv"
    wildcard_constraints:
        table="leakage|curves|controls",
    localrule: True
    params:
        job=statistics.leakage,
    shell:
        RUN_JOB


rule measure_equivalence:
    """Compare the crop with its measurement, or the representations with raw gaze."""
    input:
        unpack(picked(statistics.compared)),
    output:
        table="<out>/{study}/tables/equivalence.csv",
    log:
        "<out>/{study}/logs/measure_equivalence.log",
    benchmark:
        "<out>/{study}/benchmarks/measure_equivalence.tsv"
    localrule: True
    params:
        job=statistics.equivalence,
    shell:
        RUN_JOB


rule measure_utility:
    """Work out the mean gaze errors, or how well actions are recognised."""
    input:
        unpack(picked(statistics.useful)),
    output:
        table="<out>/{study}/tables/{table}.csv",
    log:
        "<out>/{study}/logs/measure_utility/{table}.log",
    benchmark:
        "<out>/{study}/benchmarks/measure_utility/{table}.tsv"
    wildcard_constraints:
        table="utility|calibration",
    localrule: True
    params:
        job=statistics.utility,
    shell:
        RUN_JOB


rule collect_training:
    """Gather the learning curves, the streams models' sizes, and how well eyes were recovered."""
    input:
        samples=shared("samples.parquet"),
        models=picked(statistics.models),
        recovery=shared("optics/recovery.csv"),
    output:
        table="<out>/{study}/tables/training.csv",
        sizes="<out>/{study}/tables/parameters.csv",
        recovery="<out>/{study}/tables/recovery.csv",
    log:
        "<out>/{study}/logs/collect_training.log",
    benchmark:
        "<out>/{study}/benchmarks/collect_training.tsv"
    localrule: True
    params:
        job=statistics.training,
    shell:
        RUN_JOB


rule describe_study:
    """Count the people, and note what the study, its controls or its variants left out."""
    input:
        unpack(picked(statistics.described)),
    output:
        people="<out>/{study}/tables/{scope}people.csv",
        notes="<out>/{study}/tables/{scope}notes.csv",
    log:
        "<out>/{study}/logs/describe_study/{scope}notes.log",
    benchmark:
        "<out>/{study}/benchmarks/describe_study/{scope}notes.tsv"
    wildcard_constraints:
        scope="|controls_|variants_",
    localrule: True
    params:
        job=statistics.description,
    shell:
        RUN_JOB


rule describe_provenance:
    """Record the data, the commit and the packages behind a study's results."""
    input:
        samples=shared("samples.parquet"),
        scores=picked(statistics.probe_scores),
        panels=picked(statistics.panel_scores),
    output:
        table="<out>/{study}/tables/provenance.csv",
    log:
        "<out>/{study}/logs/describe_provenance.log",
    benchmark:
        "<out>/{study}/benchmarks/describe_provenance.tsv"
    localrule: True
    params:
        job=statistics.provenance,
    shell:
        RUN_JOB


rule judge_budget:
    """Give the verdict on each surface that has a budget."""
    input:
        unpack(picked(statistics.judged)),
    output:
        table="<out>/{study}/tables/budget.csv",
    log:
        "<out>/{study}/logs/judge_budget.log",
    benchmark:
        "<out>/{study}/benchmarks/judge_budget.tsv"
    localrule: True
    params:
        job=statistics.budget,
    shell:
        RUN_JOB
