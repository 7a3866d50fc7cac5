"""The archive's allow-lists. This imports nothing, since the Snakefile reads them too."""

# Jobs that read only scores, errors and tables. The archive's recipe can name no other.
REDRAWING_JOBS = {
    job: f"gazeleak.{module}:{job}"
    for module, jobs in {
        "audit.jobs.measuring": "measure_leakage measure_gaze_error measure_verification "
        "compare_variants measure_curves",
        "audit.statistics.equivalence": "compare_surfaces",
        "streams.jobs.comparing": "measure_actions compare_representations",
        "report.jobs.compare_published": "compare_published",
        "report.jobs.gathering": "select_rows",
        "report.jobs.describe_threat": "describe_threat",
        "report.canvas": "draw_figure",
        "report.latex": "typeset_tables",
        "report.page": "write_report",
    }.items()
    for job in jobs.split()
}

# The only per-sample values that are published.
SAMPLE_COLUMNS = frozenset(
    {
        *["attacker", "seed", "fold", "part", "sample_id", "person", "scores", "ap_at_r", "label"],
        *["surface", "protocol", "metric", "model", "shared_recording", "shared_session"],
        *["error", "baseline", "recording", "window", "count"],
    }
)
# Tables that summarise what is not published. These name nobody,
PLAIN_TABLES = frozenset(
    {
        *["people", "training", "parameters", "tokens", "provenance", "recovery"],
        *["defences", "defences_choice"],
    }
)
# and these are published without their names.
NAMING_TABLES = frozenset(
    {"notes", "controls_notes", "variants_notes", "defences_notes", "cleaning"}
)
