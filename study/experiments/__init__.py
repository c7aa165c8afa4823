"""Treatments of the training set, and the trials that experiments plan."""
