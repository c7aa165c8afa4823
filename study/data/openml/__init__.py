"""Datasets from OpenML, and the cache that keeps them."""
