# The lensless study's models of gaze.

from gazeleak.plan.tasks import encoders


rule fetch_backbone:
    """Fetch the pretrained backbone that lensless.mae.pretrained names."""
    output:
        weights="<out>/{run}/downloads/backbone.safetensors",
    log:
        "<out>/{run}/logs/fetch_backbone.log",
    benchmark:
        "<out>/{run}/benchmarks/fetch_backbone.tsv"
    priority: 2
    localrule: True
    params:
        job=encoders.backbone,
    shell:
        RUN_JOB


rule train_encoder:
    """Train one phase of one encoder. The bottleneck learns from the frozen embedding."""
    input:
        samples=shared("samples.parquet"),
        tensors=shared("tensors/encoder/{shard}.npy"),
        frozen=shared("surfaces/embedding.parquet"),
        pretrained=shared("models/{model}_pretrain.safetensors"),
        fetched=shared("downloads/backbone.safetensors"),
    output:
        model="<out>/{run}/models/{model}_{phase}.safetensors",
    log:
        "<out>/{run}/logs/train_encoder/{model}_{phase}.log",
    benchmark:
        "<out>/{run}/benchmarks/train_encoder/{model}_{phase}.tsv"
    wildcard_constraints:
        model="mae|gspl|bottleneck",
        phase="pretrain|gaze",
    priority: 1
    threads: THREADS
    resources:
        **ON_DEVICE,
    params:
        job=encoders.train,
    shell:
        RUN_JOB


rule extract_features:
    """Store an encoder's surface, and the gaze that it predicts."""
    input:
        samples=shared("samples.parquet"),
        tensors=shared("tensors/encoder/{shard}.npy"),
        frozen=shared("surfaces/embedding.parquet"),
        phases=picked(encoders.weights),
    output:
        surface="<out>/{run}/surfaces/{surface}.parquet",
        prediction="<out>/{run}/predictions/{surface}.parquet",
    log:
        "<out>/{run}/logs/extract_features/{surface}.log",
    benchmark:
        "<out>/{run}/benchmarks/extract_features/{surface}.tsv"
    wildcard_constraints:
        surface="embedding|gspl|bottleneck",
    priority: 1
    threads: THREADS
    resources:
        **ON_DEVICE,
    params:
        job=encoders.extract,
    shell:
        RUN_JOB


rule fit_ridge:
    """Predict gaze from pixels by ridge regression."""
    input:
        samples=shared("samples.parquet"),
        tensors=shared("tensors/{surface}/{shard}.npy"),
    output:
        prediction="<out>/{run}/predictions/{surface}.parquet",
    log:
        "<out>/{run}/logs/fit_ridge/{surface}.log",
    benchmark:
        "<out>/{run}/benchmarks/fit_ridge/{surface}.tsv"
    wildcard_constraints:
        surface="crop|lensless",
    resources:
        **ON_CPU,
    params:
        job=encoders.ridge,
    shell:
        RUN_JOB


rule score_gaze:
    """Work out each gallery frame's gaze error, for each surface that gaze is read from."""
    input:
        samples=shared("samples.parquet"),
        predictions=picked(encoders.predictions),
    output:
        errors="<out>/{run}/errors/gaze.parquet",
    log:
        "<out>/{run}/logs/score_gaze.log",
    benchmark:
        "<out>/{run}/benchmarks/score_gaze.tsv"
    localrule: True
    params:
        job=encoders.score,
    shell:
        RUN_JOB


rule calibrate_gaze:
    """Work out the gaze errors before and after a calibration on the device."""
    input:
        samples=shared("samples.parquet"),
        prediction=picked(encoders.calibrated),
    output:
        errors="<out>/lensless/errors/calibration.parquet",
    log:
        "<out>/lensless/logs/calibrate_gaze.log",
    benchmark:
        "<out>/lensless/benchmarks/calibrate_gaze.tsv"
    localrule: True
    params:
        job=encoders.calibrate,
    shell:
        RUN_JOB
