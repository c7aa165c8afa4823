"""Splits and predictions, for use in other tools."""
