# The attacks on both studies' surfaces. A job writes the protocols that the config names.

from gazeleak.plan.tasks import attacks

SCORES = attacks.score_names(CONFIG)
FORMS = both_forms(PROTOCOLS)


rule fit_probes:
    """Attack one surface with the papers' probes. A control's attack is named like crop/splits."""
    input:
        samples=shared("samples.parquet"),
        surface=picked(attacks.stored),
    output:
        scores=expand(
            "<out>/{run}/attacks/{attack}/{name}.parquet", name=SCORES, allow_missing=True
        ),
    log:
        "<out>/{run}/logs/fit_probes/{attack}.log",
    benchmark:
        "<out>/{run}/benchmarks/fit_probes/{attack}.tsv"
    wildcard_constraints:
        run=ANY_RUN,
    resources:
        **ON_DEVICE,
    params:
        job=attacks.probe,
    shell:
        RUN_JOB


rule run_panel:
    """Attack one surface with the whole panel, under every protocol and at every window."""
    input:
        samples=shared("samples.parquet"),
        surface=picked(attacks.stored),
    output:
        scores=expand(
            "<out>/{run}/attacks/{attack}/panel/{name}.parquet", name=FORMS, allow_missing=True
        ),
    log:
        "<out>/{run}/logs/run_panel/{attack}.log",
    benchmark:
        "<out>/{run}/benchmarks/run_panel/{attack}.tsv"
    wildcard_constraints:
        run=ANY_RUN,
    threads: THREADS
    resources:
        **ON_DEVICE,
    params:
        job=attacks.panel,
    shell:
        RUN_JOB
