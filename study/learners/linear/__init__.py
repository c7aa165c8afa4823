"""Penalised linear and logistic models, searched along paths of falling penalties."""
