"""Interventional Shapley values of a fitted model, by the columns of the user's table."""
