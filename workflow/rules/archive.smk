# The archive for publishing.

from gazeleak.plan.tasks import archive


rule write_archive:
    """Pack the scores without names, and redraw every table and figure from them alone."""
    input:
        sources=picked(archive.sources),
    output:
        archive="<out>/archive.zip",
    log:
        "<out>/logs/write_archive.log",
    benchmark:
        "<out>/benchmarks/write_archive.tsv"
    localrule: True
    params:
        job=archive.pack,
    shell:
        RUN_JOB
