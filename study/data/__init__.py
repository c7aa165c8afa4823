"""Datasets from the package, from OpenML and from users' files."""
