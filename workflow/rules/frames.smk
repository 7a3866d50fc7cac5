# From the lensless study's input to tensors.

from gazeleak.plan.tasks import frames


rule index_frames:
    """Check every input of the lensless study, and list its frames."""
    output:
        frames="<out>/{run}/frames.parquet",
    log:
        "<out>/{run}/logs/index_frames.log",
    benchmark:
        "<out>/{run}/benchmarks/index_frames.tsv"
    priority: 2
    resources:
        **ON_CPU,
    params:
        job=frames.index,
    shell:
        RUN_JOB


rule assign_roles:
    """Say who trains the gaze models, who validates them, and who is attacked."""
    input:
        frames=shared("frames.parquet"),
    output:
        samples="<out>/{run}/samples.parquet",
        clips="<out>/{run}/tables/clips.csv",
    log:
        "<out>/{run}/logs/assign_roles.log",
    benchmark:
        "<out>/{run}/benchmarks/assign_roles.tsv"
    priority: 2
    localrule: True
    params:
        job=frames.roles,
    shell:
        RUN_JOB


rule prepare_psf:
    """Generate or read the camera's point-spread function (PSF)."""
    input:
        frames=shared("frames.parquet"),
        samples=shared("samples.parquet"),
    output:
        psf="<out>/{run}/optics/psf.safetensors",
    log:
        "<out>/{run}/logs/prepare_psf.log",
    benchmark:
        "<out>/{run}/benchmarks/prepare_psf.tsv"
    priority: 2
    localrule: True
    params:
        job=frames.psf,
    shell:
        RUN_JOB


rule render_frames:
    """Render one shard of the built-in eyes."""
    input:
        samples=shared("frames.parquet"),
    output:
        frames="<out>/{run}/frames/{shard}.tiff",
    log:
        "<out>/{run}/logs/render_frames/{shard}.log",
    benchmark:
        "<out>/{run}/benchmarks/render_frames/{shard}.tsv"
    resources:
        **ON_CPU,
    params:
        job=frames.render,
    shell:
        RUN_JOB


rule simulate:
    """Simulate the lensless camera's measurements of one shard of frames."""
    input:
        samples=shared("frames.parquet"),
        images=shared("frames/{shard}.tiff"),
        psf=shared("optics/psf.safetensors"),
    output:
        measurements="<out>/{run}/measurements/{shard}.tiff",
    log:
        "<out>/{run}/logs/simulate/{shard}.log",
    benchmark:
        "<out>/{run}/benchmarks/simulate/{shard}.tsv"
    resources:
        **ON_DEVICE,
    params:
        job=frames.simulate,
    shell:
        RUN_JOB


rule learn_inverse:
    """Learn to recover an eye from its measurement, on people outside the gallery."""
    input:
        samples=shared("samples.parquet"),
        psf=shared("optics/psf.safetensors"),
        images=shared("frames/{shard}.tiff"),
        measurements=shared("measurements/{shard}.tiff"),
    output:
        inverse="<out>/{run}/optics/inverse.safetensors",
    log:
        "<out>/{run}/logs/learn_inverse.log",
    benchmark:
        "<out>/{run}/benchmarks/learn_inverse.tsv"
    resources:
        **ON_CPU,
    params:
        job=frames.inverse,
    shell:
        RUN_JOB


rule preprocess:
    """Resize one shard of crops, measurements or recovered eyes, for the probes or the encoders."""
    input:
        samples=shared("frames.parquet"),
        images=shared("frames/{shard}.tiff"),
        measurements=shared("measurements/{shard}.tiff"),
        inverse=shared("optics/inverse.safetensors"),
    output:
        tensors="<out>/{run}/tensors/{kind}/{shard}.npy",
    log:
        "<out>/{run}/logs/preprocess/{kind}.{shard}.log",
    benchmark:
        "<out>/{run}/benchmarks/preprocess/{kind}.{shard}.tsv"
    wildcard_constraints:
        kind="crop|lensless|encoder",
    resources:
        **ON_CPU,
    params:
        job=frames.preprocess,
    shell:
        RUN_JOB
