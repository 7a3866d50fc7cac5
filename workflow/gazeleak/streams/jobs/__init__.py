"""The streams study's jobs."""
