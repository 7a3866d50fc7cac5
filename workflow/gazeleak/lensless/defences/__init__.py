"""Defences of the study's optics and surfaces, and the jobs that sweep them."""
