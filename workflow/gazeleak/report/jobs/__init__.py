"""The jobs that describe, draw and typeset results."""
