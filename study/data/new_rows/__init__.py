"""Reads new rows as the training table was read, so that a fitted model can take them."""
