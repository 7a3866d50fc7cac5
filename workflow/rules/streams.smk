# The streams study, from recordings to surfaces.

from gazeleak.plan.tasks import streams

STREAMS_RUN = "streams|streams/variants/[^/]+"


rule clean_files:
    """Read and clean one shard of the recordings, if they are too many for one job."""
    output:
        cleaned="<out>/{run}/cleaned/{shard}.safetensors",
    log:
        "<out>/{run}/logs/clean_files/{shard}.log",
    benchmark:
        "<out>/{run}/benchmarks/clean_files/{shard}.tsv"
    wildcard_constraints:
        run=STREAMS_RUN,
    priority: 2
    resources:
        **ON_CPU,
    params:
        job=streams.clean,
    shell:
        RUN_JOB


rule index_segments:
    """Check and clean every recording, and cut it into segments."""
    input:
        cleaned=shared("cleaned/{shard}.safetensors"),
    output:
        samples="<out>/{run}/samples.parquet",
        clean="<out>/{run}/clean.parquet",
        logged="<out>/{run}/surfaces/logged.parquet",
        account="<out>/{run}/tables/cleaning.csv",
    log:
        "<out>/{run}/logs/index_segments.log",
    benchmark:
        "<out>/{run}/benchmarks/index_segments.tsv"
    wildcard_constraints:
        run=STREAMS_RUN,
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
        samples=shared("samples.parquet"),
        clean=shared("clean.parquet"),
    output:
        surface="<out>/{run}/surfaces/{surface}.parquet",
    log:
        "<out>/{run}/logs/represent/{surface}.log",
    benchmark:
        "<out>/{run}/benchmarks/represent/{surface}.tsv"
    wildcard_constraints:
        run=STREAMS_RUN,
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
        samples=shared("samples.parquet"),
        surface=shared("surfaces/{surface}.parquet"),
    output:
        model="<out>/{run}/models/action_{surface}.safetensors",
        scores="<out>/{run}/predictions/{surface}.parquet",
        embedding="<out>/{run}/surfaces/{surface}_embedding.parquet",
    log:
        "<out>/{run}/logs/train_actions/{surface}.log",
    benchmark:
        "<out>/{run}/benchmarks/train_actions/{surface}.tsv"
    wildcard_constraints:
        run=STREAMS_RUN,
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
        samples=shared("samples.parquet"),
        surface=shared("surfaces/{surface}.parquet"),
    output:
        model="<out>/{run}/models/identity_{surface}_{protocol}.safetensors",
        scores="<out>/{run}/attacks/{surface}/supcon/{protocol}.parquet",
    log:
        "<out>/{run}/logs/train_identity/{surface}_{protocol}.log",
    benchmark:
        "<out>/{run}/benchmarks/train_identity/{surface}_{protocol}.tsv"
    wildcard_constraints:
        run=STREAMS_RUN,
        surface="raw|engineered|heatmap",
        protocol="|".join(PROTOCOLS),
    resources:
        **ON_DEVICE,
    params:
        job=streams.identity,
    shell:
        RUN_JOB
