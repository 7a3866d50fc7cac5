# The lensless study's other surfaces: what crosses each boundary, for each frame.

from gazeleak.plan.tasks import extraction


rule extract_pixels:
    """Store the pixels of crops or measurements. A variant may measure its gallery right here."""
    input:
        frames=shared("frames.parquet"),
        tensors=shared("tensors/{surface}/{shard}.npy"),
        samples=shared("samples.parquet"),
        images=shared("frames/{shard}.tiff"),
        psf=shared("optics/psf.safetensors"),
    output:
        surface="<out>/{run}/surfaces/{surface}.parquet",
    log:
        "<out>/{run}/logs/extract_pixels/{surface}.log",
    benchmark:
        "<out>/{run}/benchmarks/extract_pixels/{surface}.tsv"
    wildcard_constraints:
        surface="crop|lensless",
    resources:
        **ON_CPU,
    params:
        job=extraction.pixels,
    shell:
        RUN_JOB


rule split_gaze:
    """Split predicted or true gaze into a released token and a local residual."""
    input:
        prediction=shared("predictions/embedding.parquet"),
        samples=shared("frames.parquet"),
    output:
        token="<out>/{run}/surfaces/{truth}token.parquet",
        residual="<out>/{run}/surfaces/{truth}residual.parquet",
        gaze="<out>/{run}/surfaces/{truth}gaze.parquet",
        centre="<out>/{run}/predictions/{truth}token.parquet",
    log:
        "<out>/{run}/logs/split_gaze/{truth}gaze.log",
    benchmark:
        "<out>/{run}/benchmarks/split_gaze/{truth}gaze.tsv"
    wildcard_constraints:
        truth="|true_",
    localrule: True
    params:
        job=extraction.split_gaze,
    shell:
        RUN_JOB


rule reconstruct:
    """Store what an attacker who knows the PSF can see in each measurement."""
    input:
        samples=shared("samples.parquet"),
        psf=shared("optics/psf.safetensors"),
        measurements=shared("measurements/{shard}.tiff"),
        inverse=shared("optics/inverse.safetensors"),
    output:
        surface="<out>/{run}/surfaces/reconstruction.parquet",
    log:
        "<out>/{run}/logs/reconstruct.log",
    benchmark:
        "<out>/{run}/benchmarks/reconstruct.tsv"
    resources:
        **ON_CPU,
    params:
        job=extraction.reconstruct,
    shell:
        RUN_JOB


rule measure_recovery:
    """Work out how like the true eyes the recovered ones are."""
    input:
        samples=shared("samples.parquet"),
        psf=shared("optics/psf.safetensors"),
        images=shared("frames/{shard}.tiff"),
        measurements=shared("measurements/{shard}.tiff"),
        inverse=shared("optics/inverse.safetensors"),
    output:
        table="<out>/lensless/optics/recovery.csv",
    log:
        "<out>/lensless/logs/measure_recovery.log",
    benchmark:
        "<out>/lensless/benchmarks/measure_recovery.tsv"
    resources:
        **ON_CPU,
    params:
        job=extraction.recovery,
    shell:
        RUN_JOB


rule extract_cues:
    """Store six cues of each crop's geometry and intensity."""
    input:
        samples=shared("samples.parquet"),
        images=shared("frames/{shard}.tiff"),
    output:
        surface="<out>/{run}/surfaces/cues.parquet",
    log:
        "<out>/{run}/logs/extract_cues.log",
    benchmark:
        "<out>/{run}/benchmarks/extract_cues.tsv"
    resources:
        **ON_CPU,
    params:
        job=extraction.cues,
    shell:
        RUN_JOB


rule fetch_resnet:
    """Fetch the ResNet-18's weights. Only this rule and fetch_backbone use the network."""
    output:
        weights="<out>/lensless/downloads/resnet18.safetensors",
    log:
        "<out>/lensless/logs/fetch_resnet.log",
    benchmark:
        "<out>/lensless/benchmarks/fetch_resnet.tsv"
    priority: 2
    localrule: True
    params:
        job=extraction.fetch_resnet,
    shell:
        RUN_JOB


rule extract_resnet:
    """Store a frozen ResNet-18's features of crops or measurements."""
    input:
        samples=shared("samples.parquet"),
        weights="<out>/lensless/downloads/resnet18.safetensors",
        images=shared("frames/{shard}.tiff"),
        measurements=shared("measurements/{shard}.tiff"),
    output:
        surface="<out>/{run}/surfaces/{source}_resnet.parquet",
    log:
        "<out>/{run}/logs/extract_resnet/{source}.log",
    benchmark:
        "<out>/{run}/benchmarks/extract_resnet/{source}.tsv"
    wildcard_constraints:
        source="crop|lensless",
    priority: 1
    threads: THREADS
    resources:
        **ON_DEVICE,
    params:
        job=extraction.resnet,
    shell:
        RUN_JOB


rule read_own_table:
    """Check a table from a study's key surfaces, and store it as a surface."""
    input:
        samples=shared("samples.parquet"),
        psf=shared("optics/psf.safetensors"),
    output:
        surface="<out>/{run}/surfaces/{surface}.parquet",
    log:
        "<out>/{run}/logs/read_own_table/{surface}.log",
    benchmark:
        "<out>/{run}/benchmarks/read_own_table/{surface}.tsv"
    wildcard_constraints:
        run=ANY_RUN,
    priority: 2
    resources:
        **ON_CPU,
    params:
        job=extraction.own_table,
    shell:
        RUN_JOB


rule apply_own_model:
    """Store what a model from a study's key surfaces makes of crops, measurements or segments."""
    input:
        clean=shared("clean.parquet"),
        samples=shared("samples.parquet"),
        psf=shared("optics/psf.safetensors"),
        images=shared("frames/{shard}.tiff"),
        measurements=shared("measurements/{shard}.tiff"),
    output:
        surface="<out>/{run}/surfaces/{surface}.parquet",
    log:
        "<out>/{run}/logs/apply_own_model/{surface}.log",
    benchmark:
        "<out>/{run}/benchmarks/apply_own_model/{surface}.tsv"
    wildcard_constraints:
        run=ANY_RUN,
    priority: 2
    threads: THREADS
    resources:
        **ON_DEVICE,
    params:
        job=extraction.own_model,
    shell:
        RUN_JOB
