# The streams study, from recordings to surfaces.

from gazeleak.plan.tasks import streams


rule index_segments:
    """Check and clean every recording, and cut it into segments."""
    output:
        samples="<out>/streams/samples.parquet",
        clean="<out>/streams/clean.parquet",
        logged="<out>/streams/surfaces/logged.parquet",
        account="<out>/streams/tables/cleaning.csv",
    log:
        "<out>/streams/logs/index_segments.log",
    benchmark:
        "<out>/streams/benchmarks/index_segments.tsv"
    priority: 2
    resources:
        **ON_CPU,
    params:
        job=streams.index,
    shell:
        RUN_JOB


rule represent:
    """Store one representation of the clean segments."""
    input:
        samples="<out>/streams/samples.parquet",
        clean="<out>/streams/clean.parquet",
    output:
        surface="<out>/streams/surfaces/{surface}.parquet",
    log:
        "<out>/streams/logs/represent/{surface}.log",
    benchmark:
        "<out>/streams/benchmarks/represent/{surface}.tsv"
    wildcard_constraints:
        surface="raw|engineered|heatmap",
    resources:
        **ON_CPU,
    params:
        job=streams.represent,
    shell:
        RUN_JOB


rule train_actions:
    """Train the encoders that recognise actions from one representation."""
    input:
        samples="<out>/streams/samples.parquet",
        surface="<out>/streams/surfaces/{surface}.parquet",
    output:
        model="<out>/streams/models/action_{surface}.safetensors",
        scores="<out>/streams/predictions/{surface}.parquet",
        embedding="<out>/streams/surfaces/{surface}_embedding.parquet",
    log:
        "<out>/streams/logs/train_actions/{surface}.log",
    benchmark:
        "<out>/streams/benchmarks/train_actions/{surface}.tsv"
    wildcard_constraints:
        surface="raw|engineered|heatmap",
    resources:
        **ON_DEVICE,
    params:
        job=streams.actions,
    shell:
        RUN_JOB


rule train_identity:
    """Train the paper's encoders that name people from one representation."""
    input:
        samples="<out>/streams/samples.parquet",
        surface="<out>/streams/surfaces/{surface}.parquet",
    output:
        model="<out>/streams/models/identity_{surface}_{protocol}.safetensors",
        scores="<out>/streams/attacks/{surface}/supcon/{protocol}.parquet",
    log:
        "<out>/streams/logs/train_identity/{surface}_{protocol}.log",
    benchmark:
        "<out>/streams/benchmarks/train_identity/{surface}_{protocol}.tsv"
    wildcard_constraints:
        surface="raw|engineered|heatmap",
        protocol="|".join(PROTOCOLS),
    resources:
        **ON_DEVICE,
    params:
        job=streams.identity,
    shell:
        RUN_JOB
