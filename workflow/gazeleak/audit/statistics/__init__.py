"""Rates, intervals and tests, from stored scores."""
