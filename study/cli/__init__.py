"""The command line, on top of the Python API."""

from study.cli.app import invoke, main

__all__ = ["invoke", "main"]
