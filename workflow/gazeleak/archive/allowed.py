"""The archive's allow-lists. This imports nothing, since the Snakefile reads them too."""

# Jobs that read only scores, errors and tables. The archive's recipe can name no other.
REDRAWING_JOBS = frozenset(
    {
        *["measure_leakage", "measure_actions", "measure_gaze_error", "measure_verification"],
        *["compare_surfaces", "compare_representations", "compare_variants", "compare_published"],
        *["select_rows", "describe_threat", "draw_figure", "typeset_tables", "write_report"],
    }
)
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
    {"people", "training", "parameters", "tokens", "provenance", "defences", "defences_choice"}
)
# and these are published without their names.
NAMING_TABLES = frozenset(
    {"notes", "controls_notes", "variants_notes", "defences_notes", "cleaning"}
)
