"""Rows that are not independent: copies, one subject's rows, and rows near in time."""
