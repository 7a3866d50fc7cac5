"""The lensless study's jobs."""
