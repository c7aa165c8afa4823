"""Compiled code that searches a whole grid at once. It never gives a test score."""
