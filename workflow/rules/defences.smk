# Each defence at each strength, attacked again.

from gazeleak.plan.tasks import defences


rule sweep_optics:
    """Measure the frames through other optics at each strength, and attack them again."""
    input:
        samples=shared("samples.parquet"),
        lensless=shared("surfaces/lensless.parquet"),
        reconstruction=shared("surfaces/reconstruction.parquet"),
        prediction=shared("predictions/lensless.parquet"),
        psf=shared("optics/psf.safetensors"),
        inverse=shared("optics/inverse.safetensors"),
        images=shared("frames/{shard}.tiff"),
    output:
        sweeps=expand(
            "<out>/lensless/defences/{defence}/{name}.parquet",
            name=defences.FILES,
            allow_missing=True,
        ),
    log:
        "<out>/lensless/logs/sweep_optics/{defence}.log",
    benchmark:
        "<out>/lensless/benchmarks/sweep_optics/{defence}.tsv"
    priority: 1
    resources:
        **ON_DEVICE,
    params:
        job=defences.optics,
    shell:
        RUN_JOB


rule sweep_keys:
    """Sweep all the keyed masks in one job, in which they share their clean attackers."""
    input:
        samples=shared("samples.parquet"),
        lensless=shared("surfaces/lensless.parquet"),
        reconstruction=shared("surfaces/reconstruction.parquet"),
        prediction=shared("predictions/lensless.parquet"),
        psf=shared("optics/psf.safetensors"),
        inverse=shared("optics/inverse.safetensors"),
        images=shared("frames/{shard}.tiff"),
    output:
        sweeps=expand(
            "<out>/lensless/defences/{defence}/{name}.parquet",
            defence=defences.KEYED,
            name=defences.FILES,
        ),
    log:
        "<out>/lensless/logs/sweep_keys.log",
    benchmark:
        "<out>/lensless/benchmarks/sweep_keys.tsv"
    priority: 1
    resources:
        **ON_DEVICE,
    params:
        job=defences.keys,
    shell:
        RUN_JOB


rule sweep_surface:
    """Defend a stored surface at each strength, and attack it again."""
    input:
        unpack(picked(defences.defended)),
        samples=shared("samples.parquet"),
        psf=shared("optics/psf.safetensors"),
        inverse=shared("optics/inverse.safetensors"),
    output:
        sweeps=expand(
            "<out>/lensless/defences/{defence}/{name}.parquet",
            name=defences.FILES,
            allow_missing=True,
        ),
    log:
        "<out>/lensless/logs/sweep_surface/{defence}.log",
    benchmark:
        "<out>/lensless/benchmarks/sweep_surface/{defence}.tsv"
    resources:
        **ON_DEVICE,
    params:
        job=defences.surface,
    shell:
        RUN_JOB


rule sweep_streams:
    """Filter the streams at each strength, then train on them and attack them again."""
    input:
        unpack(picked(defences.identity_encoders)),
        samples="<out>/streams/samples.parquet",
        clean="<out>/streams/clean.parquet",
        actions="<out>/streams/predictions/raw.parquet",
    output:
        sweeps=expand(
            "<out>/streams/defences/{defence}/{name}.parquet",
            name=defences.FILES,
            allow_missing=True,
        ),
    log:
        "<out>/streams/logs/sweep_streams/{defence}.log",
    benchmark:
        "<out>/streams/benchmarks/sweep_streams/{defence}.tsv"
    priority: 1
    resources:
        **ON_DEVICE,
    params:
        job=defences.stream,
    shell:
        RUN_JOB


rule measure_defences:
    """Tabulate every sweep, and choose the cheapest setting that meets each budget."""
    input:
        unpack(picked(defences.swept)),
        samples=shared("samples.parquet"),
    output:
        table="<out>/{study}/tables/defences.csv",
        choice="<out>/{study}/tables/defences_choice.csv",
        notes="<out>/{study}/tables/defences_notes.csv",
    log:
        "<out>/{study}/logs/measure_defences.log",
    benchmark:
        "<out>/{study}/benchmarks/measure_defences.tsv"
    resources:
        **ON_CPU,
    params:
        job=defences.frontier,
    shell:
        RUN_JOB
