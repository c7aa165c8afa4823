"""Turns a run's numbers into sentences, tables and figures, and writes them as a report."""
