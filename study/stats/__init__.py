"""Intervals and tests on plain arrays. Nothing here knows of runs or learners."""
