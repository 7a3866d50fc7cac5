"""Defences of released streams, and the job that sweeps them."""
