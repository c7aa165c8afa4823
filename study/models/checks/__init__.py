"""Checks of a loaded model's indices and shapes, which compiled code follows without looking."""
