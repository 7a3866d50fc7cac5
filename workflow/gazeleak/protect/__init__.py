"""Choosing a filter for gaze recordings, attacking its output, and exporting it."""
