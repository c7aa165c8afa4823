"""Confidence intervals and significance tests on plain arrays, with no knowledge of runs."""
