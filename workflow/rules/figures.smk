# Figures, LaTeX tables and pages.

from gazeleak.plan.tasks import figures


rule pick_example:
    """Draw the few eyes or segments that a figure shows. No other rule gives figures any."""
    input:
        unpack(picked(figures.exemplified)),
        samples=shared("samples.parquet"),
        psf=shared("optics/psf.safetensors"),
        images=shared("frames/{shard}.tiff"),
        measurements=shared("measurements/{shard}.tiff"),
        inverse=shared("optics/inverse.safetensors"),
        examples=shared("examples/forward_model.safetensors"),
    output:
        examples="<out>/{study}/examples/{example}.safetensors",
    log:
        "<out>/{study}/logs/pick_example/{example}.log",
    benchmark:
        "<out>/{study}/benchmarks/pick_example/{example}.tsv"
    localrule: True
    params:
        job=figures.example,
    shell:
        RUN_JOB


rule draw_figure:
    """Draw one figure of report/catalogue.py, from tables and examples alone."""
    input:
        sources=picked(figures.sources),
    output:
        figure=multiext("<out>/{study}/figures/{figure}", ".pdf", ".png"),
    log:
        "<out>/{study}/logs/draw_figure/{figure}.log",
    benchmark:
        "<out>/{study}/benchmarks/draw_figure/{figure}.tsv"
    localrule: True
    params:
        job=figures.figure,
    shell:
        RUN_JOB


rule typeset_table:
    """Typeset one table in LaTeX. The ladder is written as CSV too."""
    input:
        tables=picked(figures.typeset_from),
    output:
        latex="<out>/{study}/tables/{table}.tex",
        ladder="<out>/{study}/tables/{table}.csv",
    log:
        "<out>/{study}/logs/typeset_table/{table}.log",
    benchmark:
        "<out>/{study}/benchmarks/typeset_table/{table}.tsv"
    localrule: True
    params:
        job=figures.typeset,
    shell:
        RUN_JOB


rule write_page:
    """Write one HTML page, with its figures inside it."""
    input:
        unpack(picked(figures.on_page)),
    output:
        page="<out>/{page}.html",
    log:
        "<out>/logs/write_page/{page}.log",
    benchmark:
        "<out>/benchmarks/write_page/{page}.tsv"
    wildcard_constraints:
        page="|".join(figures.PAGES),
    localrule: True
    params:
        job=figures.page,
    shell:
        RUN_JOB
